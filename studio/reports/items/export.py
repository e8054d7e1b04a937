"""A loop's items as a file: the outer items' columns, the item's own, one for each body step, and how it ended."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from itertools import groupby
from typing import Any, Literal

from graph.plan import PlanNode
from graph.text import column_names
from graph.values import quote
from runtime.tables.grid import MAX_COLUMNS
from runtime.tables.writing import write_csv, write_json_lines, write_plain_csv
from studio.execution.starting.run_requests import outline_of
from studio.reports.items.columns import Column, Columns, HeaderFilter, Outputs
from studio.reports.items.edit_marks import edited_before
from studio.reports.items.outer_items import OuterItems
from studio.reports.items.rows import LoopRows
from studio.reports.items.selection import Selection
from studio.reports.items.sheet_cells import SheetCells
from studio.reports.items.spool import Spool
from studio.reports.presenting import PARTLY_FAILED
from studio.runs.deltas import DeltaReader
from studio.runs.models import Run
from studio.runs.paths import WIDTH, path_key

ExportFormat = Literal["xlsx", "csv", "plain-csv", "jsonl"]
TEXT_WRITERS = {"csv": write_csv, "plain-csv": write_plain_csv, "jsonl": write_json_lines}
ENDING = ("status", "error")
EDITED = "edited"
ROWS_AT_ONCE = 200

ExportRow = tuple[list[tuple[int, Any]], Outputs, list[str | None]]
"""The index and the value of each item on its path, outermost first, then its outputs and its last cells."""


def export(
    run: Run, loop: PlanNode, selection: Selection, format: ExportFormat, note: Callable[[str], None] = lambda _: None
) -> Iterator[bytes]:
    """Any row may bring a new column, and the run may be going on. So the rows are read once, into a temporary file."""
    plan = outline_of(run)
    loop = plan.nodes[loop.id]
    found, selected, headers = Columns(loop), LoopRows(run, selection), HeaderFilter(plan)
    outer = [OuterItems(run, plan, around, loop) for around in plan.loops_around(loop)][::-1]
    edited = edited_before(run, plan, loop)
    # The input's columns are there even if no row is selected.
    for item, record in LoopRows(run, Selection(loop.id, selection.parent)).page(0, 1):
        found.widen_for(headers.item(item), {})
        for each in outer:
            each.around([path_key(record.path)])
    with closing(Spool()) as spool:
        for row in _read(selected, outer, headers, edited):
            found.widen_for(row[0][-1][1], row[1])
            spool.add(row)
            yield b""
        ending = [*ENDING, EDITED] if edited else list(ENDING)
        levels = [each.columns for each in outer]
        levels, whole = _narrowed([*levels, list(found)], MAX_COLUMNS - len(ending) - len(outer))
        for _, node in whole:
            note(f"{quote(node or 'item')} has too many fields for a column each, so it is one column of JSON.")
        loops = [*(each.loop for each in outer), loop]
        sheets = [SheetCells(run, plan, each) if format == "xlsx" else None for each in loops]
        header = _header(outer, loop, levels, ending)
        rows = _cells(map(spool.read, selected.places()), levels, whole, sheets)
        if format == "xlsx":
            from runtime.tables.writing_xlsx import write_xlsx

            yield from write_xlsx(header, rows, note)
        else:
            yield from TEXT_WRITERS[format](header, rows)


def _read(
    selected: LoopRows, outer: list[OuterItems], headers: HeaderFilter, edited: Mapping[int, list[str]]
) -> Iterator[ExportRow]:
    run, stored, deltas = selected.run, selected.stored, DeltaReader(selected.run.pk)
    for keys in selected.in_item_order(ROWS_AT_ONCE):
        items, around = dict(stored.items(keys)), [each.around(keys) for each in outer]
        begun = {
            key: ({step["node"]: deltas.fill(step)["output"] for step in steps}, status, error)
            for (key, status, error), steps in stored.steps(keys, "status", "error")
        }
        partial = stored.partial(keys)
        for place, key in enumerate(keys):
            index, (outputs, status, error) = int(key[-WIDTH:]), begun.get(key, ({}, "queued", ""))
            ending: list[str | None]
            ending = ["partial", PARTLY_FAILED] if key in partial else [run.shown_status(status), error or None]
            if edited:
                ending.append(", ".join(edited.get(index, ())) or None)
            on_path = [*(each[place] for each in around), (index, headers.item(items.get(key)))]
            yield on_path, headers.outputs(outputs), ending


Group = tuple[int, str | None]
"""The columns of one value: its loop's depth, and its step or None for the item."""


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
        groups[name] = [Column(name[1])]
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
) -> Iterator[list[Any]]:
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
    for on_path, outputs, ending in rows:
        cells: list[Any] = []
        for depth, (index, item) in enumerate(on_path):
            own = [read(item if node is None else outputs.get(node)) for node, read in readers[depth]]
            if sheet := sheets[depth]:
                row = sheet.row_of(index, item)
                for at, column in typed[depth]:
                    own[at] = sheet.restored(own[at], column, row)
            cells += own if depth == len(levels) - 1 else [index + 1, *own]
        yield cells + ending


def _as_it_is(value: Any) -> Any:
    return value
