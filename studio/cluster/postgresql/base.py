"""Django's PostgreSQL backend, for threads that outlive a restart of the server."""

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def ensure_connection(self) -> None:
        """Django replaces a broken connection only between requests, and a worker has none."""
        if self.connection is not None and self.connection.closed and not self.in_atomic_block:
            self.close()
        super().ensure_connection()
