"""The Boltzmann page."""
