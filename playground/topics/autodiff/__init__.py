"""Scalar expressions, their computation graphs, and four ways to differentiate them (NNDL 4.5)."""
