"""Plots and drawings that several pages show."""
