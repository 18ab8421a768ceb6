"""Packs: a report in one zip with all that it was made from. Making one, verifying one, and comparing two."""
