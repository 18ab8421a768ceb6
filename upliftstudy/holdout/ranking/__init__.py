"""The ranking kernel: curves over the depth of one score, and the metrics that are read from them."""
