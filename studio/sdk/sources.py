"""The list that a script's loop goes through."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, islice
from operator import not_
from pathlib import Path
from typing import Any, Literal

from graph.cells import NO_NOTATION, Notation
from graph.cells.notation import GivenNumbers
from graph.structural import MAX_ITERATIONS
from graph.templates.keys import extend_path, missing_key
from graph.values import MISSING, describe, quote
from graph.wording import suggestion
from runtime.errors import StepError
from runtime.filling import as_list


@dataclass
class ListFile:
    path: Path
    holds: Literal["csv", "lines", "questions"]
    notation: Notation = NO_NOTATION
    numbers: GivenNumbers = field(default_factory=lambda: GivenNumbers(()))
    """Both are known once it has been read."""

    def read(self, note: Callable[[str], None]) -> list[Any]:
        """`note` is told what was skipped or assumed."""
        from runtime.tables import MAX_BYTES, Reading, TableError, read_list

        readings = {
            "csv": Reading(None if self.path.suffix.lower() == ".xlsx" else "csv"),
            "lines": Reading("lines"),
            "questions": Reading("csv", separator=",", header=False, skip=0, skip_last=0),
        }
        try:
            with self.path.open("rb") as file:
                table = read_list(self.path.name, file.read(MAX_BYTES + 1), readings[self.holds])
        except (OSError, TableError) as error:
            problem = f"{error.strerror}." if isinstance(error, OSError) else error
            message = f"The file {self.path} cannot be read. {problem}"
            raise StepError(message, cause="its file cannot be read", retry=False) from error
        self.notation, self.numbers = table.notation, GivenNumbers([table.rows])
        for sentence in table.notes:
            note(f"{self.path.name}: {sentence}")
        # A script's functions get a plain list, and this may be called on the event loop, where `read` would refuse.
        rows = table.rows.load(0, len(table.rows))
        return [_question(*row.values()) for row in rows] if self.holds == "questions" else rows


def _question(question: str, *cells: str) -> str:
    """An answer that was not quoted has been split at its commas."""
    # Empty cells at the end only fill the row up to the longest one.
    answer = ",".join(reversed(list(dropwhile(not_, reversed(cells)))))
    return f"Question: {question}\nAnswer: {answer}" if cells else f"Question: {question}"


def list_at(path: str, read: Callable[[str], Any], names: Iterable[str], limit: int | None) -> list[Any]:
    """The list in a variable, or at a dotted path into one."""
    value = read(path)
    if value is MISSING:
        place, *keys = path.split(".")
        if (value := read(place)) is MISSING:
            message = f"There is no variable {quote(place)} to loop over.{suggestion(place, names)}"
            raise StepError(message, cause="its list does not exist", retry=False)
        for key in keys:
            value, place = _entry(value, place, key), extend_path(place, key)
    if _is_sequence(value):
        return _listed(value, limit)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        # A set has no order, and an iterator would be empty in the flow's next run.
        message = f"{quote(path)} must be a list, but is {describe(value)}. Make it one with list()."
        raise StepError(message, cause="its items are not a list", retry=False)
    try:
        return list(as_list(value))
    except StepError as error:
        raise StepError(
            str(error).replace('Its "items" (List)', quote(path), 1), cause=error.cause, retry=False
        ) from None


def _listed(items: Sequence[Any], limit: int | None) -> list[Any]:
    """A range may be far too long to make a list of."""
    if len(items) <= MAX_ITERATIONS:
        return list(items)
    if limit is not None and limit <= MAX_ITERATIONS:
        return list(islice(items, limit))
    message = f'It has {len(items):,} items, and no loop can run more than {MAX_ITERATIONS:,}. Set "limit".'
    raise StepError(message, cause="more iterations than max_iterations", retry=False)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def _entry(value: Any, place: str, key: str) -> Any:
    if isinstance(value, Mapping) and key in value:
        return value[key]
    if _is_sequence(value) and key.isdecimal() and int(key) < len(value):
        return value[int(key)]
    raise StepError(str(missing_key(place, value, key)), cause="its list does not exist", retry=False)
