"""A run's progress, on its way to its viewers."""
