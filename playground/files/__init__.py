"""Project files, model exports and tables of results."""
