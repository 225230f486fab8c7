"""The Step view: one example, number by number."""
