"""A posterior that a project keeps, and the predictions that it gives. `topics.bayes` finds one."""
