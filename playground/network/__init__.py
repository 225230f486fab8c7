"""Feed-forward networks as operations over one flat weight vector."""
