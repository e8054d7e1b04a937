"""Blanks and placeholders, and the words for true and false."""

import re
from typing import Any

from graph.cells.notation import CellError
from graph.cells.numbers import number_readings
from graph.values import describe

_BOOLEANS = {"true": True, "false": False}
YES_OR_NO = _BOOLEANS | {"yes": True, "no": False}
# With what people and spreadsheets write in other European languages, and PostgreSQL's t and f.
_YES = "true yes y t ja oui sí sim sì tak да wahr vrai verdadero verdadeiro vero waar sant sand sann tosi prawda истина"
_NO = "false no n f nein non não nee nej nei nie нет falsch faux falso onwaar falskt falsk usann epätosi fałsz ложь"
_FALSE_WORDS = frozenset(_NO.split()) - _BOOLEANS.keys()
_ANSWERS = dict.fromkeys(f"{_YES} 1 1.0".split(), True) | dict.fromkeys(f"{_NO} 0 0.0".split(), False)
_PLACEHOLDER = re.compile(
    r"\W{1,3}|#.{1,12}[!?]|#?n[/.]?a\.?|nan|null|nil|none|unknown|missing|pending|tb[acd]|not \w+", re.IGNORECASE
)
_LONGEST = 40


def is_blank(value: Any) -> bool:
    """Null, or an empty cell."""
    return value is None or (isinstance(value, str) and (not value or value.isspace()))


def is_placeholder(text: str) -> bool:
    """What people write for a value that they lack, such as n/a or a dash."""
    return bool(_PLACEHOLDER.fullmatch(_word(text)))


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
    if _word(value) in _FALSE_WORDS:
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
