"""The Bayesian view of a trained network (PRML 5.7)."""
