"""The processes that advance runs."""
