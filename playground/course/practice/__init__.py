"""Practice: the questions of a walk, the marking of answers, and generated exercises."""
