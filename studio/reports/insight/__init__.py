"""What a loop's results add up to, in one run and between two."""
