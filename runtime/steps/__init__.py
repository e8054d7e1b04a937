"""One module for each kind: its settings and how it runs."""
