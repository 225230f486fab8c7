"""The Train view: data, network, prediction and error."""
