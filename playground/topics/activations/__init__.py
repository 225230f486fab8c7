"""Activation functions, and where on them a network works (NNDL 4.1)."""
