"""The Autodiff view."""
