"""A loop's items as a file: the outer items' columns, the item's own, one for each body step, and how it ended."""

import marshal
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from functools import cache, partial
from tempfile import TemporaryFile
from typing import Any, Literal, cast

from graph.cells import Notation
from graph.cells.comparing import Rank
from graph.column_choices import OUTER, ColumnChoices
from graph.plan import PlanNode
from graph.values import as_text
from runtime.tables.grid import MAX_COLUMNS
from studio.reports.items.cell_text import readable
from studio.reports.items.columns import Column, Columns, HeaderFilter, LineColumn, lines_in
from studio.reports.items.correction_marks import Marks, marks_of
from studio.reports.items.edit_marks import edited_before
from studio.reports.items.endings import EarlierLoops
from studio.reports.items.export_rows import ExportRow, Lines, OuterItems, Redaction, read_rows, without_cell
from studio.reports.items.formats import FOR_PEOPLE, ExportFormat, write_rows
from studio.reports.items.heading import CORRECTED, EDITED, ENDING, Heading, Part
from studio.reports.items.layout import Layout
from studio.reports.items.rows import LoopRows
from studio.reports.items.scanning import Ranking, rank_of
from studio.reports.items.selection import Selection
from studio.reports.items.sheet_cells import SheetCells
from studio.runs.models import Run
from studio.runs.outline import outline_of

WhichColumns = Literal["chosen", "all"]
LENGTH_BYTES = 4
# A workbook holds a text anew in each row, and a document's may be as long as all its lines together.
LONGEST_REPEATED, REPEATED_START = 2000, 100
REPEATED_MARK = "… [in full beside this item's first line]"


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
    run: Run,
    loop: PlanNode,
    selection: Selection,
    format: ExportFormat,
    note: Callable[[str], None] = lambda _: None,
    *,
    which: WhichColumns | None = None,
    choices: ColumnChoices | None = None,
    redaction: Redaction | None = None,
) -> Iterator[bytes]:
    """Any row may bring a new column, and the run may be going on. So the rows are read once, into a temporary file.

    `choices` take the place of the flow's.
    """
    plan = outline_of(run)
    loop = plan.nodes[loop.id]
    unnest = selection.unnest
    found, selected, headers = Columns(plan, loop, unnest), LoopRows(run, selection), HeaderFilter(plan)
    outer = [OuterItems(run, plan, around, loop) for around in plan.loops_around(loop)][::-1]
    is_whole = has_all_columns(format, which, choices)
    layout = Layout() if is_whole else Layout.of(run, plan, loop, choices)
    edited, earlier = edited_before(run, plan, loop), EarlierLoops(run, plan, loop)
    marks = marks_of(run)
    by_hand = [EDITED] * bool(edited) + [CORRECTED] * marks.has_corrected_cells(loop.id)
    # The input's columns are there even if no row is selected.
    _, first = LoopRows(run, Selection(loop.id, selection.parent)).page(0, 1)
    for _, item in selected.stored.items(first):
        found.widen_for(headers.item(redaction.item(item) if redaction else item), {})
    for each in outer:
        list(each.around(first))
    with closing(Spool(selection)) as spool:
        statuses: set[str | None] = set()
        for matches in selected.matches():
            keys = [key for key, _ in matches]
            read: Iterator[ExportRow] = map(earlier.marked, read_rows(selected, keys, outer, headers, edited))
            read = map(partial(_with_corrections, marks, loop.id), keys, read)
            read = map(redaction, read) if redaction else read
            ranked = zip(_noting(read, found, statuses), [rank for _, rank in matches], strict=True)
            spool.add(_unnested(ranked, unnest, selection, run.notation) if unnest else ranked)
            yield b""
        parts = [
            Part(each.loop, each.columns, Layout() if is_whole else Layout.of(run, plan, each.loop))
            for each in (outer if layout.shows(OUTER) else ())
        ]
        parts.append(Part(loop, list(found), layout))
        heading = Heading(parts, all_done=statuses <= {"succeeded"}, by_hand=by_hand, most=MAX_COLUMNS)
        for sentence in heading.notes():
            note(sentence)
        sheets = [SheetCells(run, plan, part.loop) if format == "xlsx" else None for part in parts]
        rows = _rows(_cells(spool, heading, sheets), heading.in_lines(), _repeated_cells(format, note))
        yield from write_rows(heading.names(), rows, format, note, heading.date_places(plan))


def has_all_columns(format: ExportFormat, which: WhichColumns | None, choices: ColumnChoices | None) -> bool:
    return which == "all" or (format == "jsonl" and not which and not choices)


def _with_corrections(marks: Marks, loop: str, key: str, row: ExportRow) -> ExportRow:
    on_path, outputs, (status, error, edited), lines = row
    if status in ("succeeded", "partial") and (ending := marks.ending(loop, key)):
        status, error = ending[0], "\n".join(filter(None, (ending[1], error)))
    return on_path, outputs, [status, error, edited, ", ".join(marks.corrected_cells(loop, key)) or None], lines


def _noting(rows: Iterable[ExportRow], columns: Columns, statuses: set[str | None]) -> Iterator[ExportRow]:
    for row in rows:
        columns.widen_for(row[0][-1][1], row[1])
        statuses.add(row[2][0])
        yield row


def _unnested(
    ranked: Iterable[tuple[ExportRow, Rank]], unnest: Column, selection: Selection, notation: Notation
) -> Iterator[tuple[ExportRow, Rank]]:
    """Takes the list out of each row. In an order that goes by a column of the lines, each is a row by itself."""
    sort = selection.sort
    for ((*above, (index, item)), outputs, ending, _), rank in ranked:
        lines = list(enumerate(lines_in(unnest.value(item, outputs))))
        if unnest.node is None:
            item = without_cell(item, unnest.field)
        else:
            outputs = {**outputs, unnest.node: without_cell(outputs.get(unnest.node), unnest.field)}
        rest = [*above, (index, item)], outputs, ending
        if isinstance(sort, LineColumn):
            yield from (((*rest, [line]), rank_of(sort.cell(line[1]), notation)) for line in lines)
        else:
            yield (*rest, lines[::-1] if sort == "index" and selection.descending else lines), rank


def _cells(
    rows: Iterable[ExportRow], heading: Heading, sheets: list[SheetCells | None]
) -> Iterator[tuple[list[Any], Lines]]:
    """Each item's cells, of which those of its lines have yet to be filled in."""
    readers = [[(each.node, each.part_of) for each in part.columns] for part in heading.parts]
    typed = [
        [
            (at, each.field)
            for at, each in enumerate(part.columns)
            if sheet and each.node is None and each.field is not None and each.field in sheet.types
        ]
        for part, sheet in zip(heading.parts, sheets, strict=True)
    ]
    last = [ENDING.index(key) for key in heading.ending]
    for on_path, outputs, ending, lines in rows:
        cells: list[Any] = []
        for depth, (index, item) in enumerate(on_path[-len(readers) :]):
            own = [read(item if node is None else outputs.get(node)) for node, read in readers[depth]]
            if sheet := sheets[depth]:
                row = sheet.row_of(index, item)
                for at, column in typed[depth]:
                    own[at] = sheet.restored(own[at], column, row)
            cells += own if depth == len(readers) - 1 else [index + 1, *own]
        yield cells + [ending[at] for at in last], lines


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
