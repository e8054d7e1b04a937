"""Large values and files, each stored once in a workspace, and a record of what refers to them."""
