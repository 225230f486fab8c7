"""Size, weight decay, early stopping, priors and soft sharing (PRML 5.5)."""
