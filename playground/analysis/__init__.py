"""What the views show, computed as plain data."""
