"""The evidence page of the Bayes view."""
