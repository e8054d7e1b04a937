"""A reply's headers may hold a session's cookie, so they stay out of whatever is handed on to other people."""

from typing import Any


def is_reply(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and type(value.get("status")) is int
        and isinstance(value.get("headers"), dict)
        and "body" in value
    )


def without_headers(value: Any) -> Any:
    """A reply may also lie in an item, or in what a loop, a step or a child run has passed on."""
    if isinstance(value, list):
        return list(map(without_headers, value))
    if not isinstance(value, dict):
        return value
    return {key: without_headers(entry) for key, entry in value.items() if not (key == "headers" and is_reply(value))}
