"""The Regularize view: a page for each way of controlling complexity (PRML 5.5)."""
