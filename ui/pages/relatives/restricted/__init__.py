"""The Restricted page."""
