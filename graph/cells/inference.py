"""Works out a table's notation from the cells that can be read in only one way."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from graph.cells.dates import date_readings
from graph.cells.notation import DateOrder, DecimalSign, Notation, Unsure, agreed
from graph.cells.numbers import number_readings

_LONGEST = 80
# Over all columns. Forgetting them costs only time.
_MOST_SEEN = 100_000
_SEPARATED = re.compile(
    r"[^\d]{0,12}(?:(?P<date>\d\d?(?P<gap>[-/.]) ?\d\d?(?P=gap) ?(?:\d{4}|\d\d)\b)|[\d' \s]*[.,]\d)"
)
# Which sign a number needs depends on its shape alone, so a million amounts come to a few hundred readings.
_SHAPE = str.maketrans("23456789", "11111111")
# Lists of choices, versions and network addresses: 1,2,4 and 10.0.0.1. Others of their column pass for numbers.
_NUMBERS_IN_A_ROW = re.compile(r"\d+([.,])\d+(?:\1\d+)+")
_CODE_OF_PAIRS = re.compile(r"\d\d[-.]\d\d[-.]\d\d")
_DOTTED_DATE = re.compile(r"\d\d?\.\d\d?\.(?:19|20)\d\d")
_MAYBE_NO_NUMBER = re.compile(r"\d[.,]\d")


@dataclass
class _Column:
    signs: set[DecimalSign] = field(default_factory=set)
    orders: set[DateOrder] = field(default_factory=set)
    is_weak: bool = True
    """All that speaks for its signs is like 1,3 or 1.2, which may be two choices or a version."""
    has_dates: bool = False
    dates_are_pairs: bool = True
    """They are all three pairs of digits."""
    has_dotted_dates: bool = False
    ambiguous_number: str | None = None
    ambiguous_date: str | None = None
    has_codes_like_numbers: bool = False
    has_codes_like_dates: bool = False
    """Such as 20-45-77."""
    seen: set[str] = field(default_factory=set)
    """The shapes of numbers, and the dates, that need not be read again."""

    @property
    def may_be_codes(self) -> bool:
        return self.has_dates and self.dates_are_pairs


@dataclass(frozen=True)
class Inference:
    notation: Notation
    ambiguous_number: str | None
    """A cell whose value depends on the decimal sign, if there is one."""
    ambiguous_date: str | None


class NotationEvidence:
    """Takes a table some rows at a time, and keeps only what they show."""

    def __init__(self) -> None:
        self._columns: dict[Hashable, _Column] = {}
        self._seen = 0

    def add(self, column: Hashable, cells: Iterable[Any]) -> None:
        """Ignores the cells that are not text."""
        numbers, dates = _telling_cells(cells)
        if not numbers and not dates:
            return
        found = self._columns.setdefault(column, _Column())
        _read_numbers(found, (cell for shape, cell in numbers.items() if shape not in found.seen))
        _read_dates(found, {start: cell for start, cell in dates.items() if start not in found.seen})
        self._seen -= len(found.seen)
        found.seen.update(numbers, dates)
        self._seen += len(found.seen)
        if self._seen > _MOST_SEEN:
            self._seen = 0
            for each in self._columns.values():
                each.seen.clear()

    def infer(self, *, semicolons: bool = False) -> Inference:
        """`semicolons` is for a file with that separator, which spreadsheets use where the comma is decimal."""
        return _infer(list(map(_without_codes, self._columns.values())), semicolons)


def infer_notation(columns: Iterable[Iterable[Any]], *, semicolons: bool = False) -> Inference:
    """Takes the cells of each column in turn."""
    evidence = NotationEvidence()
    for place, cells in enumerate(columns):
        evidence.add(place, cells)
    return evidence.infer(semicolons=semicolons)


def _without_codes(column: _Column) -> _Column:
    """In a column that holds codes, the cells that pass for numbers or dates are likely to be codes too."""
    if column.has_codes_like_dates:
        return replace(column, signs=set(), orders=set())
    return replace(column, signs=set()) if column.has_codes_like_numbers else column


def _infer(read: list[_Column], semicolons: bool) -> Inference:
    number = next((column.ambiguous_number for column in read if column.ambiguous_number), None)
    date = next((column.ambiguous_date for column in read if column.ambiguous_date), None)
    decimal = _decimal_sign(read, semicolons, number)
    # One sort code, 09-21-28, must not decide the dates of another column.
    is_needed_elsewhere = any(column.ambiguous_date and not column.may_be_codes for column in read)
    telling = [column for column in read if not (column.may_be_codes and is_needed_elsewhere)]
    dates: DateOrder | Unsure | None = agreed(order for column in telling for order in column.orders)
    # Nobody who writes a decimal comma and points in dates puts the month first.
    if dates is None and decimal == "comma" and date and date.count(".") >= 2:
        dates = "day_first"
    return Inference(Notation(decimal, dates), number, date)


def _decimal_sign(columns: list[_Column], semicolons: bool, ambiguous: str | None) -> DecimalSign | Unsure | None:
    telling = [column for column in columns if column.signs]
    sign: DecimalSign | Unsure | None = agreed(sign for column in telling for sign in column.signs)
    if sign is None:
        if semicolons or (ambiguous and _looks_continental(ambiguous, columns)):
            return "unsure"
        # Stated where it matters, so that another file of the run cannot overrule it unnoticed.
        return "point" if ambiguous else None
    is_unusual = sign != ("comma" if semicolons else "point")
    return "unsure" if is_unusual and all(each.is_weak and not each.ambiguous_number for each in telling) else sign


def _looks_continental(number: str, columns: list[_Column]) -> bool:
    return number.rstrip().endswith("€") or any(column.has_dotted_dates for column in columns)


def _telling_cells(cells: Iterable[Any]) -> tuple[dict[str, str], dict[str, str]]:
    """The first number of each shape, and the first cell that begins with each date."""
    texts = [cell for cell in cells if type(cell) is str and len(cell) <= _LONGEST and "\n" not in cell]
    shapes = "\n".join(texts).translate(_SHAPE).split("\n")
    found = {shape: start for shape in set(shapes) if (start := _SEPARATED.match(shape))}
    date_lengths = {shape: start.end() for shape, start in found.items() if start["date"]}
    numbers: dict[str, str] = {}
    dates: dict[str, str] = {}
    for shape, cell in zip(shapes, texts, strict=True) if found else ():
        if shape in date_lengths:
            dates.setdefault(cell[: date_lengths[shape]], cell)
        elif shape in found:
            numbers.setdefault(shape, cell)
    return numbers, dates


def _read_numbers(column: _Column, cells: Iterable[str]) -> None:
    for cell in cells:
        point, comma = number_readings(cell)
        if point is None and comma is None:
            column.has_codes_like_numbers |= bool(_NUMBERS_IN_A_ROW.fullmatch(cell))
        elif point is None or comma is None:
            column.signs.add("comma" if point is None else "point")
            column.is_weak &= bool(_MAYBE_NO_NUMBER.fullmatch(cell))
        elif point != comma:
            column.ambiguous_number = column.ambiguous_number or cell


def _read_dates(column: _Column, cells: dict[str, str]) -> None:
    column.has_dates |= bool(cells)
    column.dates_are_pairs &= all(map(_CODE_OF_PAIRS.fullmatch, cells.values()))
    column.has_dotted_dates |= any(map(_DOTTED_DATE.match, cells))
    for cell in cells.values():
        day_first, month_first = date_readings(cell)
        if day_first is None and month_first is None:
            column.has_codes_like_dates |= bool(_CODE_OF_PAIRS.fullmatch(cell) or _NUMBERS_IN_A_ROW.fullmatch(cell))
        elif day_first is None or month_first is None:
            column.orders.add("month_first" if day_first is None else "day_first")
        elif day_first != month_first:
            column.ambiguous_date = column.ambiguous_date or cell
