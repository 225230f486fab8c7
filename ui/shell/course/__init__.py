"""The lesson browser, the banner of the open lesson, and lessons that users make."""
