"""Going through a list: what the items are, running the body for each, and the output."""
