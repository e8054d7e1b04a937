"""Datasets that a run makes for itself."""
