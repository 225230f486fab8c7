"""Figures, worked solutions, models and predictions on their way out."""
