"""Which of a loop's items are wanted, and in what order."""

from dataclasses import dataclass
from typing import Any, Literal

from graph.cells import Notation, number_in
from graph.values import as_text
from runtime.records import ItemPath
from studio.reports.items.columns import Column
from studio.reports.items.likeness import comparable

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


@dataclass(frozen=True)
class Selection:
    loop: str
    parent: ItemPath = ()
    """Only the passes under this outer item."""
    status: str | None = None
    cause: str | None = None
    search: str = ""
    where: tuple[Condition, ...] = ()
    sort: Sort = "index"
    descending: bool = False

    @property
    def needs_scan(self) -> bool:
        """No index gives these items in this order."""
        return bool(self.search or self.where) or self.sort != "index"
