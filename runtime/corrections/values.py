"""Putting a person's value into a step's answer."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeVar

from graph.files import has_fields
from graph.values import quote
from graph.wording import listed
from runtime.records import Corrected


class Misfit(Exception):
    """Says why a value cannot stand in an answer."""


def with_value(output: Any, field: str | None, value: Any) -> Any:
    return value if field is None else {**output, field: value}


class CellValue(Protocol):
    """A correction, as the engine or the database has it."""

    @property
    def id(self) -> int: ...

    @property
    def revision(self) -> int: ...

    @property
    def field(self) -> str | None: ...

    @property
    def value(self) -> Any: ...

    @property
    def is_taken_back(self) -> bool: ...


C = TypeVar("C", bound=CellValue)


def standing(corrections: Iterable[C]) -> list[C]:
    """One for each field at most: the last that has not been taken back."""
    return list({each.field: each for each in corrections if not each.is_taken_back}.values())


def laid_over(
    ran_with: Corrected, corrections: Iterable[C], changed: Callable[[C], list[str]], fits: Callable[[C], bool]
) -> tuple[Any, list[tuple[C, bool, Sequence[str]]]]:
    """A step's output with today's corrections, and each of them with whether it applies and what has changed under it.

    `fits` is asked only about one that the row did not run with as it is now.
    """
    verdicts = {id: (revision, applied) for id, revision, applied in ran_with.by}
    output, found = ran_with.own, list[tuple[C, bool, Sequence[str]]]()
    for each in standing(corrections):
        # It was made after this row had run, for other cells.
        if (names := changed(each)) and each.id not in verdicts:
            continue
        revision, applies = verdicts.get(each.id, (None, False))
        if revision != each.revision:
            applies = fits(each)
        output = with_value(output, each.field, each.value) if applies else output
        found.append((each, applies, names))
    return output, found


def is_same(one: Any, other: Any) -> bool:
    """Python finds 1 equal to true, also inside a list."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(is_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(is_same, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def check_field(schema: Mapping[str, Any], output: Any, field: str | None) -> None:
    """Raises Misfit."""
    if not has_fields(output):
        if field is not None:
            raise Misfit(f'The answer has no fields, and so none called {quote(field)}. Leave "field" out.')
    elif field not in (names := {*output, *schema.get("properties", ())}):
        wanted = 'Name one in "field".' if field is None else f"None is called {quote(field)}."
        raise Misfit(f"The answer has the fields {listed(sorted(names))}. {wanted}")


def fitted(schema: Mapping[str, Any], output: Any, field: str | None, value: Any) -> Any:
    """The value as the schema spells it. Raises Misfit."""
    check_field(schema, output, field)
    if not schema:
        return value
    from runtime.models.schemas import compile_schema

    checker = compile_schema(json.dumps(schema))
    fixed, fault = checker.checked(with_value(output, field, value))
    # A fallback need not fit in its other fields.
    if fault and (field is None or fault != checker.checked(output)[1] or fault.startswith(f"at {field}")):
        raise Misfit(f"The value does not fit the step's answer: {fault}.")
    return fixed if field is None else fixed.get(field)
