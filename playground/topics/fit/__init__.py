"""How well a network fits its data, and what it computes over the inputs (PRML 5.1, 5.2)."""
