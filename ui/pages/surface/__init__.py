"""The Surface view: the objective over a plane of weight space."""
