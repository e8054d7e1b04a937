"""Any value of a run, such as its output or a list inside a step's: found, shown in pages and downloaded."""
