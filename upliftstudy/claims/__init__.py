"""Statistics as Polars queries, verdicts, and results."""
