"""The posterior page of the Bayes view."""
