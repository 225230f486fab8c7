"""The lessons, their order in the two books, and practice."""
