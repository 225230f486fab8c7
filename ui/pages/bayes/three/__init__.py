"""The Three posteriors page: Laplace, variational inference and Hamiltonian Monte Carlo."""
