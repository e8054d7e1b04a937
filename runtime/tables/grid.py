"""From rows of cells to one object per row, whatever format the cells came from."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from graph.text import column_names
from graph.values import quote
from runtime.tables import footers, headers
from runtime.tables.notes import counted, some
from runtime.tables.rows import SheetRow, rows_between
from runtime.tables.spool import Spool
from runtime.tables.table import MAX_UNPACKED, Reading, StreamedTable, Table, TableError, Undo, check_row_count

# As many as a spreadsheet has.
MAX_COLUMNS = 16_384
# Padding lets a small file stand for a huge table.
MAX_CELLS = 25_000_000
TOO_MANY_CELLS = f"The table has more than {MAX_CELLS:,} cells. Split it into smaller files."
TOO_MUCH_TEXT = f"The rows come to more than {MAX_UNPACKED >> 20} MB of text. Split the table, or shorten its header."


@dataclass
class _Grid:
    """The filled rows. The items are those from `first` up to `end`, and the header is from `start` up to them."""

    rows: Sequence[list[str]]
    numbers: Sequence[int]
    widths: Sequence[int]
    """Each row's number of cells, so that most checks need not read the rows again."""
    empty: int
    start: int = 0
    first: int = 0
    end: int = 0
    notes: list[str] = field(default_factory=list)
    undos: list[Undo] = field(default_factory=list)

    def between(self, start: int, end: int) -> list[SheetRow]:
        return rows_between(self.rows, self.numbers, start, end)

    def shown(self, start: int, end: int) -> str:
        return some(quote(" ".join(filter(None, map(str.strip, cells)))) for cells in self.rows[start:end])

    def assume(self, fact: str, advice: str, label: str, **options: Any) -> None:
        self.notes.append(f"{fact} {advice}")
        self.undos.append(Undo(self.notes[-1], fact, label, options))

    def leave_out(self, fact: str, count: int, option: str, value: int, *, fits: bool) -> None:
        """A row that is wider than the header can be kept only by doing without a header."""
        them = "it" if count == 1 else "them"
        advice = f'To keep {them}, set "{option.replace("_", " ")}" to {value}'
        if fits:
            self.assume(fact, f"{advice}.", f"Keep {them}", **{option: value})
        else:
            self.assume(fact, f'{advice} and turn "header" off.', f"Keep {them}", header=False, **{option: value})

    def fit(self, start: int, end: int, *, under: int) -> bool:
        return not any("".join(cells[len(self.rows[under]) :]).strip() for cells in self.rows[start:end])


def read_grid(rows: Iterable[list[str]], reading: Reading) -> StreamedTable:
    """Find the items and key them by the header. They can be gone through several times.

    Rows count from 1, empty ones too, as in a spreadsheet.
    """
    grid = _filled_rows(rows, reading)
    skip = _skip_top(grid, reading)
    _find_header(grid, reading)
    if grid.empty:
        grid.notes.append(f"Skipped {counted(grid.empty, 'empty row')}.")
    _skip_end(grid, reading)
    check_row_count(grid.end - grid.first)
    height = grid.first - grid.start
    if grid.start < len(grid.rows):
        reading = replace(reading, header=height > 0, header_rows=height or None)
    reading = replace(reading, skip=skip, skip_last=reading.skip_last or len(grid.rows) - grid.end)
    header = headers.joined_header(list(grid.rows[grid.start : grid.first])) if height else []
    if height:
        _check_widths(grid, len(header))
    table = _keyed(header, grid, reading)
    return replace(table, reading=reading, undos=grid.undos, row_numbers=grid.numbers[grid.first : grid.end])


def _filled_rows(rows: Iterable[list[str]], reading: Reading) -> _Grid:
    spool, numbers, widths = Spool(), array("I"), array("H")
    empty = cell_count = size = 0
    no_items = (reading.skip or headers.TOP_ROWS) + headers.MOST_HEADER_ROWS + (reading.skip_last or footers.END_ROWS)
    for number, cells in enumerate(rows, 1):
        if not (text := "".join(cells).strip()):
            empty += 1
            continue
        if len(cells) > MAX_COLUMNS:
            raise TableError(f"Row {number:,} has more than {MAX_COLUMNS:,} columns.")
        if (cell_count := cell_count + len(cells)) > MAX_CELLS:
            raise TableError(TOO_MANY_CELLS)
        if (size := size + len(text)) > MAX_UNPACKED:
            raise TableError(TOO_MUCH_TEXT)
        spool.append(cells, len(text))
        numbers.append(number)
        widths.append(len(cells))
        check_row_count(len(numbers) - no_items)
    return _Grid(spool.finish(), numbers, widths, empty)


def _skip_top(grid: _Grid, reading: Reading) -> int:
    """Gives how many rows that is, with the empty ones."""
    if reading.skip is not None or reading.header is False:
        grid.start = bisect_right(grid.numbers, reading.skip or 0)
        if grid.start:
            grid.notes.append(_skipped_at_top(grid, reading))
        return reading.skip or 0
    top = grid.between(0, headers.TOP_ROWS)
    grid.start = headers.table_start(top)
    if grid.start:
        fits = grid.fit(0, len(top), under=0)
        grid.leave_out(_skipped_at_top(grid, reading), grid.start, "skip", 0, fits=fits)
    elif len(top) > 1 and top[1].follows_gap and all(row.is_lone for row in top):
        grid.notes.append(f"{grid.shown(0, 1)} stands apart from the rows below. If it is a title, skip it.")
    return grid.numbers[grid.start] - 1 if grid.rows else 0


