"""A digest of a row's cells and results, by which a later run finds it unchanged: see `studio/runs/new_rows.py`.

It leaves out what differs from run to run though the row does not: the headers of replies, a fetched page that is only
material for a later step, what a loop carries from one row to the next, and the date of a sheet's export.
Stored runs depend on it staying as it is.
"""

import uuid
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from graph.datasets import Dataset
from graph.files import as_identified, has_fields
from graph.large_values import is_large, once
from graph.made_rows import MadeRows, made_rows
from graph.plan import Plan, PlanNode
from graph.replies import is_reply
from graph.row_keys import value_digest
from graph.structural import LOOP_RESULTS
from runtime.corrections.rows import Reads, export_dates
from runtime.filling import in_thread
from runtime.records import ItemPath, IterationRecord, LoopSource
from studio.runs.fetched_pages import pages_in
from studio.runs.new_rows import loops_of_rows


@dataclass(frozen=True)
class _Compared:
    """What counts in the rows of one loop."""

    left_out: set[str]
    """Steps."""
    has_cells: bool
    """False where the row's identity is its whole value already."""
    made: MadeRows | None
    """Its `outputs` are the columns that hold earlier loops' steps that are left out."""
    read: Reads | None
    """Only in a loop with a key. Without one, a row with another date has another identity."""

    def cells(self, row: Any, export_dates: frozenset[str]) -> Any:
        row = self.made.original(row) if self.made else row
        row = as_identified(row)
        if not (export_dates and has_fields(row)):
            return row
        return {name: cell for name, cell in row.items() if name not in export_dates}


class Fingerprints:
    def __init__(self, run_id: uuid.UUID, plan: Plan) -> None:
        self._run_id = run_id
        self._export_dates: dict[ItemPath, dict[str, frozenset[str]]] = {}
        """By the outer item of a pass, and its loop."""
        loops = [node for node in plan.nodes.values() if node.body]
        left_out = {node.id for loop in loops for node in (*pages_in(loop), *_carrying(loop))}
        self._loops: dict[str, _Compared] = {}
        for loop in loops_of_rows(plan):
            assert loop.body
            made = made_rows(plan, loop)
            self._loops[loop.id] = _Compared(
                left_out,
                bool(made or loop.key),
                made and replace(made, outputs=made.outputs & left_out),
                Reads.of(plan, loop, loop.body.walk()) if loop.key else None,
            )

    async def begin_pass(self, source: LoopSource) -> None:
        compared = self._loops.get(source.loop)
        if not (compared and compared.read and source.items is not None):
            return
        known = [] if source.parent else _known_dates(self._run_id, source.loop)
        known[:] = known or [await in_thread(export_dates, source.items, compared.read)]
        if known[0]:
            self._export_dates.setdefault(source.parent, {})[source.loop] = known[0]

    def of(self, record: IterationRecord) -> str | None:
        if record.has_ended:
            self._export_dates.pop(record.path, None)
        compared = self._loops.get(record.loop)
        if compared is None or record.status != "succeeded":
            return None
        results = [_outline(step.output) for step in record.steps if step.node not in compared.left_out]
        dates = self._export_dates.get(record.path[:-1], {}).get(record.loop, frozenset())
        return value_digest([_outline(compared.cells(record.element, dates)) if compared.has_cells else None, results])


def _carrying(loop: PlanNode) -> list[PlanNode]:
    """The steps that read or write a variable as the rows before left it, such as a running total or a growing list."""
    assert loop.body
    reads = {node: {read.name for each in node.walk() for read in each.references()} for node in loop.body.nodes}
    carried = set[str]()
    for node, names in reads.items():
        set_before = (earlier.variables for earlier in loop.body.among(node.upstream))
        carried |= (names & loop.variables).difference(LOOP_RESULTS, *set_before, *_set_inside_only(node))
    return [node for node, names in reads.items() if carried & (names | node.variables)]


def _set_inside_only(node: PlanNode) -> list[frozenset[str]]:
    """An inner loop's steps read what others among them have just written."""
    return [node.variables - {name for each in _carrying(node) for name in each.variables}] if node.body else []


@lru_cache(maxsize=1024)
def _known_dates(run_id: uuid.UUID, loop: str) -> list[frozenset[str]]:
    """Holds those of an outermost loop once they are known. It outlives the engine, which each answer starts anew."""
    return []


def _outline(value: Any) -> Any:
    """The value without headers, and with a digest for each large part, which many rows may share."""
    if isinstance(value, Dataset):
        return value.reference or (len(value) if value.blocks else value.digest)
    return once(_digest, value) if is_large(value) else _parts(value)


def _digest(value: Any) -> str:
    return value_digest(_parts(value))


def _parts(value: Any) -> Any:
    if isinstance(value, dict):
        ignored = "headers" if is_reply(value) else None
        return {key: _outline(entry) for key, entry in value.items() if key != ignored}
    return list(map(_outline, value)) if isinstance(value, list) else value
