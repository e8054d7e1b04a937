"""A loop's items as the run page shows them: a page of short texts by column, and a map of their states."""

import re
from itertools import groupby, islice
from typing import Any

from graph.plan import PlanNode
from graph.text import shortened
from graph.values import as_text
from runtime.records import IterationRecord
from studio.execution.starting.run_requests import outline_of
from studio.reports.items.columns import Column, Columns, HeaderFilter, Outputs, outputs_of
from studio.reports.items.edit_marks import edit_marks
from studio.reports.items.rows import ItemRow
from studio.reports.presenting import show_ending
from studio.runs.models import Run
from studio.runs.searching import folded
from studio.runs.status_chunks import ABSENT, BY_URGENCY, STATUS_CODES, STATUSES, Chunk

LONGEST_CELL = 300
BEFORE_MATCH = 30
# An object whose keys are data, such as ids, would otherwise add columns without end.
MOST_FIELDS = 200


def show_table(run: Run, loop: PlanNode, rows: list[ItemRow], search: str, named: str) -> dict[str, Any]:
    """`named` keeps only the columns whose name holds that text, which reaches those that are left out otherwise."""
    plan = outline_of(run)
    seen, headers = Columns(loop), HeaderFilter(plan)
    values = [(headers.item(item), headers.outputs(outputs_of(record))) for item, record in rows]
    for item, outputs in values:
        seen.widen_for(item, outputs)
    wanted = [column for column in seen if folded(named) in folded(column.label(loop))]
    columns = [column for _, own in groupby(wanted, lambda each: each.node) for column in islice(own, MOST_FIELDS)]
    assert loop.body
    inner_loops = {node.id for node in loop.body.nodes if node.body}
    marks = edit_marks(run, plan, loop, [record.path[-1] for _, record in rows])
    return {
        "columns": [{"key": each.key, "name": each.label(loop), "node": each.node} for each in columns],
        "columns_left_out": len(wanted) - len(columns),
        "results": [
            _show_row(run, record)
            | {"cells": _cells(columns, inner_loops, search, *own), "edited": marks.get(record.path[-1])}
            for own, (_, record) in zip(values, rows, strict=True)
        ],
    }


def _cells(columns: list[Column], inner_loops: set[str], search: str, item: Any, outputs: Outputs) -> dict[str, str]:
    cells = {}
    for column in columns:
        if (value := column.value(item, outputs)) is None:
            continue
        if column.node in inner_loops:
            cells[column.key] = str(len(value))
        elif search:
            cells[column.key] = _near_match(as_text(value), search)
        else:
            start = value[:LONGEST_CELL] if isinstance(value, list) else value
            cells[column.key] = shortened(as_text(start), LONGEST_CELL)
    return cells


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


def show_map(chunks: list[Chunk], most_squares: int | None) -> dict[str, Any]:
    codes = "".join([chunk.codes for chunk in chunks]).replace(ABSENT, "")
    counts = {"total": len(codes)} | {status: codes.count(code) for status, code in STATUS_CODES.items()}
    size = max(1, -(-len(codes) // most_squares)) if most_squares else 1
    if size == 1:
        return {"cells": codes, "size": 1, "positions": None, "tallies": None, "counts": counts}
    starts = range(0, len(codes), size)
    present = [code for code in BY_URGENCY if counts[STATUSES[code]]]
    positions = [_most_urgent(codes, present, start, start + size) for start in starts]
    return {
        "cells": "".join([codes[position] for position in positions]),
        "size": size,
        "positions": positions,
        "tallies": {STATUSES[each]: [codes.count(each, start, start + size) for start in starts] for each in present},
        "counts": counts,
    }


def _most_urgent(codes: str, by_urgency: list[str], start: int, stop: int) -> int:
    for code in by_urgency:
        if (position := codes.find(code, start, stop)) >= 0:
            break
    return position