def _skipped_at_top(grid: _Grid, reading: Reading) -> str:
    has_header = reading.header is not False and _height(grid, reading) > 0
    place = "above the header" if has_header else "at the top"
    return f"Skipped {counted(grid.start, 'row')} {place}: {grid.shown(0, grid.start)}."


def _height(grid: _Grid, reading: Reading) -> int:
    if reading.header is False:
        return 0
    top = grid.between(grid.start, grid.start + headers.TOP_ROWS)
    return min(reading.header_rows or headers.header_height(top, has_header=reading.header), len(top))


def _find_header(grid: _Grid, reading: Reading) -> None:
    height, top = _height(grid, reading), grid.between(grid.start, grid.start + headers.TOP_ROWS)
    start, first = grid.start, grid.start + height
    grid.first = first
    if not top or reading.header is False:
        return
    if height == 0:
        note = f"No row names the columns: the first, {grid.shown(start, start + 1)}, is an item like the rest."
        grid.assume(note, 'If it is the header, turn "header" on.', "Make it the header", header=True)
    elif height > 1:
        note = f"The header has {height} rows, so {grid.shown(start + 1, first)} gave no item{'s' * (height > 2)}."
        if reading.header_rows:
            grid.notes.append(note)
        else:
            grid.leave_out(note, height - 1, "header_rows", 1, fits=grid.fit(start + 1, first, under=start))
    elif reading.header is None and not reading.header_rows and headers.may_be_an_item(top):
        note, advice = f"{grid.shown(start, first)} was taken as the header.", 'If it is an item, turn "header" off.'
        grid.assume(note, advice, "Make it an item", header=False, skip=grid.numbers[start] - 1)
    elif headers.may_be_units(top[1:]):
        grid.notes.append(f"The first row, {grid.shown(first, first + 1)}, has words above numbers, and was kept.")


def _skip_end(grid: _Grid, reading: Reading) -> None:
    count = len(grid.rows)
    if reading.skip_last is not None:
        grid.end = max(count - reading.skip_last, grid.first)
        if grid.end < count:
            grid.notes.append(f"Skipped {counted(count - grid.end, 'row')} at the end: {grid.shown(grid.end, count)}.")
        return
    endings = footers.endings(grid.between(max(count - footers.END_ROWS, grid.first), count), grid.rows[grid.first :])
    grid.end = count - len(endings)
    if endings:
        kinds = {
            "total": "a total that adds up",
            "footnote": "footnotes" if endings.count("footnote") > 1 else "a footnote",
        }
        what = " and ".join(kinds[ending] for ending in dict.fromkeys(endings))
        note = f"Skipped {counted(len(endings), 'row')} at the end, as {what}: {grid.shown(grid.end, count)}."
        grid.leave_out(
            note,
            len(endings),
            "skip_last",
            0,
            fits=grid.first == grid.start or grid.fit(grid.end, count, under=grid.start),
        )
    if grid.end - grid.first > 1 and footers.is_named_total(label := grid.between(grid.end - 1, grid.end)[0].first):
        grid.notes.append(f"The last row starts with {quote(label)} but is no sum of the rows above, so it was kept.")


def _check_widths(grid: _Grid, width: int) -> None:
    if max(grid.widths[grid.first : grid.end], default=0) <= width:
        return
    for at, cells in enumerate(grid.rows[grid.first : grid.end], grid.first):
        if "".join(cells[width:]).strip():
            raise TableError(
                f"Row {grid.numbers[at]:,} has {len(cells):,} cells, but the header in row "
                f"{grid.numbers[grid.start]:,} has only {width:,}. Put quotes around a cell that holds the separator, "
                'name the extra column, or turn "header" off. If that row is not the header, skip the rows above the '
                "real one."
            )


@dataclass(frozen=True)
class _KeyedRows:
    body: Sequence[list[str]]
    names: list[str]
    width: int
    kept: list[int]
    """The places of the named columns."""

    def __iter__(self) -> Iterator[dict[str, str]]:
        names, width, is_all = self.names, self.width, len(self.kept) == self.width
        for cells in self.body:
            padded = cells if len(cells) == width else cells + [""] * (width - len(cells))
            yield dict(zip(names, padded if is_all else map(padded.__getitem__, self.kept), strict=False))


def _keyed(header: list[str], grid: _Grid, reading: Reading) -> StreamedTable:
    body, notes = grid.rows[grid.first : grid.end], grid.notes
    header = header + [""] * (max(grid.widths[grid.first : grid.end], default=0) - len(header))
    if len(header) * len(body) > MAX_CELLS:
        raise TableError(TOO_MANY_CELLS)
    if sum(map(len, header)) * len(body) > MAX_UNPACKED:
        raise TableError(TOO_MUCH_TEXT)
    empty = _empty_among({at for at, name in enumerate(header) if not name.strip()}, body)
    kept = [at for at in range(len(header)) if at not in empty]
    if empty:
        notes.append(f"Skipped {counted(len(empty), 'empty column')}.")
    names = column_names(str(header[at]) for at in kept)
    renamed = [quote(name) for name, at in zip(names, kept, strict=True) if name != header[at].strip()]
    if renamed and reading.header:
        notes.append(f"Columns with a repeated name, or none, are called {some(renamed)}.")
    return Table(_KeyedRows(body, names, len(header), kept), names, notes)


def _empty_among(columns: set[int], body: Iterable[list[str]]) -> set[int]:
    for cells in body:
        if not columns:
            break
        columns = {at for at in columns if at >= len(cells) or not cells[at].strip()}
    return columns
