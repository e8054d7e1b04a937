"""`tier: batch`: storing rows' requests, submitting them to a provider, and collecting the outcomes."""
