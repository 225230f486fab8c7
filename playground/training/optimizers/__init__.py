"""The optimizers. `table` lists them all."""
