"""The Density view: what a mixture density network says of p(t | x)."""
