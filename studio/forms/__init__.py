"""Forms: a flow's published version as a page, for people who see nothing else of the flow."""
