"""From rows of cells to one object per row, whatever format the cells came from."""

from collections.abc import Iterable

from graph.text import column_names
from graph.values import quote
from runtime.tables.table import Table, TableError, check_row_count

# As many as a spreadsheet has.
MAX_COLUMNS = 16_384
# Padding lets a small file stand for a huge table.
MAX_CELLS = 50_000_000

_SHOWN = 3
_TOTALS = frozenset({"total", "totals", "grand total", "sum"})


def read_grid(grid: Iterable[list[str]]) -> Table:
    """Find the header and key the rows below by it. Rows count from 1, empty ones too, as in a spreadsheet."""
    above: list[list[str]] = []
    header: list[str] = []
    body: list[list[str]] = []
    number = header_number = 0
    for number, cells in enumerate(grid, 1):
        if not "".join(cells).strip():
            continue
        if len(cells) > MAX_COLUMNS:
            raise TableError(f"Row {number:,} has more than {MAX_COLUMNS:,} columns.")
        if header:
            if len(cells) > len(header) and "".join(cells[len(header) :]).strip():
                raise TableError(
                    f"Row {number:,} has {len(cells):,} cells, but the header in row {header_number:,} has only "
                    f"{len(header):,}. Put quotes around a cell that holds the separator, or name the extra column."
                )
            body.append(cells)
        elif sum(1 for cell in cells if cell.strip()) > 1:
            if number == 2 and len(cells) == 2 and above and len(above[0]) == 2 and not above[0][0]:
                # One column beside an unnamed index, as data tools write it, and not a title.
                header, header_number, body = above.pop(), 1, [cells]
            else:
                header, header_number = cells, number
        else:
            above.append(cells)
        check_row_count(len(body) if header else len(above) - 1)
    empty = number - len(above) - len(body) - bool(header)
    notes = []
    if not header and above:
        header, body, above = above[0], above[1:], []
        header += [""] * (max(map(len, body), default=0) - len(header))
        if empty:
            notes.append(f"{quote(''.join(header).strip())} was taken as the header. If it is a title, remove it.")
    if above:
        titles = _some([quote("".join(cells).strip()) for cells in above[: _SHOWN + 1]])
        notes.append(f"Skipped {_count(len(above), 'row')} above the header: {titles}.")
    if empty:
        notes.append(f"Skipped {_count(empty, 'empty row')}.")
    if len(body) > 1 and (label := body[-1][0].strip()).lower().rstrip(":") in _TOTALS:
        notes.append(f"The last row starts with {quote(label)} and was kept. If it is no item, remove it.")
    return _keyed(header, body, notes)


def _keyed(header: list[str], body: list[list[str]], notes: list[str]) -> Table:
    if len(header) * len(body) > MAX_CELLS:
        raise TableError(f"The table has more than {MAX_CELLS:,} cells. Split it into smaller files.")
    for cells in body:
        if len(cells) < len(header):
            cells += [""] * (len(header) - len(cells))
    kept = [at for at, name in enumerate(header) if name.strip() or any(cells[at].strip() for cells in body)]
    if len(kept) < len(header):
        notes.append(f"Skipped {_count(len(header) - len(kept), 'empty column')}.")
        header = [header[at] for at in kept]
        for cells in body:
            cells[:] = [cells[at] for at in kept]
    names = column_names(header)
    if renamed := [quote(name) for name, written in zip(names, header, strict=True) if name != written.strip()]:
        notes.append(f"Columns with a repeated name, or none, are called {_some(renamed)}.")
    return Table([dict(zip(names, cells, strict=False)) for cells in body], names, notes)


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _some(examples: list[str]) -> str:
    return ", ".join(examples[:_SHOWN]) + (" and more" if len(examples) > _SHOWN else "")
