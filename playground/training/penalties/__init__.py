"""What can be added to the error. `regularization` holds the settings of all penalties."""
