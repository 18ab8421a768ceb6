"""Files and frames, read into validated Polars frames with known roles."""
