"""What all of the window builds on: its words, its colors and fonts, and a worker thread."""
