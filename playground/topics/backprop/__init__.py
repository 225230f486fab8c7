"""One example's way through the network, number by number (PRML 5.3, NNDL 4.4)."""
