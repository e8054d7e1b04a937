"""The values that an expression may have, as far as files and schemas tell before a run.

They are written as JSON, in which ANYTHING or a OneOf may stand for any part.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from graph.cells import CellError, find_column
from graph.datasets import LISTS
from graph.templates.arithmetic import whole_number

ANYTHING = object()

# With any of these a schema allows more than its `properties` and `items` say.
_OPENING = frozenset({"$ref", "$dynamicRef", "allOf", "anyOf", "oneOf", "if", "dependentSchemas", "dependencies"})
_OPENING |= {"patternProperties", "unevaluatedProperties", "dependentRequired", "prefixItems", "enum", "const"}
_SCALARS = {"string": "", "number": 0, "integer": 0, "boolean": False}


class OneOf:
    """The alternatives are made each time that they are asked for, since they may be the rows of a large file."""

    def __init__(self, make: Callable[[], Iterable[Any]]) -> None:
        self.make = make


class Choice(str):
    """A text that a schema limits to some choices."""

    __slots__ = ("among",)
    among: list[str]


def choices_of(value: Any) -> list[str] | None:
    """None unless every alternative is a Choice."""
    found: list[str] = []
    for each in alternatives(value):
        if not isinstance(each, Choice):
            return None
        found += each.among
    return found


def alternatives(value: Any) -> Iterator[Any]:
    if not isinstance(value, OneOf):
        yield value
        return
    is_empty = True
    for each in value.make():
        is_empty = False
        yield from alternatives(each) if isinstance(each, OneOf) else (each,)
    if is_empty:
        yield ANYTHING


def entry_of(value: Any) -> OneOf:
    def entries() -> Iterator[Any]:
        for each in alternatives(value):
            # Text may hold a JSON list.
            yield from each if isinstance(each, LISTS) else (ANYTHING,)

    return OneOf(entries)


def values_at(value: Any, keys: Sequence[str | int]) -> Iterator[Any]:
    """What these keys may lead to, found as an expression finds them. Nothing if they lead nowhere."""
    if not keys:
        yield value
        return
    # Most rows have the same columns, and looking among them for a key that is missing is slow.
    ways: dict[tuple[str, ...], list[tuple[str, int]]] = {}
    for each in alternatives(value):
        if each is ANYTHING:
            yield each
        elif isinstance(each, dict):
            if (columns := tuple(each)) not in ways:
                ways[columns] = _ways_into(each, keys)
            for column, used in ways[columns]:
                yield from values_at(each.get(column, ANYTHING), keys[used:])
        elif isinstance(each, (*LISTS, str)) and isinstance(whole_number(keys[0]), int):
            for entry in each if isinstance(each, LISTS) else (ANYTHING,):
                yield from values_at(entry, keys[1:])


def _ways_into(row: dict[str, Any], keys: Sequence[str | int]) -> list[tuple[str, int]]:
    """Each column that the first keys may mean, with how many of them it takes. A header may hold dots."""
    ways = []
    for used in range(1, len(keys) + 1):
        written = ".".join(map(str, keys[:used]))
        try:
            column = find_column(written, row)
        except CellError:
            # The step itself says that several columns could be meant.
            column = written
        if column is not None:
            ways.append((column, used))
    return ways


def allowed_by(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return ANYTHING
    type_, fields = schema.get("type"), schema.get("properties")
    if isinstance(among := schema.get("enum"), list) and all(isinstance(each, str) for each in among):
        choice = Choice()
        choice.among = among
        return choice
    if isinstance(type_, str) and type_ in _SCALARS:
        return _SCALARS[type_]
    if not _OPENING.isdisjoint(schema):
        return ANYTHING
    if type_ == "array":
        return [allowed_by(schema.get("items"))]
    if type_ not in ("object", None) or not fields or not isinstance(fields, dict):
        return ANYTHING
    if schema.get("additionalProperties", False) is not False:
        return ANYTHING
    required = schema.get("required")
    unlisted = {name: ANYTHING for name in required if isinstance(name, str)} if isinstance(required, list) else {}
    return unlisted | {name: allowed_by(field) for name, field in fields.items()}
