"""The processes that execute the studio's runs, start its schedules and prune its old data."""
