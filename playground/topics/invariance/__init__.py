"""Ways to make a network ignore changes that should not matter (PRML 5.5.3 to 5.5.6)."""
