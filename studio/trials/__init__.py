"""Trying a draft in the editor: trials, what they reuse, and previews for one item."""
