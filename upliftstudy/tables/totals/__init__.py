"""Rows and columns that sum up the others, and so are no units. They are told by name, and by value."""
