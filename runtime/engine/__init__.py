"""Running a plan: the order of its steps, and their policies. It imports no kind."""
