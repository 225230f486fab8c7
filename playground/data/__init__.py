"""Where examples come from, and how they become a network's inputs and targets."""
