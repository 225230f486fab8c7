"""Studies of kernel machines and memory networks."""
