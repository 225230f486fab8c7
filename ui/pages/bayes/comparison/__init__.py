"""The comparison page of the Bayes view."""
