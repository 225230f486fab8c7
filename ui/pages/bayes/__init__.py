"""The Bayes view: the Laplace approximation, the evidence, and comparing models by it."""
