"""How gradients flow through the layers, and the Jacobian (NNDL 4.6.2, PRML 5.3.4)."""
