"""The models that the two chapters set beside the feed-forward network, as a project holds them."""
