"""Controls and plots that several views share."""
