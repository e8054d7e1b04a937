"""From rows of cells to one object per row, whatever format the cells came from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from graph.text import column_names
from graph.values import quote
from runtime.tables.notes import counted, some
from runtime.tables.table import MAX_UNPACKED, Reading, Table, TableError, check_row_count

# As many as a spreadsheet has.
MAX_COLUMNS = 16_384
# Padding lets a small file stand for a huge table.
MAX_CELLS = 25_000_000
TOO_MANY_CELLS = f"The table has more than {MAX_CELLS:,} cells. Split it into smaller files."
TOO_MUCH_TEXT = f"The rows come to more than {MAX_UNPACKED >> 20} MB of text. Split the table, or shorten its header."

_TOTALS = frozenset({"total", "totals", "grand total", "sum"})
_NUMBER = re.compile(r"-?[0-9][0-9.,]*")
_ROWS_LIKE_A_HEADER = 20


@dataclass
class _Parts:
    above: list[list[str]] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    body: list[list[str]] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    """Those of the first rows that are not empty."""
    empty: int = 0


def read_grid(grid: Iterable[list[str]], reading: Reading) -> Table:
    """Find the header and key the rows below by it. Rows count from 1, empty ones too, as in a spreadsheet."""
    parts, notes = _divide(grid, reading), []
    above, header, body, numbers = parts.above, parts.header, parts.body, parts.numbers
    if reading.header and reading.skip is None and above and not header:
        header, body, above = above[0], above[1:], []
        if parts.empty:
            notes.append(f"{_shown(header)} was taken as the header. If it is a title, skip it.")
    skip = reading.skip
    if skip is None:
        skip = numbers[len(above)] - 1 if reading.header and len(above) < len(numbers) else 0
        notes += _doubts(header, body, numbers[len(above) :]) if reading.header else []
    if above:
        place = "above the header" if reading.header else "at the top"
        notes.append(f"Skipped {counted(len(above), 'row')} {place}: {some(map(_shown, above))}.")
    if parts.empty:
        notes.append(f"Skipped {counted(parts.empty, 'empty row')}.")
    if reading.header and _begins_with_units(body):
        notes.append(
            f"The first row, {_shown(body[0])}, has words above numbers and was kept. If it is no item, remove it."
        )
    if reading.skip_last and body:
        body, below = body[: -reading.skip_last], body[-reading.skip_last :]
        notes.append(f"Skipped {counted(len(below), 'row')} at the end: {some(map(_shown, below))}.")
    if len(body) > 1 and (label := body[-1][0].strip()).lower().rstrip(":") in _TOTALS:
        notes.append(f"The last row starts with {quote(label)} and was kept. If it is no item, skip it.")
    return replace(_keyed(header, body, notes, reading), reading=replace(reading, skip=skip))


def _divide(grid: Iterable[list[str]], reading: Reading) -> _Parts:
    parts, header_number, cell_count, size = _Parts(), 0, 0, 0
    above, body = parts.above, parts.body
    for number, cells in enumerate(grid, 1):
        if not (text := "".join(cells).strip()):
            parts.empty += 1
            continue
        if len(cells) > MAX_COLUMNS:
            raise TableError(f"Row {number:,} has more than {MAX_COLUMNS:,} columns.")
        if (cell_count := cell_count + len(cells)) > MAX_CELLS:
            raise TableError(TOO_MANY_CELLS)
        if (size := size + len(text)) > MAX_UNPACKED:
            raise TableError(TOO_MUCH_TEXT)
        if len(body) < _ROWS_LIKE_A_HEADER:
            parts.numbers.append(number)
        if header := parts.header:
            if len(cells) > len(header) and "".join(cells[len(header) :]).strip():
                raise TableError(
                    f"Row {number:,} has {len(cells):,} cells, but the header in row {header_number:,} has only "
                    f"{len(header):,}. Put quotes around a cell that holds the separator, name the extra column, "
                    "or skip the rows above the real header."
                )
            body.append(cells)
        elif number <= (reading.skip or 0):
            above.append(cells)
        elif not reading.header:
            body.append(cells)
        elif reading.skip is None and _filled(cells) < 2:
            above.append(cells)
        elif reading.skip is None and number == len(cells) == 2 and above and len(above[0]) == 2 and not above[0][0]:
            # One column beside an unnamed index, as data tools write it, and not a title.
            parts.header, header_number = above.pop(), 1
            body.append(cells)
        else:
            parts.header, header_number = cells, number
        check_row_count(len(body) or len(above) - 1)
    return parts


def _doubts(header: list[str], body: list[list[str]], numbers: list[int]) -> list[str]:
    """A line such as "Exported:, 1 May" above the table passes for its header."""
    fullest = max(zip(body, numbers[1:], strict=False), key=lambda row: _filled(row[0]), default=None)
    # Data tools leave the first column unnamed.
    if fullest is None or _filled(fullest[0][1:]) <= _filled(header[1:]):
        return []
    advice = f"If the header is row {fullest[1]:,}, skip {counted(fullest[1] - 1, 'row')}."
    return [f"Row {numbers[0]:,} was taken as the header, though it does not name every column. {advice}"]


def _begins_with_units(body: list[list[str]]) -> bool:
    if len(body) < 3 or any(map(str.isdigit, "".join(body[0]))):
        return False
    columns = zip(*body[:_ROWS_LIKE_A_HEADER], strict=False)
    return any(unit.strip() and all(map(_NUMBER.fullmatch, cells)) for unit, *cells in columns)


def _keyed(header: list[str], body: list[list[str]], notes: list[str], reading: Reading) -> Table:
    header = header + [""] * (max(map(len, body), default=0) - len(header))
    if len(header) * len(body) > MAX_CELLS:
        raise TableError(TOO_MANY_CELLS)
    if sum(map(len, header)) * len(body) > MAX_UNPACKED:
        raise TableError(TOO_MUCH_TEXT)
    for cells in body:
        if len(cells) < len(header):
            cells += [""] * (len(header) - len(cells))
    kept = [at for at, name in enumerate(header) if name.strip() or any(cells[at].strip() for cells in body)]
    if len(kept) < len(header):
        notes.append(f"Skipped {counted(len(header) - len(kept), 'empty column')}.")
        header = [header[at] for at in kept]
        for cells in body:
            cells[:] = [cells[at] for at in kept]
    names = column_names(map(str, header))
    renamed = [quote(name) for name, written in zip(names, header, strict=True) if name != written.strip()]
    if renamed and reading.header:
        notes.append(f"Columns with a repeated name, or none, are called {some(renamed)}.")
    return Table([dict(zip(names, cells, strict=False)) for cells in body], names, notes)


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _shown(cells: list[str]) -> str:
    return quote(" ".join(filter(None, map(str.strip, cells))))
