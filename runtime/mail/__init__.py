"""Mail: addresses, the connection to an SMTP server, and sending."""
