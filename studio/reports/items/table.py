"""A loop's items as the run page shows them: a page of short texts by column, and a map of their states."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from graph.plan import PlanNode
from graph.text import shortened
from graph.values import as_text
from runtime.records import IterationRecord
from studio.execution.starting.run_requests import outline_of
from studio.reports.items.columns import Column, Columns, HeaderFilter, outputs_of
from studio.reports.items.edit_marks import edit_marks
from studio.reports.presenting import show_ending
from studio.runs.models import Run
from studio.runs.paths import path_of
from studio.runs.reading import LoopReader
from studio.runs.searching import folded
from studio.runs.status_chunks import ABSENT, BY_URGENCY, REUSED, STATUS_CODES, STATUSES, Chunk

LONGEST_CELL = 300
BEFORE_MATCH = 30
# An object whose keys are data, such as ids, would otherwise add columns without end.
MOST_FIELDS = 200


def show_table(run: Run, loop: PlanNode, keys: list[str], search: str, named: str) -> dict[str, Any]:
    """Each value is cut down to its cells as soon as it is read, so that a page of long values takes little memory."""
    plan, stored = outline_of(run), LoopReader(run.pk, loop.id)
    cells, headers = Cells(loop, search, named), HeaderFilter(plan)
    texts = {key: cells.of(None, headers.item(item)) for key, item in stored.items(keys)}
    marks = edit_marks(run, plan, loop, [path_of(key)[-1] for key in keys])
    rows: dict[str, dict[str, Any]] = {}
    for key, record in zip(sorted(keys), stored.records(keys, with_settings=False), strict=True):
        own = texts.get(key, {})
        for node, output in headers.outputs(outputs_of(record)).items():
            own |= cells.of(node, output)
        rows[key] = _show_row(run, record) | {"cells": own, "edited": marks.get(record.path[-1])}
    columns = [column for own in cells.shown.values() for column in own]
    names = {column.key for column in columns}
    for row in rows.values():
        row["cells"] = {name: text for name, text in row["cells"].items() if name in names}
    return {
        "columns": [{"key": each.key, "name": each.label(loop), "node": each.node} for each in columns],
        "columns_left_out": sum(1 for node in cells.shown for _ in cells.wanted(node)) - len(columns),
        "results": [rows[key] for key in keys],
    }


class Cells:
    """`named` keeps only the columns whose name holds that text, which reaches those that are left out otherwise."""

    def __init__(self, loop: PlanNode, search: str, named: str) -> None:
        assert loop.body
        self._loop, self._search, self._named, self._seen = loop, search, folded(named), Columns(loop)
        self._inner_loops = {node.id for node in loop.body.nodes if node.body}
        self.shown = {node: list(islice(self.wanted(node), MOST_FIELDS)) for node in self._seen.nodes}

    def wanted(self, node: str | None) -> Iterator[Column]:
        return (column for column in self._seen.of(node) if self._named in folded(column.label(self._loop)))

    def of(self, node: str | None, value: Any) -> dict[str, str]:
        """The texts of that step's output, or with None of an item, by column."""
        if self._seen.widen(node, value):
            self.shown[node] = list(islice(self.wanted(node), MOST_FIELDS))
        parts = ((column, column.part_of(value)) for column in self.shown.get(node, ()))
        return {column.key: self._text(node, part) for column, part in parts if part is not None}

    def _text(self, node: str | None, value: Any) -> str:
        if node in self._inner_loops:
            return str(len(value))
        if self._search:
            return _near_match(as_text(value), self._search)
        return shortened(as_text(value[:LONGEST_CELL] if isinstance(value, list) else value), LONGEST_CELL)


def _near_match(text: str, search: str) -> str:
    """The start of the text, unless the first match lies beyond it."""
    match = re.search(re.escape(search), text, re.IGNORECASE) if len(text) > LONGEST_CELL else None
    if match and match.end() >= LONGEST_CELL:
        text = "…" + text[max(0, match.start() - BEFORE_MATCH) :]
    return shortened(text, LONGEST_CELL)


def _show_row(run: Run, record: IterationRecord) -> dict[str, Any]:
    ending = show_ending(run, record)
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
    }


def show_map(chunks: Iterable[Chunk], most_squares: int | None) -> dict[str, Any]:
    codes = "".join([chunk.codes for chunk in chunks]).replace(ABSENT, "")
    reused, codes = codes.count(REUSED), codes.replace(REUSED, STATUS_CODES["succeeded"])
    counts = {"total": len(codes)} | {status: codes.count(code) for status, code in STATUS_CODES.items()}
    size = max(1, -(-len(codes) // most_squares)) if most_squares else 1
    if size == 1:
        return {"cells": codes, "size": 1, "positions": None, "tallies": None, "counts": counts, "reused": reused}
    starts = range(0, len(codes), size)
    present = [code for code in BY_URGENCY if code in codes]
    positions = [_most_urgent(codes, present, start, start + size) for start in starts]
    return {
        "cells": "".join([codes[position] for position in positions]),
        "size": size,
        "positions": positions,
        "tallies": {STATUSES[each]: [codes.count(each, start, start + size) for start in starts] for each in present},
        "counts": counts,
        "reused": reused,
    }


def _most_urgent(codes: str, by_urgency: list[str], start: int, stop: int) -> int:
    for code in by_urgency:
        if (position := codes.find(code, start, stop)) >= 0:
            break
    return position
