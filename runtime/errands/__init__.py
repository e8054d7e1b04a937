"""Steps that hand work to someone outside the run, and wait for it."""
