"""What must hold of any run, however it ends."""

import json


def assert_explained(steps):
    """The engine calls an exception "unexpected" when a step lets one through that is not worded for users."""
    for step in steps:
        assert not (step.cause or "").startswith("unexpected "), step.error
        assert step.status != "failed" or step.error
        json.dumps(step.settings, allow_nan=False)
