"""Controls that several pages share, and that act on the app's state."""
