"""People's corrections of a step's answers."""
