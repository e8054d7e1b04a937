"""The two ways in which a template fails."""

from collections.abc import Iterable
from difflib import get_close_matches

from graph.values import quote


class TemplateError(Exception):
    """The template is wrong whatever the data. Raised while compiling."""


class FillError(Exception):
    """The template cannot be filled with this data."""


def nearest(name: str, known: Iterable[str]) -> str | None:
    # Matching takes quadratic time, and the names may be data.
    return next(iter(get_close_matches(name[:100], [other for other in known if len(other) <= 100], n=1)), None)


def offer(name: str | None) -> str:
    return "" if name is None else f" Did you mean {quote(name)}?"


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing."""
    return offer(nearest(name, known))
