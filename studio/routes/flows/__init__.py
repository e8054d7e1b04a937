"""The routes of flows, their versions and attachments, and the examples."""
