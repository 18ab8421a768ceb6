"""A file for each format. Each hands the parsing to a library."""
