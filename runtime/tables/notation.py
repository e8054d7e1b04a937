"""Gives a table its notation: what the user chose, or else what its cells show."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import filterfalse
from operator import itemgetter
from typing import Any

from graph.cells import Ambiguous, Notation, infer_notation, read_date, read_number, write_number
from graph.cells.numbers import number_readings
from runtime.tables.cell_types import TypedText, text_of
from runtime.tables.table import Example, Reading, Table

# These columns have points in a sheet with decimal commas too.
_POINTS_EVERYWHERE = re.compile(
    r"(?<![a-z])(?:lat|lon|lng|latitude|longitude|breitengrad|längengrad|version|release|uhrzeit|heure|klo|chapter"
    r"|kapitel|section|pos)(?![a-z])",
    re.IGNORECASE,
)
_WITH_POINT = re.compile(r"-?\d+\.\d+")


def with_notation(table: Table, chosen: Reading) -> Table:
    """A workbook's cells must still be typed, since only those that people typed as text are evidence."""
    columns = _named_columns(table) if table.reading.format in ("csv", "workbook") else columns_of(table.rows)
    found = infer_notation(columns, semicolons=table.reading.separator == ";")
    notation = Notation(chosen.decimal, chosen.dates).or_else(found.notation)
    number = found.ambiguous_number
    if table.reading.format == "workbook":
        for row, column, cell in _numbers_like_thousands(table.rows):
            if notation.decimal in ("comma", "unsure"):
                row[column] = text_of(0, cell.number_format, write_number(float(cell), notation))
            else:
                # Stated, so that another file of the run cannot turn it into thousands.
                notation, number = replace(notation, decimal="point"), number or str(cell)
    examples = [Example("decimal", number, _as_number(number, notation))] if number else []
    if date := found.ambiguous_date:
        examples.append(Example("dates", date, _as_date(date, notation)))
    reading = replace(table.reading, decimal=chosen.decimal, dates=chosen.dates)
    return replace(table, reading=reading, notation=notation, examples=examples)


def _named_columns(table: Table) -> Iterator[Iterable[str]]:
    for name in table.columns:
        cells = map(itemgetter(name), table.rows)
        yield filterfalse(_WITH_POINT.fullmatch, cells) if _POINTS_EVERYWHERE.search(name) else cells


def columns_of(rows: list[Any]) -> Iterable[list[str]]:
    """The texts under each key, however deep in a JSON item."""
    columns: defaultdict[str, list[str]] = defaultdict(list)
    pending: list[tuple[str, list[Any]]] = [("", rows)]
    while pending:
        name, values = pending.pop()
        for value in values:
            for key, cell in value.items() if isinstance(value, dict) else [(name, value)]:
                if isinstance(cell, str):
                    columns[key].append(cell)
                elif isinstance(cell, dict | list):
                    pending.append((key, cell if isinstance(cell, list) else [cell]))
    return columns.values()


def _numbers_like_thousands(rows: list[dict[str, str]]) -> Iterator[tuple[dict[str, str], str, TypedText]]:
    for row in rows:
        for column, cell in row.items():
            if cell[-4:-3] != "." or not isinstance(cell, TypedText) or cell.kind != "number":
                continue
            if number_readings(cell).comma not in (None, float(cell)):
                yield row, column, cell


def _as_number(cell: str, notation: Notation) -> str | None:
    try:
        return repr(read_number(cell, notation))
    except Ambiguous:
        return None


def _as_date(cell: str, notation: Notation) -> str | None:
    try:
        day = read_date(cell, notation)
    except Ambiguous:
        return None
    return f"{day.day} {day:%B %Y}" if day else None
