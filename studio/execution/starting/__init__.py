"""What a new run or a retry is asked to do, and whether it may."""
