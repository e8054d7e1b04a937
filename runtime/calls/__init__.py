"""Calls: what makes two the same, which results may be reused, and those that are pending elsewhere."""
