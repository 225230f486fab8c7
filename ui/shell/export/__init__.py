"""Exporting figures, worked solutions, models and predictions."""
