"""Small controls, which know nothing of the app's state."""
