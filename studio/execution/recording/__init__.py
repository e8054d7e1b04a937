"""Writing what a run does to the database."""
