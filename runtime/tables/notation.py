"""Gives a table its notation: what the user chose, or else what its cells show."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import filterfalse, islice
from operator import itemgetter
from typing import Any

from graph.cells import Ambiguous, Notation, NotationEvidence, read_date, read_number, write_number
from graph.cells.numbers import number_readings
from runtime.tables.cell_types import TypedText, text_of
from runtime.tables.table import Example, Items, MappedRows, Reading, StreamedTable, Table

# These columns have points in a sheet with decimal commas too.
_POINTS_EVERYWHERE = re.compile(
    r"(?<![a-z])(?:lat|lon|lng|latitude|longitude|breitengrad|längengrad|version|release|uhrzeit|heure|klo|chapter"
    r"|kapitel|section|pos)(?![a-z])",
    re.IGNORECASE,
)
_WITH_POINT = re.compile(r"-?\d+\.\d+")
_CELLS_AT_ONCE = 20_000


def evidence_in(table: StreamedTable, evidence: NotationEvidence) -> Iterator[list[Any]]:
    """Goes through the rows once, and gives each page of them after adding it to the evidence.

    A workbook's cells must still be typed, since only those that people typed as text are evidence.
    """
    is_sheet, rows = table.reading.format in ("csv", "workbook"), iter(table.rows)
    size = max(1, _CELLS_AT_ONCE // max(len(table.columns), 10))
    while page := list(islice(rows, size)):
        for name, cells in _named_columns(page, table.columns) if is_sheet else columns_of(page).items():
            evidence.add(name, cells)
        yield page


def with_notation(table: Table[Items], evidence: NotationEvidence, chosen: Reading) -> Table[Items]:
    found = evidence.infer(semicolons=table.reading.separator == ";")
    notation = Notation(chosen.decimal, chosen.dates).or_else(found.notation)
    examples = [_number_example(found.ambiguous_number, notation)] if found.ambiguous_number else []
    if date := found.ambiguous_date:
        examples.append(Example("dates", date, _as_date(date, notation)))
    reading = replace(table.reading, decimal=chosen.decimal, dates=chosen.dates)
    return replace(table, reading=reading, notation=notation, examples=examples)


def with_workbook_notation(table: StreamedTable, chosen: Reading) -> StreamedTable:
    """Also makes sure that a real number such as 1.234 is not read as thousands."""
    evidence = NotationEvidence()
    doubtful: dict[str, None] = {}
    for page in evidence_in(table, evidence):
        doubtful |= {str(cell): None for row in page for cell in row.values() if _is_like_thousands(cell)}
    table = with_notation(table, evidence, chosen)
    if not doubtful:
        return table
    if table.notation.decimal in ("comma", "unsure"):
        return replace(table, rows=MappedRows(table.rows, partial(_written_in, table.notation)))
    # Stated, so that another file of the run cannot turn it into thousands.
    notation = replace(table.notation, decimal="point")
    number = next((each.cell for each in table.examples if each.setting == "decimal"), next(iter(doubtful)))
    others = (each for each in table.examples if each.setting != "decimal")
    examples = [_number_example(number, notation), *others]
    return replace(table, notation=notation, examples=examples, real_numbers=frozenset(doubtful))


def _named_columns(rows: list[dict[str, str]], names: list[str]) -> Iterator[tuple[str, Iterable[str]]]:
    for name in names:
        cells = map(itemgetter(name), rows)
        yield name, filterfalse(_WITH_POINT.fullmatch, cells) if _POINTS_EVERYWHERE.search(name) else cells


def columns_of(rows: list[Any]) -> dict[str, list[str]]:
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
    return columns


def _is_like_thousands(cell: str) -> bool:
    if cell[-4:-3] != "." or not isinstance(cell, TypedText) or cell.kind != "number":
        return False
    return number_readings(cell).comma not in (None, float(cell))


def _written_in(notation: Notation, row: dict[str, Any]) -> dict[str, str]:
    return {
        column: text_of(0, cell.number_format, write_number(float(cell), notation))
        if _is_like_thousands(cell)
        else cell
        for column, cell in row.items()
    }


def _number_example(cell: str, notation: Notation) -> Example:
    return Example("decimal", cell, _as_number(cell, notation))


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
