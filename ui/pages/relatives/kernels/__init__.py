"""Choosing basis functions: fixed Gaussians, the SVM and the RVM beside the user's network."""
