"""jsonschema's validators, held to an effort that fits the value, since they work on the event loop."""

import copy
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cache
from itertools import count
from typing import Any

from jsonschema import Draft3Validator, Draft202012Validator, ValidationError
from jsonschema.protocols import Validator
from jsonschema.validators import extend, validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from graph.cells.dates import iso_date
from runtime.models.patterns import matches

# Keywords that may be checked. A few $refs that each name the next twice would ask for billions.
LEAST_EFFORT, EFFORT_PER_CHARACTER = 20_000, 20

Schema = dict[str, Any]
Keyword = Callable[[Any, Any, Any, Schema], Any]

_effort_left: ContextVar[Iterator[int]] = ContextVar("effort_left")


class Endless(Exception):
    """The schema refers to itself without end, or as good as."""


class Dangling(Exception):
    """Holds a $ref that leads to no part of the schema."""


class SchemaValidator:
    def __init__(self, schema: Schema) -> None:
        dialect, schema = dialect_of(schema), copy.deepcopy(schema)
        # Where a part names its dialect, the library would go back to that dialect's own keywords.
        for part in list(parts_of(schema)):
            part.pop("$schema", None)
        # The empty registry is what keeps a $ref from fetching an address.
        self._validator = _bounded(dialect)(schema, registry=Registry())

    def breaches(self, value: Any, size: int) -> list[ValidationError]:
        """`size` is the value's length as text."""
        _effort_left.set(count(LEAST_EFFORT + EFFORT_PER_CHARACTER * size, -1))
        try:
            return list(self._validator.iter_errors(value))
        except RecursionError:
            raise Endless from None


def dialect_of(schema: Schema) -> type[Validator]:
    dialect = validator_for(schema, default=Draft202012Validator)
    if dialect is Draft3Validator:
        raise ValueError("draft 3 is too old")
    return dialect


def parts_of(schema: Schema) -> Iterator[Schema]:
    """The schema, those inside it, and whatever else a $ref makes one. Raises SchemaError or Dangling."""
    dialect: Any = dialect_of(schema)
    specification = specification_with(dialect.META_SCHEMA["$schema"])
    root = specification.create_resource(schema)
    seen: set[int] = set()

    def inside(resource: Resource[Any], resolver: Any) -> Iterator[Schema]:
        if isinstance(resource.contents, dict) and id(resource.contents) not in seen:
            seen.add(id(resource.contents))
            yield resource.contents
            targets.extend(_targets(resource.contents, resolver))
            for part in resource.subresources():
                yield from inside(part, resolver.in_subresource(part))

    # Formats are left out, since the library would ask whether each pattern is one of Python's.
    dialect.check_schema(schema, format_checker=None)
    targets = [(schema, Registry().resolver_with_root(root))]
    for target, resolver in targets:
        if id(target) not in seen and target is not schema:
            dialect.check_schema(target, format_checker=None)
        yield from inside(specification.create_resource(target), resolver)


def _targets(part: Schema, resolver: Any) -> Iterator[tuple[Any, Any]]:
    for reference in (part[keyword] for keyword in ("$ref", "$dynamicRef") if keyword in part):
        try:
            found = resolver.lookup(reference)
        except (Unresolvable, ValueError, TypeError):
            raise Dangling(reference) from None
        if not isinstance(found.contents, dict | bool):
            raise Dangling(reference)
        yield found.contents, found.resolver


@cache
def _bounded(dialect: type[Validator]) -> Any:
    own = {"pattern": _pattern, "patternProperties": _pattern_properties, "additionalProperties": _other_properties}
    own["format"] = _format
    keywords: dict[str, Any] = {name: _counted(keyword) for name, keyword in {**dialect.VALIDATORS, **own}.items()}
    return extend(dialect, keywords)  # type: ignore[no-untyped-call]


def _counted(keyword: Keyword) -> Keyword:
    def counted(validator: Any, rule: Any, value: Any, schema: Schema) -> Any:
        if next(_effort_left.get()) < 0:
            raise Endless
        return keyword(validator, rule, value, schema)

    return counted


def _format(validator: Any, format: str, value: Any, schema: Schema) -> Iterator[ValidationError]:
    """Only dates are checked. Other formats have many readings, and are just asked for."""
    if format == "date" and isinstance(value, str) and iso_date(value) is None:
        yield ValidationError(f"{value!r} is not a day of the calendar, written as YYYY-MM-DD")


def _pattern(validator: Any, pattern: str, value: Any, schema: Schema) -> Iterator[ValidationError]:
    if isinstance(value, str) and not matches(pattern, value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _pattern_properties(validator: Any, rules: Schema, value: Any, schema: Schema) -> Iterator[ValidationError]:
    for pattern, rule in rules.items() if isinstance(value, dict) else ():
        for name in value:
            if matches(pattern, name):
                yield from validator.descend(value[name], rule, path=name, schema_path=pattern)


def _other_properties(validator: Any, rule: Any, value: Any, schema: Schema) -> Any:
    """The library's keyword, told by name which fields the patterns cover."""
    if "patternProperties" in schema and isinstance(value, dict):
        covered = [name for name in value if any(matches(pattern, name) for pattern in schema["patternProperties"])]
        schema = {"properties": {*schema.get("properties", ()), *covered}}
    return Draft202012Validator.VALIDATORS["additionalProperties"](validator, rule, value, schema)
