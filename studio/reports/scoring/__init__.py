"""Whether a row's answer is right, and what that adds up to. Every report that says so goes by this package."""
