"""What several machines need: PostgreSQL, Redis and Celery. Their libraries load only if an address is set."""
