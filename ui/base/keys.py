"""Keys that differ between keyboards."""

from PySide6.QtCore import Qt

# The key that is labelled "delete" on a Mac sends Backspace.
DELETE_KEYS = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
