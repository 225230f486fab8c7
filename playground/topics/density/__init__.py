"""Mixture density networks (PRML 5.6)."""
