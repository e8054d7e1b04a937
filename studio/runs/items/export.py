"""A loop's items as a file: the item's own columns, one for each step of the body, and how it ended."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import groupby
from typing import Any, Literal

from graph.plan import PlanNode
from graph.text import column_names
from graph.values import quote
from runtime.tables.cell_types import restored
from runtime.tables.grid import MAX_COLUMNS
from runtime.tables.writing import write_csv, write_json_lines
from studio.runs.items.columns import Column, Columns, Outputs
from studio.runs.items.rows import LoopRows
from studio.runs.items.selection import Selection
from studio.runs.items.spool import Spool
from studio.runs.models import Run
from studio.runs.paths import WIDTH
from studio.runs.recording.splices import Splices
from studio.storage import read_blob

ExportFormat = Literal["xlsx", "csv", "jsonl"]
ENDING = ("status", "error")
ROWS_AT_ONCE = 200

Row = tuple[int, Any, Outputs, str, str | None]
"""An item's index, its value, its outputs, and its ending."""


def export(
    run: Run, loop: PlanNode, selection: Selection, format: ExportFormat, note: Callable[[str], None] = lambda _: None
) -> Iterator[bytes]:
    """Any row may bring a new column, and the run may be going on. So the rows are read once, into a temporary file."""
    found, selected = Columns(loop), LoopRows(run, selection)
    # The input's columns are there even if no row is selected.
    for item, _ in LoopRows(run, Selection(loop.id, selection.parent)).page(0, 1):
        found.widen_for(item, {})
    with closing(Spool()) as spool:
        for row in _read(selected):
            found.widen_for(row[1], row[2])
            spool.add(row)
            yield b""
        columns, whole = _narrowed(list(found))
        for node in whole:
            note(f"{quote(node or 'item')} has too many fields for a column each, so it is one column of JSON.")
        types = _cell_types(run, loop) if format == "xlsx" else {}
        header, rows = _header(loop, columns), _cells(map(spool.read, selected.places()), columns, whole, types)
        if format == "xlsx":
            from runtime.tables.writing_xlsx import write_xlsx

            yield from write_xlsx(header, rows, note)
        else:
            yield from (write_csv if format == "csv" else write_json_lines)(header, rows)


def _read(selected: LoopRows) -> Iterator[Row]:
    run, stored, splices = selected.run, selected.stored, Splices(selected.run.pk)
    for keys in selected.in_item_order(ROWS_AT_ONCE):
        items = dict(stored.items(keys))
        begun = {
            key: ({step["node"]: splices.fill(step)["output"] for step in steps}, status, error)
            for (key, status, error), steps in stored.steps(keys, "status", "error")
        }
        for key in keys:
            outputs, status, error = begun.get(key, ({}, "queued", ""))
            yield int(key[-WIDTH:]), items.get(key), outputs, run.shown_status(status), error or None


def _narrowed(columns: list[Column]) -> tuple[list[Column], list[str | None]]:
    """No more than a spreadsheet has. Also gives the steps whose objects are, for that, not spread over columns."""
    groups = {node: list(group) for node, group in groupby(columns, lambda column: column.node)}
    whole = []
    spread = [node for node, group in groups.items() if len(group) > 1]
    for node in sorted(spread, key=lambda node: (node is None, -len(groups[node]))):
        if sum(map(len, groups.values())) + len(ENDING) <= MAX_COLUMNS:
            break
        groups[node] = [Column(node)]
        whole.append(node)
    return [column for group in groups.values() for column in group], whole


def _header(loop: PlanNode, columns: list[Column]) -> list[str]:
    own = [column.label(loop) for column in columns if column.node is None]
    ours, taken = [column.label(loop) for column in columns if column.node is not None], set(own)
    # A bare number would make "text" look like another step, "text_2".
    return column_names(own + [f"{name} (result)" if name in taken else name for name in [*ours, *ENDING]])


def _cells(
    rows: Iterable[Row], columns: list[Column], whole: list[str | None], types: dict[str, Any]
) -> Iterator[list[Any]]:
    readers = [(column.node, _as_it_is if column.node in whole else column.part_of) for column in columns]
    typed = [(at, types[each.field]) for at, each in enumerate(columns) if each.node is None and each.field in types]
    for index, item, outputs, *ending in rows:
        cells = [read(item if node is None else outputs.get(node)) for node, read in readers]
        for at, its_types in typed:
            cells[at] = restored(cells[at], its_types, index)
        yield cells + ending


def _as_it_is(value: Any) -> Any:
    return value


def _cell_types(run: Run, loop: PlanNode) -> dict[str, Any]:
    """Those of the inputs that the loop names. A list that a step made may have come from any of them."""
    named = run.inputs.keys() & re.findall(r"\w+", str(loop.config.get("items")))
    types: dict[str, Any] = {}
    for name, source in run.sources.items():
        if source["cell_types"] and (name in named or not named):
            types |= json.loads(read_blob(source["cell_types"]))
    return types
