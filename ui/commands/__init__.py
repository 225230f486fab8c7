"""The subcommands of `playground`, which need no display."""
