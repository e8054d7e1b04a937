"""A "one of" field that takes its choices from a list: `"enum": "{{ topics }}"`, anywhere in an answer's schema."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import getitem
from typing import Any

from graph.cells import CellError, is_blank, read_number
from graph.datasets import LISTS, Dataset, compact_json, exclusively
from graph.large_values import facts_about, lock_of
from graph.templates import FillError, Template, TemplateError, compile_passed, compile_value
from graph.templates.arithmetic import whole_number
from graph.templates.syntax import Expression, split
from graph.text import shortened
from graph.values import as_text, describe, parse_json, quote
from graph.wording import listed

# Every request holds them all, so more than this is taken for a wrong column.
MOST_CHOICES, MOST_CHARACTERS = 5000, 120_000
CHOICES_SHOWN, LONGEST_SHOWN = 3, 30

Schema = dict[str, Any]
Keys = tuple[str | int, ...]

_HOLDING_DATA = frozenset({"const", "default", "enum", "examples"})
_HOLDING_NAMES = frozenset({"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"})


class Choices(list[Any]):
    @cached_property
    def summary(self) -> str:
        """Ends in a checksum, so that the record of an older list differs from it."""
        shown = [shortened(as_text(choice), LONGEST_SHOWN) for choice in self[:CHOICES_SHOWN] if choice is not None]
        rest = f" and {len(self) - CHOICES_SHOWN:,} more" if len(self) > CHOICES_SHOWN else ""
        return f"one of {', '.join(shown)}{rest} (list {hashlib.sha256(compact_json(self).encode()).hexdigest()[:8]})"


class FilledSchema(dict[str, Any]):
    summary: dict[str, str]
    """What a record keeps in the schema's place: a few words for each field whose choices were filled in."""


@dataclass(frozen=True)
class OpenField:
    """A part of a schema whose `enum` is text."""

    keys: Keys
    """They lead to the part."""
    name: str
    """As in "lines.unit"."""
    text: str
    types: tuple[str, ...]

    def template(self) -> Template:
        """Gives the field's `Choices`."""
        if [type(piece) for piece in split(self.text)] != [Expression]:
            raise TemplateError(
                f"The choices of {quote(self.name)} are the text {quote(self.text)}. "
                "List them, or give one expression for a list, such as {{ topics }}."
            )
        source = compile_passed(self.text)
        return Template(lambda lookup: self.choices_in(source.fill(lookup)), source.references)

    def choices_in(self, source: Any) -> Choices:
        """Raises FillError. A list that every item shares is gone through once for the run."""
        facts = facts_about(source) if isinstance(source, LISTS) else {}
        if self not in facts:
            # Only a dataset takes long to read, and then the items that run at once must not all do it.
            with exclusively(lock_of(source)) if isinstance(source, Dataset) else nullcontext():
                facts[self] = facts.get(self) or self._choices_or_fault(source)
        if isinstance(found := facts[self], Choices):
            return found
        raise FillError(found)

    def _choices_or_fault(self, source: Any) -> Choices | str:
        try:
            return self._distinct(_entries(source))
        except _Unfit as fault:
            return f"The choices of {quote(self.name)} come from {self.text}, which {fault}"

    def _distinct(self, entries: Sequence[Any]) -> Choices:
        found: dict[tuple[bool, Any], None] = {}
        characters = 0
        for cell in map(self._cell, entries):
            # Python takes true for 1.
            if is_blank(cell) or (key := (isinstance(cell, bool), choice := self._typed(cell))) in found:
                continue
            found[key] = None
            characters += len(as_text(choice))
            if len(found) > MOST_CHOICES or characters > MOST_CHARACTERS:
                limit = f"{MOST_CHOICES:,} different values" if len(found) > MOST_CHOICES else None
                limit = limit or f"{MOST_CHARACTERS:,} characters of different values"
                raise _Unfit(f"holds more than {limit}. Pick a column of labels, or a shorter list.")
        if not found:
            raise _Unfit(f"{'holds only blanks' if len(entries) else 'is empty'}, so no answer could fit.")
        return Choices([*(choice for _, choice in found), *[None] * ("null" in self.types)])

    def _cell(self, entry: Any) -> Any:
        if isinstance(entry, dict) and len(entry) > 1:
            column = json.dumps(next(iter(entry)), ensure_ascii=False)
            example = f"{self.text[:-2].rstrip()} | map(attribute={column}) }}}}"
            raise _Unfit(f"has the columns {listed(entry)}. Pick one under Answer fields, or write {example}.")
        cell = next(iter(entry.values()), None) if isinstance(entry, dict) else entry
        if isinstance(cell, (dict, *LISTS)):
            raise _Unfit(f"holds {describe(cell)}. A choice is a text or a number.")
        return cell

    def _typed(self, cell: Any) -> Any:
        """A file's column may be text where the field is a number, or the other way round."""
        if "string" in self.types:
            return as_text(cell).strip()
        if not isinstance(cell, str):
            return cell
        if {"number", "integer"}.isdisjoint(self.types):
            return cell.strip()
        with suppress(CellError):
            if (number := read_number(cell)) is not None:
                return whole_number(number)
        raise _Unfit(f"holds {describe(cell)}, though the field is a number.")


