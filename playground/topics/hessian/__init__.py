"""Second derivatives of the error (PRML 5.4)."""
