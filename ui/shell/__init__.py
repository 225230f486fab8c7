"""The window around the pages: its bars, menus, dialogs, files and exports."""