class _Unfit(Exception):
    """A clause about the list."""


def _entries(source: Any) -> Sequence[Any]:
    if isinstance(source, str):
        with suppress(ValueError):
            source = parse_json(source) if source.lstrip().startswith("[") else source
    if not isinstance(source, LISTS):
        advice = ' Part it with | split(",").' if isinstance(source, str) and "," in source else ""
        raise _Unfit(f"is {describe(source)} and no list.{advice}")
    return source


def open_fields(schema: Any, keys: Keys = (), names: tuple[str, ...] = ()) -> Iterator[OpenField]:
    if isinstance(schema, list):
        for position, part in enumerate(schema):
            yield from open_fields(part, (*keys, position), names)
    if not isinstance(schema, dict):
        return
    if isinstance(text := schema.get("enum"), str):
        types = declared if isinstance(declared := schema.get("type"), list) else [declared]
        yield OpenField(keys, ".".join(names) or "answer", text.strip(), tuple(map(str, types)))
    for keyword, part in schema.items():
        if keyword in _HOLDING_NAMES and isinstance(part, dict):
            for name, inner in part.items():
                yield from open_fields(inner, (*keys, keyword, name), (*names, name))
        elif keyword not in _HOLDING_DATA:
            yield from open_fields(part, (*keys, keyword), names)


def compile_choices(schema: Schema) -> Template:
    """Fills in a schema's choices, and nothing else of it. Without any to fill, the template is constant."""
    templates = {field: field.template() for field in open_fields(schema)}
    if not templates:
        return Template(lambda lookup: schema, constant=True)

    def fill(lookup: Callable[[str], Any]) -> FilledSchema:
        choices = {field: template.fill(lookup) for field, template in templates.items()}
        filled = FilledSchema(_with_enums(schema, choices))
        filled.summary = {field.name: each.summary for field, each in choices.items()}
        return filled

    return Template(fill, compile_value([field.text for field in templates]).references)


def with_any_choices(schema: Schema) -> Schema:
    """The schema with a stand-in for each list that a run fills in, so that the rest of it can be checked."""
    return _with_enums(schema, {field: [""] for field in open_fields(schema)})


def without_open_choices(schema: Schema) -> Schema:
    """The schema with any value allowed where a run fills in a list of them."""
    for field in open_fields(schema):
        part = {key: rule for key, rule in reduce(getitem, field.keys, schema).items() if key != "enum"}  # type: ignore[arg-type]
        schema = _with(schema, field.keys, part) if field.keys else part
    return schema


def _with_enums(schema: Schema, enums: dict[OpenField, Any]) -> Schema:
    for field, choices in enums.items():
        schema = _with(schema, (*field.keys, "enum"), choices)
    return schema


def _with(holder: Any, keys: Keys, value: Any) -> Any:
    copy = holder.copy()
    copy[keys[0]] = _with(holder[keys[0]], keys[1:], value) if keys[1:] else value
    return copy
