"""The stopping page of the Regularize view."""
