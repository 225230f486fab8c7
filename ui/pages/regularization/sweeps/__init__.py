"""The sweeps page of the Regularize view."""
