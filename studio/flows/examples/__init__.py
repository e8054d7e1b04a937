"""Example flows, on made-up data. Each JSON file here is an ordinary flow document."""
