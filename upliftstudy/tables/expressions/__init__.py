"""The SQL expressions of `derive`. sqlglot parses them, and only what is listed here is ever evaluated."""
