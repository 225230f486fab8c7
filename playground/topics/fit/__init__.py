"""How well a network fits its data, and what it computes over the inputs."""
