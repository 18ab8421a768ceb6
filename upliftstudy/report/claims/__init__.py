"""Views of checked claims, their power, and leaderboards."""
