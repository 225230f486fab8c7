"""The invariance page of the Regularize view."""
