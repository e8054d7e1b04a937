"""Filters for lists and objects. Those that only rearrange a list pass its entries on, whatever their size."""

from array import array
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import reduce
from itertools import chain, filterfalse
from operator import itemgetter
from typing import Any, Literal

from graph.cells import is_blank, rank, sort_keys
from graph.cells.booleans import is_nothing
from graph.cells.comparing import each_sort_key, fingerprint
from graph.datasets import LISTS
from graph.large_values import gather, plain
from graph.templates.arithmetic import number, plus
from graph.templates.bounds import check_entries, check_size, checked_text, join_text, weigh, write
from graph.templates.catalogue import FILTERS
from graph.templates.errors import FillError
from graph.templates.keys import attribute_reader, read_slice
from graph.values import MISSING, describe


def sized(value: Any) -> Any:
    if not isinstance(value, (str, dict, *LISTS)):
        raise FillError(f"A list is needed, not {describe(value)}.")
    return value


def entries(value: Any) -> Sequence[Any]:
    """A list's entries, an object's keys or a text's characters."""
    check_entries(len(sized(value)))
    return value if isinstance(value, LISTS) else list(value)


def _all_entries(value: Any) -> Any:
    """For a filter that has to hold the whole list in memory."""
    return plain(entries(value))


def _object(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise FillError(f"An object is needed, not {describe(value)}.")
    check_entries(len(value))
    return value


def is_absent(value: Any) -> bool:
    """What a default takes the place of."""
    return value is MISSING or is_blank(value)


def reader_with_default(values: Sequence[Any], attribute: str | int | None, default: Any) -> Callable[[Any], Any]:
    if default is MISSING:
        return attribute_reader(attribute)
    read = attribute_reader(attribute, optional=True)
    if (size := weigh(default)) > 8:
        check_size(size * sum(1 for found in map(read, values) if is_absent(found)))
    return lambda entry: default if is_absent(found := read(entry)) else found


def _identity(value: Any, case_sensitive: bool) -> Hashable:
    """The same for values that `unique` and `groupby` take to be one."""
    if not isinstance(value, str):
        return fingerprint(value)
    return (value.strip() if case_sensitive else value.strip().lower()) or None


def _sorted(values: list[Any], cells: list[Any], case_sensitive: bool, reverse: bool) -> list[Any]:
    """By the cell of each. Blanks come last in either direction, as in a spreadsheet."""
    filled = [position for position, cell in enumerate(cells) if not is_blank(cell)]
    # Equal values need no order, even those that have none, such as objects.
    if any(cells[position] != cells[filled[0]] for position in filled):
        keys = dict(zip(filled, sort_keys([cells[at] for at in filled], fold=not case_sensitive), strict=True))
        filled.sort(key=keys.__getitem__, reverse=reverse)
    return [values[at] for at in filled] + [value for value, cell in zip(values, cells, strict=True) if is_blank(cell)]


def _is_empty_cell(value: Any) -> bool:
    """Totals and extremes pass over these, but not over null, which may stand for an item that failed."""
    return value is not None and is_blank(value)


def _extreme(pick: Callable[..., Any], values: Sequence[Any], case_sensitive: bool, attribute: str | int | None) -> Any:
    positions = array("q")

    def filled_cells() -> Iterator[Any]:
        for position, cell in enumerate(map(attribute_reader(attribute), values)):
            if not _is_empty_cell(cell):
                positions.append(position)
                yield cell

    cells = gather(filled_cells(), values)
    if len(cells) < 2:
        return values[positions[0]] if cells else MISSING
    position, _ = pick(zip(positions, each_sort_key(cells, not case_sensitive), strict=True), key=itemgetter(1))
    return values[position]


@FILTERS.define("default", "d")
def default(value: Any, default_value: Any = "", boolean: bool = False) -> Any:
    return default_value if is_absent(value) or (boolean and is_nothing(value)) else value


@FILTERS.define("length", "count")
def length(value: Any) -> int:
    if not isinstance(value, (str, dict, *LISTS)):
        raise FillError(f"Only a list, text or an object has a length, not {describe(value)}.")
    return len(value)


@FILTERS.define("list")
def to_list(value: Any) -> Sequence[Any]:
    return value if isinstance(value, LISTS) else entries(value)


@FILTERS.define("first", subject=sized)
def first(values: Any) -> Any:
    return next(iter(values), MISSING)


@FILTERS.define("last", subject=sized)
def last(values: Any) -> Any:
    return next(reversed(values), MISSING)


@FILTERS.define("min", subject=to_list)
def smallest(values: Sequence[Any], case_sensitive: bool = False, attribute: str | int | None = None) -> Any:
    return _extreme(min, values, case_sensitive, attribute)


@FILTERS.define("max", subject=to_list)
def largest(values: Sequence[Any], case_sensitive: bool = False, attribute: str | int | None = None) -> Any:
    return _extreme(max, values, case_sensitive, attribute)


@FILTERS.define("reverse")
def reverse(value: Any) -> Any:
    return checked_text(value)[::-1] if isinstance(value, str) else read_slice(entries(value), None, None, -1)


@FILTERS.define("join", subject=entries)
def join(values: Sequence[Any], d: Any = "", attribute: str | int | None = None) -> str:
    return join_text(map(attribute_reader(attribute), values), write(d))


@FILTERS.define("sum", subject=to_list)
def total(values: Sequence[Any], attribute: str | int | None = None, start: Any = 0) -> Any:
    terms = gather(map(attribute_reader(attribute), values), values)
    if isinstance(start, list) and all(isinstance(term, list) for term in terms):
        check_entries(len(start) + sum(map(len, terms)))
        return gather(chain(start, chain.from_iterable(terms)), values)
    if isinstance(start, list):
        other = next(term for term in terms if not isinstance(term, list))
        raise FillError(f"sum joins only lists to a list, not {describe(other)}.")
    if None in terms:
        raise FillError('sum cannot add null, which a failed item gives too. Leave it out with | reject("none").')
    return reduce(plus, filterfalse(_is_empty_cell, terms), number(start))


@FILTERS.define("sort", subject=_all_entries)
def sort(
    values: list[Any],
    reverse: bool = False,
    case_sensitive: bool = False,
    attribute: str | int | None = None,
    as_text: bool = False,
) -> Any:
    attributes: list[Any] = attribute.split(",", 10) if isinstance(attribute, str) else [attribute]
    # A column may have a comma in its own name.
    if values and isinstance(values[0], dict) and attribute in values[0]:
        attributes = [attribute]
    for name in reversed(attributes):
        cells = list(map(attribute_reader(name), values))
        if as_text:
            # No number or date begins so.
            cells = [cell if is_blank(cell) else "'" + write(cell).strip() for cell in cells]
        values = _sorted(values, cells, case_sensitive, reverse)
    return values


@FILTERS.define("unique", subject=entries)
def unique(values: Sequence[Any], case_sensitive: bool = False, attribute: str | int | None = None) -> Sequence[Any]:
    read = attribute_reader(attribute)
    seen: set[Hashable] = set()

    def firsts() -> Iterator[Any]:
        for entry in values:
            if (identity := _identity(read(entry), case_sensitive)) not in seen:
                seen.add(identity)
                yield entry

    return gather(firsts(), values)


@FILTERS.define("groupby", subject=_all_entries)
def group_by(
    values: list[Any], attribute: str | int, default: Any = MISSING, case_sensitive: bool = False
) -> list[dict[str, Any]]:
    read = reader_with_default(values, attribute, default)
    groups: dict[Hashable, dict[str, Any]] = {}
    for entry in values:
        grouper = read(entry)
        groups.setdefault(_identity(grouper, case_sensitive), {"grouper": grouper, "list": []})["list"].append(entry)
    return sorted(groups.values(), key=lambda group: rank(group["grouper"], fold=not case_sensitive))


@FILTERS.define("batch", subject=_all_entries)
def batch(values: list[Any], linecount: int, fill_with: Any = None) -> list[list[Any]]:
    if linecount < 1:
        raise FillError("batch needs a size of at least 1.")
    batches = [values[start : start + linecount] for start in range(0, len(values), linecount)]
    if fill_with is not None and (gap := -len(values) % linecount):
        check_size(gap * max(weigh(fill_with) + 2, 8))
        batches[-1] += [fill_with] * gap
    return batches


@FILTERS.define("slice", subject=_all_entries)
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
    if by == "value":
        return _sorted(items(value), list(value.values()), case_sensitive, reverse)
    return sorted(items(value), key=lambda pair: rank(pair[0], fold=not case_sensitive), reverse=reverse)
