"""Writes rows of values as a file in one of the formats that a run is downloaded in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal

from graph.cells.dates import iso_date
from runtime.tables.cell_types import TypedCell
from runtime.tables.writing import write_csv, write_json_lines, write_plain_csv
from studio.reports.items.cell_text import readable

ExportFormat = Literal["xlsx", "csv", "plain-csv", "jsonl"]
FOR_PEOPLE = ("xlsx", "csv")
TEXT_WRITERS = {"csv": write_csv, "plain-csv": write_plain_csv, "jsonl": write_json_lines}


def write_rows(
    header: Sequence[str],
    rows: Iterable[list[Any]],
    format: ExportFormat,
    note: Callable[[str], None],
    date_places: Sequence[int] = (),
) -> Iterator[bytes]:
    """In a workbook, a YYYY-MM-DD in one of the `date_places` of a row becomes a date."""
    if format in FOR_PEOPLE:
        rows = ([readable(cell) if isinstance(cell, list | dict) else cell for cell in row] for row in rows)
    if format != "xlsx":
        return TEXT_WRITERS[format](header, rows)
    from runtime.tables.writing_xlsx import write_xlsx

    return write_xlsx(header, _with_dates(rows, date_places), note)


def _with_dates(rows: Iterable[list[Any]], places: Sequence[int]) -> Iterator[list[Any]]:
    for row in rows:
        for at in places:
            if isinstance(row[at], str) and (day := iso_date(row[at])):
                row[at] = TypedCell(day, None)
        yield row
