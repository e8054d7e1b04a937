"""A page of items as the run page's table shows it: short texts by column, however large the values are."""

from itertools import groupby, islice
from typing import Any

from graph.plan import PlanNode
from graph.text import shortened
from graph.values import as_text
from runtime.records import IterationRecord
from studio.runs.items.columns import Column, Columns, outputs_of
from studio.runs.items.stored_items import ItemRow
from studio.runs.models import Run

LONGEST_CELL = 300
# An object whose keys are data, such as ids, would otherwise add columns without end.
MOST_FIELDS = 60


def show_table(run: Run, loop: PlanNode, rows: list[ItemRow]) -> dict[str, Any]:
    seen = Columns(loop)
    for item, record in rows:
        seen.widen_for(item, outputs_of(record))
    columns = [column for _, own in groupby(seen, lambda each: each.node) for column in islice(own, MOST_FIELDS)]
    assert loop.body
    inner_loops = {node.id for node in loop.body.nodes if node.body}
    return {
        "columns": [{"key": each.key, "name": each.label(loop), "node": each.node} for each in columns],
        "results": [_show_row(run, columns, inner_loops, *row) for row in rows],
    }


def _show_row(
    run: Run, columns: list[Column], inner_loops: set[str], item: Any, record: IterationRecord
) -> dict[str, Any]:
    outputs, cells = outputs_of(record), {}
    for column in columns:
        if (value := column.value(item, outputs)) is not None:
            start = value[:LONGEST_CELL] if isinstance(value, list) else value
            cells[column.key] = shortened(as_text(len(value) if column.node in inner_loops else start), LONGEST_CELL)
    return {
        "iteration": record.path,
        "status": run.shown_status(record.status),
        "duration": record.duration,
        "cells": cells,
        "stops": [
            {"node": step.node, "status": step.status, "cause": step.cause}
            for step in record.steps
            if step.status != "succeeded"
        ],
    }
