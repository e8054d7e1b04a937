"""The values that flows pass around, which are JSON."""

import json
import math
from collections.abc import Iterable
from enum import Enum
from itertools import chain
from typing import Any, Final, NoReturn

from graph.datasets import LISTS
from graph.text import shortened

# Far below Python's recursion limit, so that whatever walks or stores a value can do so recursively.
MAX_DEPTH: Final = 100
# Python refuses to write longer integers as text, so they could never be stored.
MAX_DIGITS: Final = 4300
INTEGER_LIMIT: Final[int] = 10**MAX_DIGITS

_SHOWN_CHARACTERS = 60
_TOO_DEEP = f"The value is nested more than {MAX_DEPTH} levels deep."
_TOO_LONG = f"The value holds a whole number of more than {MAX_DIGITS:,} digits."
_encode = json.JSONEncoder(ensure_ascii=False).encode


class _Missing(Enum):
    MISSING = "MISSING"


MISSING: Final = _Missing.MISSING
"""What a lookup returns for a name it does not know. `None` cannot say that, since null is a value."""


def as_text(value: Any) -> str:
    """Write text as it is, null as nothing, and everything else as JSON."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if type(value) is int:
        return str(value)
    return _encode(value)


def quote(text: str) -> str:
    """Quote the start of a text for a message."""
    return _encode(shortened(text, _SHOWN_CHARACTERS)).encode(errors="backslashreplace").decode()


def describe(value: Any) -> str:
    """Say in a few words what a value is."""
    if value is None or isinstance(value, bool):
        return _encode(value)
    if isinstance(value, str):
        return f"the text {quote(value)}" if value else "empty text"
    if isinstance(value, int) and abs(value) >= 10**_SHOWN_CHARACTERS:
        return "a very long number"
    if isinstance(value, int | float):
        return f"the number {value}"
    if isinstance(value, LISTS):
        return f"a list of {len(value):,}" if len(value) else "an empty list"
    if isinstance(value, dict):
        return "an object"
    return f"a Python {type(value).__name__[:_SHOWN_CHARACTERS]}"


def check_json(value: Any) -> None:
    """Raise `ValueError` unless the value can be stored as JSON and read back unchanged."""
    if value is None or isinstance(value, str | bool):
        return
    level: Iterable[Any] = (value,)
    for _ in range(MAX_DEPTH + 1):
        # Keyed by identity, so that a value shared many times, or holding itself, is visited once per level.
        lists: dict[int, list[Any]] = {}
        objects: dict[int, dict[Any, Any]] = {}
        for entry in level:
            if isinstance(entry, str) or entry is None:
                continue
            if isinstance(entry, int):
                if abs(entry) >= INTEGER_LIMIT:
                    raise ValueError(_TOO_LONG)
            elif isinstance(entry, dict):
                objects[id(entry)] = entry
            elif isinstance(entry, list):
                lists[id(entry)] = entry
            elif not isinstance(entry, float):
                raise ValueError(
                    f"The value holds {describe(entry)}, but only text, numbers, true, false, null, "
                    "lists and objects can be stored."
                )
            elif not math.isfinite(entry):
                raise ValueError("The value holds NaN, infinity or a number too large to store.")
        if not lists and not objects:
            return
        for key in set(chain.from_iterable(objects.values())):
            if not isinstance(key, str):
                raise ValueError(f"An object's keys must be text, but one is {describe(key)}.")
        level = chain.from_iterable(chain(lists.values(), map(dict.values, objects.values())))
    raise ValueError(_TOO_DEEP)


class _NotANumber(Exception):
    pass


def _refuse_constant(name: str) -> NoReturn:
    raise _NotANumber(name)


_decode = json.JSONDecoder(parse_constant=_refuse_constant).decode


def parse_json(text: str) -> Any:
    """Read strict JSON, raising `ValueError` with a sentence for anything else."""
    try:
        value = _decode(text)
    except json.JSONDecodeError as error:
        problem = error.msg.removesuffix(" at")
        place = f"line {error.lineno}, column {error.colno}" if error.lineno > 1 else f"character {error.colno}"
        raise ValueError(f"The text is not valid JSON: {problem[:1].lower()}{problem[1:]} at {place}.") from None
    except _NotANumber as error:
        raise ValueError(f"The text is not valid JSON: {error} is not a number that JSON allows.") from None
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except ValueError:
        raise ValueError(_TOO_LONG) from None
    check_json(value)
    return value
