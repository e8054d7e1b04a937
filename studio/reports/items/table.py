"""A loop's items as the run page shows them: a page of short texts by column, and a map of their states."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from graph.files import is_file
from graph.plan import Plan, PlanNode
from graph.text import shortened
from graph.values import as_text
from runtime.records import IterationRecord
from studio.reports.items.cell_text import readable
from studio.reports.items.columns import Column, Columns, HeaderFilter, LineColumn, ListColumns, lines_in, outputs_of
from studio.reports.items.correction_marks import is_correctable, marks_of
from studio.reports.items.edit_marks import edit_marks
from studio.reports.items.endings import EarlierLoops, with_errors
from studio.reports.items.intermediate import intermediate_in, is_among
from studio.reports.items.mail_outcomes import MailOutcomes
from studio.reports.items.scanning import item_and_line
from studio.reports.items.selection import Selection
from studio.reports.presenting import show_ending
from studio.runs.models import Run
from studio.runs.outline import outline_of
from studio.runs.paths import path_of
from studio.runs.reading import LoopReader
from studio.runs.searching import folded
from studio.runs.status_chunks import ABSENT, APART, BY_URGENCY, STATUS_CODES, STATUSES, Chunk

LONGEST_CELL = 300
BEFORE_MATCH = 30
# An object whose keys are data, such as ids, would otherwise add columns without end.
MOST_FIELDS = 200


class ShownCell(NamedTuple):
    text: str
    is_file: bool = False
    """The text is the name of a file, or those of several."""


ShownCells = dict[str, ShownCell]
"""One row's, by the column's key."""


def show_table(
    run: Run, loop: PlanNode, keys: list[str], selection: Selection, named: str, also: Collection[str]
) -> dict[str, Any]:
    """Each value is cut down to its cells as soon as it is read, so that a page of long values takes little memory."""
    plan, stored = outline_of(run), LoopReader(run.pk, loop.id)
    loop = plan.nodes[loop.id]
    cells, headers = Cells(plan, loop, selection, named, also), HeaderFilter(plan)
    places = [item_and_line(key) for key in keys]
    rows: dict[str, dict[int, ShownCells]] = defaultdict(dict)
    for key, line in places:
        rows[key][line] = {}
    earlier, errors = EarlierLoops(run, plan, loop), dict[str, list[str]]()
    for key, item in stored.items(list(rows)):
        errors[key] = earlier.errors(path_of(key)[-1], item)
        cells.add(rows[key], None, headers.item(item))
    marks = edit_marks(run, plan, loop, [path_of(key)[-1] for key in rows])
    corrected, outcomes = marks_of(run), MailOutcomes(plan)
    endings: dict[str, dict[str, Any]] = {}
    for key, record in zip(sorted(rows), stored.records(list(rows), with_settings=False), strict=True):
        for node, output in headers.outputs(outputs_of(record)).items():
            cells.add(rows[key], node, output)
        endings[key] = _show_row(run, record, errors.get(key, [])) | {"edited": marks.get(record.path[-1])}
        endings[key]["mail"] = outcomes.of(record)
        endings[key] |= corrected.shown(loop.id, key, LONGEST_CELL)
    columns = [column for own in cells.shown.values() for column in own]
    names = {column.key for column in columns}
    intermediate = intermediate_in(run, plan, loop)
    return {
        "columns": [
            _show_column(column, loop)
            | {"intermediate": is_among(column, intermediate), "field": column.field}
            | {"correctable": type(column) is Column and is_correctable(run, plan.nodes.get(column.node or ""))}
            for column in columns
        ],
        "columns_left_out": sum(1 for node in cells.shown for _ in cells.wanted(node)) - len(columns),
        "lists": [_show_column(column, loop) for column in islice(cells.lists, MOST_FIELDS)],
        "unnested": selection.unnest and selection.unnest.key,
        "results": [endings[key] | _show_cells(rows[key][line], names) for key, line in places],
    }


def _show_column(column: Column, loop: PlanNode) -> dict[str, Any]:
    return {"key": column.key, "name": column.label(loop), "node": column.node}


def _show_cells(cells: ShownCells, names: set[str]) -> dict[str, Any]:
    kept = {name: cell for name, cell in cells.items() if name in names}
    return {
        "cells": {name: cell.text for name, cell in kept.items()},
        "files": [name for name, cell in kept.items() if cell.is_file],
    }


class Cells:
    """`named` keeps only the columns whose name holds that text, which reaches those that are left out otherwise.

    Those whose key is in `also` are not left out for their number.
    """

    def __init__(self, plan: Plan, loop: PlanNode, selection: Selection, named: str, also: Collection[str]) -> None:
        assert loop.body
        self._also = also
        self._loop, self._search, self._unnest, self._named = loop, selection.search, selection.unnest, folded(named)
        self._seen, self.lists = Columns(plan, loop, selection.unnest), ListColumns(plan, loop)
        self._inner_loops = {node.id for node in loop.body.nodes if node.body}
        self.shown = {node: self._fitting(node) for node in self._seen.nodes}

    def wanted(self, node: str | None) -> Iterator[Column]:
        return (column for column in self._seen.of(node) if self._named in folded(column.label(self._loop)))

    def _fitting(self, node: str | None) -> list[Column]:
        wanted = self.wanted(node)
        first = list(islice(wanted, MOST_FIELDS))
        return [*first, *islice((each for each in wanted if each.key in self._also), MOST_FIELDS if self._also else 0)]

    def add(self, rows: dict[int, ShownCells], node: str | None, value: Any) -> None:
        """Puts that step's output, or with None the item, into the item's rows on this page, which go by line."""
        self.lists.note(node, value)
        lines: dict[int, Any] = {}
        if self._unnest and self._unnest.node == node:
            # The list may have changed since its lines were counted.
            all_lines = lines_in(self._unnest.part_of(value))
            lines = {at: all_lines[at] for at in rows if at < len(all_lines)}
        if any([self._seen.widen(node, value), *map(self._seen.widen_for_line, lines.values())]):
            self.shown[node] = self._fitting(node)
        for column in self.shown.get(node, ()):
            if isinstance(column, LineColumn):
                for at, line in lines.items():
                    if (part := column.cell(line)) is not None:
                        rows[at][column.key] = self._cell(part)
            elif (part := column.part_of(value)) is not None:
                cell = ShownCell(str(len(part))) if node in self._inner_loops else self._cell(part)
                for row in rows.values():
                    row[column.key] = cell

    def _cell(self, value: Any) -> ShownCell:
        start = value[:LONGEST_CELL] if isinstance(value, list) else value
        files = start if isinstance(start, list) else [start]
        are_files = bool(files) and all(map(is_file, files))
        if self._search and not are_files:
            return ShownCell(_near_match(as_text(readable(value)), self._search))
        return ShownCell(shortened(as_text(readable(start)), LONGEST_CELL), are_files)


def _near_match(text: str, search: str) -> str:
    """The start of the text, unless the first match lies beyond it."""
    match = re.search(re.escape(search), text, re.IGNORECASE) if len(text) > LONGEST_CELL else None
    if match and match.end() >= LONGEST_CELL:
        text = "…" + text[max(0, match.start() - BEFORE_MATCH) :]
    return shortened(text, LONGEST_CELL)


def _show_row(run: Run, record: IterationRecord, earlier_errors: list[str]) -> dict[str, Any]:
    ending = with_errors(show_ending(run, record), earlier_errors)
    return {
        "iteration": record.path,
        **ending,
        "error": ending["error"] and shortened(ending["error"], LONGEST_CELL),
        "duration": record.duration,
        "stops": [
            {"node": step.node, "status": step.status, "cause": step.cause}
            for step in record.steps
            if step.status != "succeeded"
        ],
        "fallbacks": [
            {"node": step.node, "error": shortened(step.error or "", LONGEST_CELL)}
            for step in record.steps
            if step.fell_back
        ],
    }


def show_map(chunks: Iterable[Chunk], most_squares: int | None) -> dict[str, Any]:
    """In the chunks, the items that are set apart are those that are only partly done."""
    marked, done = "".join([chunk.codes for chunk in chunks]).replace(ABSENT, ""), STATUS_CODES["succeeded"]
    codes = marked.replace(APART, done)
    counts = {"total": len(codes)} | {status: codes.count(code) for status, code in STATUS_CODES.items()}
    size = max(1, -(-len(codes) // most_squares)) if most_squares else 1
    starts = range(0, len(codes), size)
    partial = {"partly_done": [marked.count(APART, start, start + size) for start in starts]} if APART in marked else {}
    if size == 1:
        return {"cells": codes, "size": 1, "positions": None, "tallies": None, "counts": counts, **partial}
    present = [code for code in BY_URGENCY if code in codes]
    by_urgency = "".join(present).replace(done, APART * bool(partial) + done)
    positions = [_most_urgent(marked, by_urgency, start, start + size) for start in starts]
    return {
        "cells": "".join([codes[position] for position in positions]),
        "size": size,
        "positions": positions,
        "tallies": {STATUSES[each]: [codes.count(each, start, start + size) for start in starts] for each in present},
        "counts": counts,
        **partial,
    }


def _most_urgent(codes: str, by_urgency: str, start: int, stop: int) -> int:
    for code in by_urgency:
        if (position := codes.find(code, start, stop)) >= 0:
            break
    return position
