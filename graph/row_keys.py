"""What makes two rows of a list the same row: their loop's `key`, or their whole values."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from graph.cells import is_blank
from graph.datasets import Dataset
from graph.templates import FillError, compile_text, compile_value
from graph.templates.syntax import Expression, split
from graph.values import MISSING, as_text

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode
# The identities of rows with one key share their first half. In all but the first, a letter that is no digit follows.
_STEM, _LATER = 16, "x"


def text_digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def twin(identity: str, number: int) -> str:
    """The identity of the row that has the same key as the first, `identity`, and so many such rows before it."""
    stem = identity[:_STEM]
    return f"{stem}{_LATER}{text_digest(f'{stem}/{number}')[_STEM + 1 :]}" if number else identity


def are_twins(one: str, other: str) -> bool:
    """Whether those identities are one, or are of rows with one key. Such rows swap them when they change places."""
    return one == other or (one[:_STEM] == other[:_STEM] and (is_later_twin(one) or is_later_twin(other)))


def is_later_twin(identity: str) -> bool:
    return len(identity) == 2 * _STEM and identity[_STEM] == _LATER


def twins_between(identity: str) -> tuple[str, str]:
    """The identities of all rows with that one's key sort between these two."""
    return identity[:_STEM], identity[:_STEM] + "z"


def value_digest(value: Any, seen_as: Callable[[Any], Any] = lambda value: value) -> str:
    """The same whatever the order of an object's keys. Stored runs depend on it staying as it is."""
    if not isinstance(value, Dataset):
        return text_digest(_canonical(seen_as(value)))
    digest = hashlib.blake2b(b"[", digest_size=16)
    for number, page in enumerate(value.pages()):
        digest.update(f"{',' if number else ''}{_canonical(seen_as(page))[1:-1]}".encode())
    digest.update(b"]")
    return digest.hexdigest()


class RowKey:
    """It reads nothing but the row, so a row has the same key in every run, and wherever it is worked out."""

    def __init__(self, text: str, element: str) -> None:
        """`element` is the row's name in the text. Raises TemplateError."""
        self.text, self.element = text, element
        self.references = compile_text(text).references
        # Each expression counts by itself, so that "1" and "23" are not the same as "12" and "3".
        expressions = (part for part in split(text) if isinstance(part, Expression))
        self._parts = [compile_value("{{" + part.code + "}}").fill for part in expressions]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RowKey) and (self.text, self.element) == (other.text, other.element)

    def __hash__(self) -> int:
        return hash((self.text, self.element))

    def of(self, row: Any) -> list[str] | None:
        """The key's parts as text. None if one is blank or cannot be filled in: the rest could be another row's."""
        try:
            parts = list(_texts(self._fill(row)))
        except FillError:
            return None
        return parts if all(parts) else None

    def fault_in(self, rows: Iterable[Any]) -> FillError | None:
        """The first row's error, if the key can be filled in for no row at all."""
        first = None
        for row in rows:
            try:
                self._fill(row)
            except FillError as error:
                first = first or error
            else:
                return None
        return first

    def _fill(self, row: Any) -> list[Any]:
        return [fill(lambda name: row if name == self.element else MISSING) for fill in self._parts]


def cell_as_text(value: Any) -> str:
    """The same for 7, 7.0 and "7", as which one cell arrives from a workbook, from JSON and from CSV."""
    return as_text(int(value) if isinstance(value, float) and value.is_integer() else value)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [[name, value[name]] for name in sorted(value)]
    if isinstance(value, list) and value:
        for part in value:
            yield from _texts(part)
    else:
        yield "" if is_blank(value) or value == [] else cell_as_text(value).strip()
