"""Blanks, and the words for true and false."""

from typing import Any

from graph.cells.notation import CellError
from graph.cells.numbers import number_readings
from graph.values import describe

_BOOLEANS = {"true": True, "false": False}
YES_OR_NO = _BOOLEANS | {"yes": True, "no": False}
# With what spreadsheets in German, French, Spanish, Portuguese and Italian write.
_YES = frozenset({"true", "yes", "y", "ja", "oui", "sí", "sim", "wahr", "vrai", "verdadero", "verdadeiro", "vero"})
_NO = frozenset({"false", "no", "n", "nein", "non", "não", "falsch", "faux", "falso"})
_ANSWERS = dict.fromkeys((*_YES, "t", "1"), True) | dict.fromkeys((*_NO, "f", "0"), False)
_LONGEST = 40


def is_blank(value: Any) -> bool:
    """Null, or an empty cell."""
    return value is None or (isinstance(value, str) and (not value or value.isspace()))


def _word(text: str) -> str:
    return text.strip().lower() if len(text) <= _LONGEST else ""


def read_boolean(text: str) -> bool | None:
    """Only true and false, in any case."""
    return _BOOLEANS.get(_word(text))


def read_answer(text: str) -> bool | None:
    """Also yes, no, 1 and 0, for where a boolean is asked for."""
    return _ANSWERS.get(_word(text))


def is_true(value: Any) -> bool:
    """As a condition takes the value. Raises CellError for a word such as "no", which is Norway too."""
    if not isinstance(value, str):
        return bool(value)
    if (word := _word(value)) in _NO and word not in _BOOLEANS:
        raise CellError(
            f"Cannot tell whether {describe(value)} counts as false or as filled in. "
            "Write == true for a yes or no, or != null for whether a cell is filled."
        )
    return not is_nothing(value)


def is_nothing(value: Any) -> bool:
    """False, zero or empty, also as a cell writes them. A fallback takes the place of such a value."""
    if not isinstance(value, str):
        return not value
    word = _word(value)
    return is_blank(value) or word == "false" or ("0" in word and 0 in number_readings(word.upper()))
