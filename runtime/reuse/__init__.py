"""Taking over what an earlier run has done."""
