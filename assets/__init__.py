"""Files that ship with the app: icon, style sheet, example tables and lessons."""
