"""The views, in groups."""
