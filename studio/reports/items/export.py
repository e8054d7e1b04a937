"""A loop's items as a file: the outer items' columns, the item's own, one for each body step, and how it ended."""

import marshal
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache
from itertools import groupby
from tempfile import TemporaryFile
from typing import Any, cast

from graph.cells import Notation
from graph.cells.comparing import Rank
from graph.plan import Plan, PlanNode
from graph.shapes import Shapes
from graph.text import column_names
from graph.values import as_text, quote
from graph.wiring import element_name
from runtime.tables.grid import MAX_COLUMNS
from studio.execution.starting.run_requests import outline_of
from studio.reports.items.cell_text import readable
from studio.reports.items.columns import Column, Columns, HeaderFilter, LineColumn, Outputs, has_fields, lines_in
from studio.reports.items.edit_marks import edited_before
from studio.reports.items.formats import FOR_PEOPLE, ExportFormat, write_rows
from studio.reports.items.rows import LoopRows
from studio.reports.items.scanning import Ranking, rank_of
from studio.reports.items.selection import Selection
from studio.reports.items.sheet_cells import SheetCells
from studio.reports.presenting import PARTLY_FAILED
from studio.runs.models import Run
from studio.runs.paths import WIDTH
from studio.runs.reading import LoopReader, aligned

ENDING = ("status", "error")
EDITED = "edited"
LENGTH_BYTES = 4
# A workbook holds a text anew in each row, and a document's may be as long as all its lines together.
LONGEST_REPEATED, REPEATED_START = 2000, 100
REPEATED_MARK = "… [in full beside this item's first line]"

Lines = list[tuple[int, Any]]
"""Entries of the unnested list, each with its position there."""
ExportRow = tuple[list[tuple[int, Any]], Outputs, list[str | None], Lines]
"""The index and the value of each item on its path, outermost first, then its outputs, its last cells and its lines."""


class OuterItems:
    """The items of one loop around `inner`, which make the first columns of its export."""

    def __init__(self, run: Run, plan: Plan, loop: PlanNode, inner: PlanNode) -> None:
        self.loop, self._stored, self._filter = loop, LoopReader(run.pk, loop.id), HeaderFilter(plan)
        self._width = WIDTH * (1 + len(list(plan.loops_around(loop))))
        self._found = Columns(loop)
        self._latest: tuple[str, Any] = "", None
        self._has_cells = False
        self._list = _list_in_item(loop, [inner, *plan.loops_around(inner)])

    @property
    def columns(self) -> list[Column]:
        return [column for column in self._found if column.node is None] if self._has_cells else []

    @property
    def number_label(self) -> str:
        return f"{self.loop.id} row" if self.loop.parent else "row"

    def around(self, keys: Sequence[str]) -> Iterator[tuple[int, Any]]:
        """For each of those inner paths, which are in order, the outer item's index and its value."""
        outer_keys = [key[: self._width] for key in keys]
        # An outer item may be large, and lie around many groups of rows.
        unread = [key for key in dict.fromkeys(outer_keys) if key != self._latest[0]]
        items = aligned(unread, self._stored.items(unread), None)
        for key in outer_keys:
            if key != self._latest[0]:
                item = self._without_list(self._filter.item(next(items)))
                self._found.widen_for(item, {})
                self._has_cells |= item not in (None, {})
                self._latest = key, item
            yield int(key[-WIDTH:]), self._latest[1]

    def _without_list(self, item: Any) -> Any:
        """The inner rows are that list already, and each of them would repeat all of it."""
        return item if self._list is None else _without(item, self._list.field)


def _list_in_item(loop: PlanNode, nest: list[PlanNode]) -> Column | None:
    """The column of the loop's item that the next loop inwards goes through, if it is one."""
    source = nest[nest.index(loop) - 1].templates.get("items")
    way = source.path if source else None
    if way and loop.is_batch:
        return Column(None, str(way[0])) if len(way) == 1 else None
    if not way or way[0] != element_name(loop) or len(way) > 2:
        return None
    return Column(None, str(way[1]) if way[1:] else None)


class Spool:
    """Rows that wait in a temporary file, to be read back in the selection's order once all have been added."""

    def __init__(self, selection: Selection) -> None:
        self._file, self._end, self._descending = TemporaryFile(), 0, selection.descending  # noqa: SIM115
        by_index = selection.sort == "index"
        self._ranking = None if by_index and not selection.descending else Ranking(by_key_alone=by_index)

    def add(self, ranked: Iterable[tuple[ExportRow, Rank]]) -> None:
        starts = ((self._write(row), rank) for row, rank in ranked)
        if self._ranking:
            self._ranking.add(starts)
        else:
            deque(starts, maxlen=0)

    def _write(self, row: ExportRow) -> int:
        start, data = self._end, marshal.dumps(cast(Any, row))
        self._end += self._file.write(len(data).to_bytes(LENGTH_BYTES) + data)
        return start

    def __iter__(self) -> Iterator[ExportRow]:
        file = self._file
        file.seek(0)
        starts = self._ranking.keys(self._descending) if self._ranking else iter(file.tell, self._end)
        for start in starts:
            file.seek(start)
            yield marshal.loads(file.read(int.from_bytes(file.read(LENGTH_BYTES))))

    def close(self) -> None:
        self._file.close()


