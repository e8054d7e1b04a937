"""The results of calls. They belong to a flow, so that any of its runs can reuse them."""
