"""The REST routes that start, steer and read runs."""
