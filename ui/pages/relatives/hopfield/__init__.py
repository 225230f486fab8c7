"""The Hopfield page."""
