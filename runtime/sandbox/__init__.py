"""Runs users' Python in pydantic-monty's worker processes. Only flows with a Python step load that library."""
