"""The sharing page of the Regularize view."""
