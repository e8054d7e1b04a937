"""Which of a loop's items are wanted, in what order, and when two answers count as the same."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, Protocol

from graph.cells import Ambiguous, Notation, number_in, read_date, write_number
from graph.cells.booleans import YES_OR_NO
from graph.cells.dates import write_date
from graph.values import as_text
from runtime.records import ItemPath
from studio.reports.items.columns import Column
from studio.runs.models import Run
from studio.runs.paths import path_key
from studio.runs.searching import folded
from studio.runs.status_chunks import APART, KINDS, STATUS_CODES, Chunk, chunks_holding, read_chunks

LONGEST_REMEMBERED = 200
KINDS_OF_DONE = [kind for kind in KINDS if kind not in STATUS_CODES]


def comparable(value: Any, notation: Notation) -> str:
    """The same whatever the case and the spacing, for 3 and "3.0", for true and "yes", and for a date's spellings.

    Empty for a blank.
    """
    text = write_number(value, notation) if isinstance(value, float) else as_text(value)
    return _remembered(text, notation) if len(text) <= LONGEST_REMEMBERED else _plain(text, notation)


def _plain(text: str, notation: Notation) -> str:
    if (number := number_in(text, notation)) is not None:
        return repr(number if isinstance(number, int) else float(f"{number:.15g}")).removesuffix(".0")
    with suppress(Ambiguous):
        if moment := read_date(text, notation):
            return write_date(moment)
    text = " ".join(folded(text).split())
    return as_text(YES_OR_NO.get(text, text))


# Most columns that are worth comparing hold a few values over and over.
_remembered = lru_cache(maxsize=2000)(_plain)


Sort = Column | Literal["index", "status", "duration"]


@dataclass(frozen=True)
class Equals:
    column: Column
    text: str

    def holds(self, value: Any, notation: Notation) -> bool:
        return as_text(value) == self.text


@dataclass(frozen=True)
class Alike:
    column: Column
    text: str

    def holds(self, value: Any, notation: Notation) -> bool:
        return comparable(value, notation) == comparable(self.text, notation)


@dataclass(frozen=True)
class Between:
    """From `low` up to but without `high`. None leaves that end open."""

    column: Column
    low: float | None
    high: float | None

    def holds(self, value: Any, notation: Notation) -> bool:
        number = number_in(value, notation)
        if number is None:
            return False
        return (self.low is None or self.low <= number) and (self.high is None or number < self.high)


Condition = Equals | Alike | Between
Mark = Literal["corrected", "flagged", "stale"]
"""Rows with corrections or confirmations, those whose input has changed since, and those with stale cells."""
Only = Literal[Mark]


class RowTest(Protocol):
    """A condition on more than one cell, such as that a row's answer is wrong. It must be hashable."""

    def among(self, keys: Sequence[str]) -> list[str]:
        """Those of the items that pass, in item order."""


@dataclass(frozen=True)
class Selection:
    loop: str
    parent: ItemPath = ()
    """Only the passes under this outer item."""
    status: str | None = None
    """An item's, or of those that succeeded "new", "unchanged" or "reused"."""
    cause: str | None = None
    only: Only | None = None
    search: str = ""
    where: tuple[Condition, ...] = ()
    sort: Sort = "index"
    descending: bool = False
    unnest: Column | None = None
    """A list, each line of which is then a row. The filters still choose whole items."""
    tests: tuple[RowTest, ...] = ()

    @property
    def needs_scan(self) -> bool:
        """No index gives these items in this order."""
        return bool(self.only or self.search or self.where or self.tests or self.unnest) or self.sort != "index"

    def code_in(self, run: Run) -> str | None:
        """The letter that its items have in `chunks_in`, or None for any."""
        codes = {run.shown_status(status): code for status, code in STATUS_CODES.items()}
        codes |= dict.fromkeys(KINDS_OF_DONE, APART)
        return codes.get("failed" if self.cause else self.status or "")

    def can_match(self, run: Run) -> bool:
        return self.status is None or (self.status == "failed" if self.cause else self.code_in(run) is not None)

    def chunks_in(self, run: Run, changed_after: int = -1, holding: Iterable[str] | None = None) -> Iterator[Chunk]:
        """All, or those that hold these items."""
        apart = KINDS[self.status] if self.status in KINDS_OF_DONE else ""
        if holding is not None:
            within = (key for key in holding if key.startswith(path_key(self.parent)))
            return chunks_holding(run.pk, self.loop, within, apart=apart)
        return read_chunks(run.pk, self.loop, self.parent, changed_after=changed_after, apart=apart)
