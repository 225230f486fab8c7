"""The objective, the optimizers, and a training run with its history."""
