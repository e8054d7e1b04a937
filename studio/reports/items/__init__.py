"""Reading a run's items and steps back."""
