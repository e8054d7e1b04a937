"""What the API says of runs."""
