"""The priors page of the Regularize view."""