def export(
    run: Run, loop: PlanNode, selection: Selection, format: ExportFormat, note: Callable[[str], None] = lambda _: None
) -> Iterator[bytes]:
    """Any row may bring a new column, and the run may be going on. So the rows are read once, into a temporary file."""
    plan = outline_of(run)
    loop = plan.nodes[loop.id]
    unnest = selection.unnest
    found, selected, headers = Columns(loop, unnest), LoopRows(run, selection), HeaderFilter(plan)
    outer = [OuterItems(run, plan, around, loop) for around in plan.loops_around(loop)][::-1]
    edited = edited_before(run, plan, loop)
    # The input's columns are there even if no row is selected.
    _, first = LoopRows(run, Selection(loop.id, selection.parent)).page(0, 1)
    for _, item in selected.stored.items(first):
        found.widen_for(headers.item(item), {})
    for each in outer:
        list(each.around(first))
    with closing(Spool(selection)) as spool:
        for matches in selected.matches():
            read = _read(selected, [key for key, _ in matches], outer, headers, edited)
            ranked = zip(_widening(found, read), [rank for _, rank in matches], strict=True)
            spool.add(_unnested(ranked, unnest, selection, run.notation) if unnest else ranked)
            yield b""
        ending = [*ENDING, EDITED] if edited else list(ENDING)
        levels = [each.columns for each in outer]
        levels, whole = _narrowed([*levels, list(found)], MAX_COLUMNS - len(ending) - len(outer))
        for _, node in whole:
            note(f"{quote(node or 'item')} has too many fields for a column each, so it is one column of JSON.")
        loops = [*(each.loop for each in outer), loop]
        sheets = [SheetCells(run, plan, each) if format == "xlsx" else None for each in loops]
        header = _header(outer, loop, levels, ending)
        items = _cells(spool, levels, whole, sheets)
        own = enumerate(levels[-1], len(header) - len(ending) - len(levels[-1]))
        in_lines = {at: column for at, column in own if isinstance(column, LineColumn)}
        rows = _rows(items, in_lines, _repeated_cells(format, note))
        yield from write_rows(header, rows, format, note, _date_places(plan, loops, levels))


def _read(
    selected: LoopRows, keys: list[str], outer: list[OuterItems], headers: HeaderFilter, edited: Mapping[int, list[str]]
) -> Iterator[ExportRow]:
    """One at a time, since rows may be large."""
    run, stored = selected.run, selected.stored
    partial = {key for key, flags in stored.flags(keys).items() if "partial" in flags}
    begun = ((row[0], (steps.outputs(), *row[1:])) for row, steps in stored.steps(keys, "status", "error"))
    results = aligned(keys, begun, ({}, "queued", ""))
    items, around = aligned(keys, stored.items(keys), None), [each.around(keys) for each in outer]
    for key, (outputs, status, error), item, *above in zip(keys, results, items, *around, strict=True):
        index, is_partial = int(key[-WIDTH:]), key in partial and status == "succeeded"
        ending: list[str | None]
        ending = ["partial", PARTLY_FAILED] if is_partial else [run.shown_status(status), error or None]
        if edited:
            ending.append(", ".join(edited.get(index, ())) or None)
        yield [*above, (index, headers.item(item))], headers.outputs(outputs), ending, []


def _widening(columns: Columns, rows: Iterable[ExportRow]) -> Iterator[ExportRow]:
    for row in rows:
        columns.widen_for(row[0][-1][1], row[1])
        yield row


def _unnested(
    ranked: Iterable[tuple[ExportRow, Rank]], unnest: Column, selection: Selection, notation: Notation
) -> Iterator[tuple[ExportRow, Rank]]:
    """Takes the list out of each row. In an order that goes by a column of the lines, each is a row by itself."""
    sort = selection.sort
    for ((*above, (index, item)), outputs, ending, _), rank in ranked:
        lines = list(enumerate(lines_in(unnest.value(item, outputs))))
        if unnest.node is None:
            item = _without(item, unnest.field)
        else:
            outputs = {**outputs, unnest.node: _without(outputs.get(unnest.node), unnest.field)}
        rest = [*above, (index, item)], outputs, ending
        if isinstance(sort, LineColumn):
            yield from (((*rest, [line]), rank_of(sort.cell(line[1]), notation)) for line in lines)
        else:
            yield (*rest, lines[::-1] if sort == "index" and selection.descending else lines), rank


def _without(value: Any, field: str | None) -> Any:
    """The value without that column's cell."""
    if not has_fields(value):
        return None if field is None else value
    return {key: cell for key, cell in value.items() if key != field}


Group = tuple[int, str | None]
"""The columns of one value: its loop's depth, and its step or None for the item."""


class _WholeLine(LineColumn):
    def cell(self, line: Any) -> Any:
        return line


