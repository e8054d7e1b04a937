"""What the list steps share: reading rows, comparing keys and ordering on disk, in memory that does not grow."""
