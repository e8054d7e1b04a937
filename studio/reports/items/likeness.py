"""When two answers count as the same."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

from graph.cells import Ambiguous, Notation, number_in, read_date, write_number
from graph.cells.booleans import YES_OR_NO
from graph.cells.dates import write_date
from graph.values import as_text
from studio.runs.searching import folded

LONGEST_REMEMBERED = 200


def comparable(value: Any, notation: Notation) -> str:
    """The same whatever the case and the spacing, for 3 and "3.0", for true and "yes", and for a date's spellings.

    Empty for a blank.
    """
    text = write_number(value, notation) if isinstance(value, float) else as_text(value)
    return _remembered(text, notation) if len(text) <= LONGEST_REMEMBERED else _plain(text, notation)


def _plain(text: str, notation: Notation) -> str:
    if (number := number_in(text, notation)) is not None:
        return repr(number if isinstance(number, int) else float(f"{number:.15g}")).removesuffix(".0")
    with suppress(Ambiguous):
        if moment := read_date(text, notation):
            return write_date(moment)
    text = " ".join(folded(text).split())
    return as_text(YES_OR_NO.get(text, text))


# Most columns that are worth comparing hold a few values over and over.
_remembered = lru_cache(maxsize=2000)(_plain)
