"""What the commands that run flows share."""