def _narrowed(levels: list[list[Column]], most: int) -> tuple[list[list[Column]], list[Group]]:
    """No more than a spreadsheet has. Also gives the objects that are, for that, not spread over columns."""
    groups = {
        (depth, node): list(group)
        for depth, columns in enumerate(levels)
        for node, group in groupby(columns, lambda column: column.node)
    }
    whole = []
    spread = [name for name, group in groups.items() if len(group) > 1]
    for name in sorted(spread, key=lambda name: (name[1] is None, -len(groups[name]))):
        if sum(map(len, groups.values())) <= most:
            break
        in_lines = [column for column in groups[name] if isinstance(column, LineColumn)]
        if len(in_lines) > most // 2:
            in_lines = [_WholeLine(in_lines[0].node, in_lines[0].field)]
        groups[name] = [Column(name[1]), *in_lines]
        whole.append(name)
    narrowed: list[list[Column]] = [[] for _ in levels]
    for (depth, _), group in groups.items():
        narrowed[depth] += group
    return narrowed, whole


def _header(outer: list[OuterItems], loop: PlanNode, levels: list[list[Column]], ending: list[str]) -> list[str]:
    """The item's own columns keep their names, whatever else has the same."""
    own = [column.label(loop) for column in levels[-1] if column.node is None]
    ours, taken = [column.label(loop) for column in levels[-1] if column.node is not None], set(own)
    # A bare number would make "text" look like another step, "text_2".
    names = own + [f"{name} (result)" if name in taken else name for name in [*ours, *ending]]
    before: list[str] = []
    for each, columns in zip(outer[::-1], levels[-2::-1], strict=True):
        taken, labels = {*names, *before}, [column.label(each.loop) for column in columns]
        labels = [f"{name} ({each.loop.id})" if name in taken else name for name in labels]
        number = each.number_label
        before = [f"{number} (number)" if number in taken or number in labels else number, *labels, *before]
    distinct = column_names(names + before)
    return distinct[len(names) :] + distinct[: len(names)]


def _cells(
    rows: Iterable[ExportRow], levels: list[list[Column]], whole: list[Group], sheets: list[SheetCells | None]
) -> Iterator[tuple[list[Any], Lines]]:
    """Each item's cells, of which those of its lines have yet to be filled in."""
    readers = [
        [(each.node, _as_it_is if (depth, each.node) in whole else each.part_of) for each in columns]
        for depth, columns in enumerate(levels)
    ]
    typed = [
        [
            (at, each.field)
            for at, each in enumerate(columns)
            if sheet and each.node is None and each.field is not None and each.field in sheet.types
        ]
        for columns, sheet in zip(levels, sheets, strict=True)
    ]
    for on_path, outputs, ending, lines in rows:
        cells: list[Any] = []
        for depth, (index, item) in enumerate(on_path):
            own = [read(item if node is None else outputs.get(node)) for node, read in readers[depth]]
            if sheet := sheets[depth]:
                row = sheet.row_of(index, item)
                for at, column in typed[depth]:
                    own[at] = sheet.restored(own[at], column, row)
            cells += own if depth == len(levels) - 1 else [index + 1, *own]
        yield cells + ending, lines


def _rows(
    items: Iterable[tuple[list[Any], Lines]],
    in_lines: Mapping[int, LineColumn],
    repeat: Callable[[list[Any]], list[Any]],
) -> Iterator[list[Any]]:
    """`repeat` gives an item's cells as they stand beside its further lines."""
    for cells, lines in items:
        if not lines:
            yield cells
            continue
        repeated = repeat(cells) if any(position for position, _ in lines) else cells
        for position, line in lines:
            row = list(repeated if position else cells)
            for at, column in in_lines.items():
                row[at] = column.cell(line)
            yield row


def _repeated_cells(format: ExportFormat, note: Callable[[str], None]) -> Callable[[list[Any]], list[Any]]:
    """A list or an object is turned into text once, and not for each line."""
    told = cache(note)

    def repeated(cell: Any) -> Any:
        if isinstance(cell, list | dict):
            cell = as_text(readable(cell) if format in FOR_PEOPLE else cell)
        if format != "xlsx" or not isinstance(cell, str) or len(cell) <= LONGEST_REPEATED:
            return cell
        told(f"A text of over {LONGEST_REPEATED:,} characters is in full only beside its item's first line.")
        return cell[:REPEATED_START] + REPEATED_MARK

    return list if format == "jsonl" else lambda cells: list(map(repeated, cells))


def _date_places(plan: Plan, loops: list[PlanNode], levels: list[list[Column]]) -> list[int]:
    """Where in a row the Date fields are, also those that have become the items of a later loop."""
    elements, are_dates = Shapes(plan, {}).elements, []
    for loop, columns in zip(loops, levels, strict=True):
        # An outer item's columns follow its number.
        are_dates += [False] * (loop is not loops[-1])
        are_dates += (column.shape(loop, elements[loop]).is_date for column in columns)
    return [at for at, is_date in enumerate(are_dates) if is_date]


def _as_it_is(value: Any) -> Any:
    return value
