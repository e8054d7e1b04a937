"""Starting runs, advancing them under a lease, and recording what they do."""
