"""The error as a surface over the weights, and optimizers racing down it (PRML 5.2)."""
