"""The simulated designs. Each file has a `TITLE`, a place in the table as `ORDER`, and a list of `SIMULATIONS`."""
