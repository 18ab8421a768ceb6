"""Views of a holdout: its scores, and the decision made on it."""
