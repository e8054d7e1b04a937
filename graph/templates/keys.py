"""What dots and brackets do to values: read keys, indexes and slices, and never Python attributes."""

import re
from collections.abc import Callable
from itertools import islice
from typing import Any

from graph.templates.bounds import check_entries, check_size, checked_text
from graph.templates.errors import FillError
from graph.values import INTEGER_LIMIT, MISSING, describe, quote
from graph.wording import suggestion

_SHOWN_KEYS = 30
_INDEX = re.compile(r"[0-9]{1,18}")


def read_key(value: Any, key: Any) -> Any:
    """The entry, or `MISSING`."""
    if isinstance(value, dict):
        if isinstance(key, str):
            return value.get(key, MISSING)
        # Loops collect by position into keys such as "0", which `entry.0` and `entry[0]` should reach.
        if type(key) is int and abs(key) < INTEGER_LIMIT:
            return value.get(str(key), MISSING)
    elif isinstance(value, list | str) and type(key) is int and -len(value) <= key < len(value):
        return value[key]
    return MISSING


def read_slice(value: Any, start: Any, stop: Any, step: Any) -> Any:
    if not isinstance(value, list | str):
        raise FillError(f"Only a list or text can be sliced, not {describe(value)}.")
    for bound in (start, stop, step):
        if bound is not None and not isinstance(bound, int):
            raise FillError(f"A slice needs whole numbers, not {describe(bound)}.")
    if step == 0:
        raise FillError("A slice cannot have a step of 0.")
    length = len(range(len(value))[start:stop:step])
    if isinstance(value, str):
        check_size(length)
        return checked_text(value[start:stop:step])
    check_entries(length)
    return value[start:stop:step]


def extend_path(path: str, key: Any) -> str:
    """Write a path one key longer, for a message."""
    if isinstance(key, str):
        return f"{path}.{key}" if len(key) <= 60 and key.isidentifier() else f"{path}[{quote(key)}]"
    return f"{path}[{key}]" if type(key) is int and abs(key) < 10**18 else f"{path}[…]"


def missing_key(path: str, value: Any, key: Any) -> FillError:
    """The error for a key that `value`, found at `path`, lacks."""
    start = f"{extend_path(path, key)} does not exist"
    if not isinstance(key, str) and type(key) is not int:
        return FillError(f"{start}: a key must be text or a whole number, not {describe(key)}.")
    if not isinstance(value, dict) or not value:
        found = "an empty object" if isinstance(value, dict) else describe(value)
        return FillError(f"{start}: {path} is {found}.")
    keys = [str(name) for name in islice(value, 1000)]
    shown = ", ".join(map(quote, keys[:_SHOWN_KEYS]))
    more = f" and {len(value) - _SHOWN_KEYS:,} more" if len(value) > _SHOWN_KEYS else ""
    hint = suggestion(key, keys) if isinstance(key, str) else ""
    return FillError(f"{start}. The keys of {path} are {shown}{more}.{hint}")


def attribute_reader(attribute: str | int | None, *, optional: bool = False) -> Callable[[Any], Any]:
    """Reads a filter's `attribute`, such as "address.city", from each entry of a list."""
    if attribute is None:
        return lambda entry: entry
    keys: list[str | int] = [attribute]
    if isinstance(attribute, str):
        keys = list(attribute.split(".", 100))

    def read(entry: Any) -> Any:
        # A column may have a dot in its own name.
        if isinstance(entry, dict) and attribute in entry:
            return entry[attribute]
        for position, key in enumerate(keys):
            if not isinstance(entry, dict) and isinstance(key, str) and _INDEX.fullmatch(key):
                key = int(key)
            found = read_key(entry, key)
            if found is MISSING:
                if optional:
                    return MISSING
                path = "entry"
                for passed in keys[:position]:
                    path = extend_path(path, passed)
                raise missing_key(path, entry, key)
            entry = found
        return entry

    return read
