"""The Activation view: the explorer of activation functions (NNDL 4.1)."""
