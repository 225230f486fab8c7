"""The recipes of the installers. See docs/installing.md."""
