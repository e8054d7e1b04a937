"""Filters for lists and objects. Those that only rearrange a list pass its entries on, whatever their size."""

from collections.abc import Callable
from itertools import chain, groupby
from typing import Any, Literal

from graph.templates.bounds import check_entries, check_size, checked_text, join_text, weigh, write
from graph.templates.catalogue import FILTERS
from graph.templates.errors import FillError
from graph.templates.keys import attribute_reader
from graph.templates.operators import add, fingerprint
from graph.values import MISSING, describe


def sized(value: Any) -> Any:
    if not isinstance(value, list | str | dict):
        raise FillError(f"A list is needed, not {describe(value)}.")
    return value


def entries(value: Any) -> list[Any]:
    """A list's entries, an object's keys or a text's characters."""
    check_entries(len(sized(value)))
    return value if isinstance(value, list) else list(value)


def _object(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise FillError(f"An object is needed, not {describe(value)}.")
    check_entries(len(value))
    return value


def reader_with_default(values: list[Any], attribute: str | int | None, default: Any) -> Callable[[Any], Any]:
    if default is MISSING:
        return attribute_reader(attribute)
    read = attribute_reader(attribute, optional=True)
    if (size := weigh(default)) > 8:
        check_size(size * sum(1 for found in map(read, values) if found is MISSING or found is None))
    return lambda entry: default if (found := read(entry)) is MISSING or found is None else found


def _folding(read: Callable[[Any], Any], case_sensitive: bool) -> Callable[[Any], Any]:
    if case_sensitive:
        return read
    return lambda entry: found.lower() if isinstance(found := read(entry), str) else found


def _ordered(order: Callable[..., Any], values: list[Any], key: Callable[[Any], Any], **options: bool) -> Any:
    try:
        return order(values, key=key, **options)
    except TypeError:
        kinds = {type(found): found for found in map(key, values)}
        examples = " and ".join(describe(found) for found in list(kinds.values())[:3])
        raise FillError(f"The entries cannot be put in order, since they include {examples}.") from None


@FILTERS.define("default", "d")
def default(value: Any, default_value: Any = "", boolean: bool = False) -> Any:
    return default_value if value is MISSING or value is None or (boolean and not value) else value


@FILTERS.define("length", "count")
def length(value: Any) -> int:
    if not isinstance(value, list | str | dict):
        raise FillError(f"Only a list, text or an object has a length, not {describe(value)}.")
    return len(value)


@FILTERS.define("list")
def to_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else entries(value)


@FILTERS.define("first", subject=sized)
def first(values: Any) -> Any:
    return next(iter(values), MISSING)


@FILTERS.define("last", subject=sized)
def last(values: Any) -> Any:
    return next(reversed(values), MISSING)


@FILTERS.define("min", subject=to_list)
def smallest(values: list[Any], case_sensitive: bool = False, attribute: str | int | None = None) -> Any:
    return _ordered(min, values, _folding(attribute_reader(attribute), case_sensitive)) if values else MISSING


@FILTERS.define("max", subject=to_list)
def largest(values: list[Any], case_sensitive: bool = False, attribute: str | int | None = None) -> Any:
    return _ordered(max, values, _folding(attribute_reader(attribute), case_sensitive)) if values else MISSING


@FILTERS.define("reverse")
def reverse(value: Any) -> Any:
    return (checked_text(value) if isinstance(value, str) else entries(value))[::-1]


@FILTERS.define("join", subject=entries)
def join(values: list[Any], d: Any = "", attribute: str | int | None = None) -> str:
    return join_text(map(attribute_reader(attribute), values), write(d))


@FILTERS.define("sum", subject=to_list)
def total(values: list[Any], attribute: str | int | None = None, start: Any = 0) -> Any:
    terms = list(map(attribute_reader(attribute), values))
    if isinstance(start, list) and all(isinstance(term, list) for term in terms):
        check_entries(len(start) + sum(map(len, terms)))
        return list(chain(start, *terms))
    if not isinstance(start, int | float | list):
        raise FillError(f"sum starts from a number or a list, not {describe(start)}.")
    for term in terms:
        if isinstance(start, list) and isinstance(term, list):
            continue  # On the way to the entry that is no list, for its error.
        start = add(start, term)
    return start


@FILTERS.define("sort", subject=entries)
def sort(
    values: list[Any], reverse: bool = False, case_sensitive: bool = False, attribute: str | int | None = None
) -> Any:
    attributes: list[Any] = attribute.split(",", 10) if isinstance(attribute, str) else [attribute]
    keys = [_folding(attribute_reader(name), case_sensitive) for name in attributes]
    if len(keys) == 1 and len(values) > 1 and all(keys[0](entry) == keys[0](values[0]) for entry in values):
        return values  # Equal values need no order, even those that have none, such as null.
    key = keys[0] if len(keys) == 1 else lambda entry: [read(entry) for read in keys]
    return _ordered(sorted, values, key, reverse=reverse)


@FILTERS.define("unique", subject=entries)
def unique(values: list[Any], case_sensitive: bool = False, attribute: str | int | None = None) -> list[Any]:
    key = _folding(attribute_reader(attribute), case_sensitive)
    firsts: dict[Any, Any] = {}
    for entry in values:
        firsts.setdefault(fingerprint(key(entry)), entry)
    return list(firsts.values())


@FILTERS.define("groupby", subject=entries)
def group_by(
    values: list[Any], attribute: str | int, default: Any = MISSING, case_sensitive: bool = False
) -> list[dict[str, Any]]:
    read = reader_with_default(values, attribute, default)
    key = _folding(read, case_sensitive)
    groups = (list(group) for _, group in groupby(_ordered(sorted, values, key), key))
    return [{"grouper": read(group[0]), "list": group} for group in groups]


@FILTERS.define("batch", subject=entries)
def batch(values: list[Any], linecount: int, fill_with: Any = None) -> list[list[Any]]:
    if linecount < 1:
        raise FillError("batch needs a size of at least 1.")
    batches = [values[start : start + linecount] for start in range(0, len(values), linecount)]
    if fill_with is not None and (gap := -len(values) % linecount):
        check_size(gap * max(weigh(fill_with) + 2, 8))
        batches[-1] += [fill_with] * gap
    return batches


@FILTERS.define("slice", subject=entries)
def slice_(values: list[Any], slices: int, fill_with: Any = None) -> list[list[Any]]:
    if slices < 1:
        raise FillError("slice needs at least 1 part.")
    size, longer = divmod(len(values), slices)
    padding = [] if fill_with is None else [fill_with]
    # An empty list already takes the memory of eight entries.
    check_size(slices * 64 + (slices - longer) * weigh(padding))
    starts = [part * size + min(part, longer) for part in range(slices + 1)]
    return [values[starts[part] : starts[part + 1]] + (padding if part >= longer else []) for part in range(slices)]


@FILTERS.define("keys", subject=_object)
def keys(value: dict[str, Any]) -> list[str]:
    return list(value)


@FILTERS.define("values", subject=_object)
def values_(value: dict[str, Any]) -> list[Any]:
    return list(value.values())


@FILTERS.define("items", subject=_object)
def items(value: dict[str, Any]) -> list[list[Any]]:
    return [list(pair) for pair in value.items()]


@FILTERS.define("dictsort", subject=_object)
def dictsort(
    value: dict[str, Any], case_sensitive: bool = False, by: Literal["key", "value"] = "key", reverse: bool = False
) -> Any:
    key = _folding(attribute_reader(0 if by == "key" else 1), case_sensitive)
    return _ordered(sorted, items(value), key, reverse=reverse)
