"""A whole studio in one archive, and back."""
