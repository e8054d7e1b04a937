"""A workspace's connection to a mail server."""
