"""What the rows at a table's top and end look like, by which `headers` and `footers` tell them from its items."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from graph.cells.booleans import is_placeholder
from graph.cells.dates import date_readings
from graph.cells.numbers import number_readings

Kind = Literal["number", "date", "address", "text", "placeholder"]

TYPED: tuple[Kind, ...] = ("number", "date", "address")

_JUDGED_COLUMNS = 200
_ADDRESS = re.compile(r"https?://\S+|[^\s@]+@[^\s@.]+\.[^\s@]+")


def kind_of(text: str) -> Kind:
    if number_readings(text) != (None, None):
        return "number"
    if any(date_readings(text)):
        return "date"
    if _ADDRESS.fullmatch(text):
        return "address"
    return "placeholder" if is_placeholder(text) else "text"


class SheetRow:
    def __init__(self, cells: list[str], follows_gap: bool) -> None:
        self.cells = cells
        self.follows_gap = follows_gap
        """Whether there is an empty row above it."""

    @cached_property
    def filled(self) -> dict[int, str]:
        return {at: text for at, cell in enumerate(self.cells[:_JUDGED_COLUMNS]) if (text := cell.strip())}

    @cached_property
    def kinds(self) -> dict[int, Kind]:
        return {at: kind_of(text) for at, text in self.filled.items()}

    @cached_property
    def typed(self) -> dict[int, Kind]:
        return {at: kind for at, kind in self.kinds.items() if kind in TYPED}

    @property
    def first(self) -> str:
        return next(iter(self.filled.values()), "")

    @property
    def is_lone(self) -> bool:
        return len(self.filled) < 2


def rows_between(cells: Sequence[list[str]], numbers: Sequence[int], start: int, end: int) -> list[SheetRow]:
    """`numbers` are those of the filled rows `cells`. Where rows are double spaced, a gap sets nothing apart."""
    places = range(max(start, 0), min(end, len(cells)))
    gaps = [at > 0 and numbers[at] > numbers[at - 1] + 1 for at in places]
    is_spaced = len(gaps) > 2 and all(gaps[1:])
    return [SheetRow(cells[at], gap and not is_spaced) for at, gap in zip(places, gaps, strict=True)]


class Columns:
    """What the columns hold in some rows. Rows of one cell may be notes, and count only if there are no others."""

    def __init__(self, rows: Sequence[SheetRow]) -> None:
        self.rows = [row for row in rows if not row.is_lone] or rows
        kinds: dict[int, Counter[Kind]] = defaultdict(Counter)
        for row in self.rows:
            for at, kind in row.kinds.items():
                kinds[at][kind] += 1
        self.used = set(kinds)
        self.usual = {at for at, counts in kinds.items() if 2 * counts.total() > len(self.rows)}
        self.always = {at for at, counts in kinds.items() if counts.total() == len(self.rows)}
        self.typed = {
            at: kind
            for at, counts in kinds.items()
            for kind in TYPED
            if counts[kind] and 2 * counts[kind] >= counts.total() - counts["placeholder"]
        }

    def texts(self, at: int) -> list[str]:
        return [row.filled[at] for row in self.rows if at in row.filled]

    def words_in(self, row: SheetRow) -> list[int]:
        """Where the row has words, and these rows have numbers, dates or addresses."""
        return [at for at in self.typed if row.kinds.get(at) == "text"]

    def alike_in(self, row: SheetRow) -> list[int]:
        """Where the row has a number, date or address, as these rows do."""
        return [at for at, kind in self.typed.items() if row.kinds.get(at) == kind]
