"""The routes that set triggers up, and those that webhooks' callers reach."""
