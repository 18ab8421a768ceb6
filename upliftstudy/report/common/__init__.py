"""What every report shares: numbers, escaping, text tables, pages and figures."""
