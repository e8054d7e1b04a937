"""All that a runner reaches: the forms of their workspaces, and their own runs of them."""
