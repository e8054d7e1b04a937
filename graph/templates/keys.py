"""What dots and brackets do to values: read keys, indexes and slices, and never Python attributes."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from graph.cells import find_column
from graph.datasets import Dataset
from graph.files import why_no_text
from graph.large_values import gather
from graph.templates.arithmetic import whole_number
from graph.templates.bounds import check_entries, check_size, checked_text
from graph.templates.errors import FillError, KeyOfNull, MissingKey
from graph.values import INTEGER_LIMIT, MISSING, describe, quote
from graph.wording import suggestion

_SHOWN_KEYS = 30


def read_path(value: Any, keys: Sequence[str | int]) -> Any:
    """Follows keys that an expression spells, or gives `MISSING`. A header may hold dots, and differ in case."""
    if not keys:
        return value
    if not isinstance(value, dict):
        found = read_key(value, keys[0])
        return MISSING if found is MISSING else read_path(found, keys[1:])
    for length in range(1, len(keys) + 1):
        column = find_column(".".join(map(str, keys[:length])), value)
        if column is not None and (found := read_path(value[column], keys[length:])) is not MISSING:
            return found
    return MISSING


def missing_path(path: str, value: Any, keys: Sequence[str | int]) -> FillError:
    """The error for the first of the keys that leads nowhere."""
    for key in keys[:-1]:
        if (found := read_path(value, [key])) is MISSING:
            return missing_key(path, value, key)
        path, value = extend_path(path, key), found
    return missing_key(path, value, keys[-1])


def read_key(value: Any, key: Any) -> Any:
    """The entry, or `MISSING`. A key that comes from data keeps its case, by which two ids may differ."""
    if isinstance(key, float) or not isinstance(value, dict):
        key = whole_number(key)
    if isinstance(value, dict):
        if isinstance(key, str):
            return value[key] if key in value else value.get(key.strip(), MISSING)
        # Loops collect by position into keys such as "0", which `entry.0` and `entry[0]` should reach.
        if type(key) is int and abs(key) < INTEGER_LIMIT:
            return value.get(str(key), MISSING)
    elif isinstance(value, (list, str, Dataset)) and type(key) is int and -len(value) <= key < len(value):
        return value[key]
    return MISSING


def read_slice(value: Any, start: Any, stop: Any, step: Any) -> Any:
    if not isinstance(value, (list, str, Dataset)):
        raise FillError(f"Only a list or text can be sliced, not {describe(value)}.")
    start, stop, step = map(whole_number, (start, stop, step))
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
    if isinstance(value, Dataset):
        return gather(value.at(range(len(value))[start:stop:step]), value)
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
    if reason := why_no_text(value, key):
        return FillError(f"The document has no text. {reason}")
    if not isinstance(value, dict) or not value:
        found = "an empty object" if isinstance(value, dict) else describe(value)
        return (KeyOfNull if value is None else MissingKey)(f"{start}: {path} is {found}.")
    keys = [str(name) for name in islice(value, 1000)]
    shown = ", ".join(map(quote, keys[:_SHOWN_KEYS]))
    more = f" and {len(value) - _SHOWN_KEYS:,} more" if len(value) > _SHOWN_KEYS else ""
    hyphenated = next((name for name in keys if name.lower().startswith(f"{key}-".lower())), None)
    if hyphenated:
        hint = f" A key with a hyphen is written {extend_path(path, hyphenated)}."
    else:
        hint = suggestion(key, keys) if isinstance(key, str) else ""
    return MissingKey(f"{start}. The keys of {path} are {shown}{more}.{hint}")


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
        found = read_path(entry, keys)
        if found is MISSING and not optional:
            raise missing_path("entry", entry, keys)
        return found

    return read
