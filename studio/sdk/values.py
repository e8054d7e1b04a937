"""Python values where only JSON will do: in a prompt, and in a record."""

import math
import reprlib
from collections.abc import Callable, Mapping, Set
from typing import Any

from graph.values import INTEGER_LIMIT, MAX_DEPTH, check_json

LONGEST_REPR = 1000

_repr = reprlib.Repr()
_repr.maxlevel = 3
_repr.maxstring = _repr.maxother = _repr.maxlong = LONGEST_REPR
_repr.maxtuple = _repr.maxlist = _repr.maxdict = _repr.maxset = _repr.maxfrozenset = _repr.maxdeque = 20


def bounded_repr(value: Any, longest: int = LONGEST_REPR) -> str:
    try:
        text = _repr.repr(value)
    except ValueError:
        text = f"<a very long {type(value).__name__}>"
    return text if len(text) <= longest else f"{text[: longest - 3]}..."


def is_json(value: Any) -> bool:
    try:
        check_json(value)
    except ValueError:
        return False
    return True


def recordable(value: Any, show: Callable[[Any], str] = bounded_repr) -> Any:
    """The value, with each part that is not JSON as its repr."""
    return value if is_json(value) else _as_json(value, show, ())


def readable(value: Any) -> Any:
    """The value as a prompt reads it: any mapping is an object, a tuple or a set is a list, and the rest is `str`."""

    def convert(part: Any) -> Any:
        if isinstance(part, Mapping):
            return {str(key): entry for key, entry in part.items()}
        return list(part) if isinstance(part, tuple | Set | range) else str(part)

    return _as_json(value, convert, ())


def _as_json(value: Any, convert: Callable[[Any], Any], around: tuple[int, ...]) -> Any:
    if value is None or isinstance(value, str):
        return value
    if abs(value) < INTEGER_LIMIT if isinstance(value, int) else isinstance(value, float) and math.isfinite(value):
        return value
    if id(value) in around or len(around) == MAX_DEPTH:
        return "..."
    around = (*around, id(value))
    if not (isinstance(value, list) or (isinstance(value, dict) and all(isinstance(key, str) for key in value))):
        value = convert(value)
    if isinstance(value, dict):
        return {key: _as_json(entry, convert, around) for key, entry in value.items()}
    return [_as_json(entry, convert, around) for entry in value] if isinstance(value, list) else value
