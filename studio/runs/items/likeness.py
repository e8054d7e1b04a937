"""When two answers count as the same."""

from functools import lru_cache
from typing import Any

from graph.inputs import BOOLEANS
from graph.values import as_text
from studio.runs.items.columns import number_in
from studio.runs.items.searching import folded

# A float keeps fifteen digits. Longer numbers, such as those of accounts, are compared as text.
LONGEST_NUMBER = 15
LONGEST_REMEMBERED = 200


def comparable(value: Any) -> str:
    """The same whatever the case and the spacing, for 3 and "3.0", and for true and "yes". Empty for a blank."""
    text = as_text(value)
    return _remembered(text) if len(text) <= LONGEST_REMEMBERED else _plain(text)


def _plain(text: str) -> str:
    text = " ".join(folded(text).split())
    if text in BOOLEANS:
        return as_text(BOOLEANS[text])
    number = number_in(text) if len(text) <= LONGEST_NUMBER else None
    return text if number is None else f"{number + 0:.{LONGEST_NUMBER}g}"


# Most columns that are worth comparing hold a few values over and over.
_remembered = lru_cache(maxsize=2000)(_plain)
