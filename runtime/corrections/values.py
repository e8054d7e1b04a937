"""Putting a person's value into a step's answer."""

import json
from collections.abc import Mapping
from typing import Any

from graph.files import has_fields
from graph.values import quote
from graph.wording import listed


class Misfit(Exception):
    """Says why a value cannot stand in an answer."""


def with_value(output: Any, field: str | None, value: Any) -> Any:
    return value if field is None else {**output, field: value}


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
