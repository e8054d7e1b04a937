"""Reading a run: its table, downloads, insight and live progress."""
