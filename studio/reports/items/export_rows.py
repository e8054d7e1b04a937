"""Reads a loop's items for a download: each with the items around it, its outputs, and how it ended."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from graph.files import has_fields
from graph.plan import Plan, PlanNode
from graph.wiring import element_name
from studio.reports.items.columns import Column, Columns, HeaderFilter, Outputs
from studio.reports.items.rows import LoopRows
from studio.reports.presenting import PARTLY_FAILED, why_partial, why_partly_done
from studio.runs.counts import FELL_BACK
from studio.runs.models import Run
from studio.runs.packing import LACKS
from studio.runs.paths import WIDTH
from studio.runs.reading import LoopReader, StoredSteps, aligned

Lines = list[tuple[int, Any]]
"""Entries of the unnested list, each with its position there."""
ExportRow = tuple[list[tuple[int, Any]], Outputs, list[str | None], Lines]
"""The index and the value of each item on its path, outermost first, then its outputs, its last cells and its lines."""


@dataclass(frozen=True)
class Redaction:
    """What a download gives someone who may not see the flow, in place of each value."""

    item: Callable[[Any], Any]
    """Or a list's entry."""
    outputs: Mapping[str, Callable[[Any], Any]]
    error: Callable[[str | None, str | None], str | None]
    """Takes the row's status and its error."""

    def __call__(self, row: ExportRow) -> ExportRow:
        on_path, outputs, (status, error, *by_hand), lines = row
        items = [(index, self.item(item)) for index, item in on_path]
        outputs = {node: self.outputs[node](output) for node, output in outputs.items()}
        return items, outputs, [status, self.error(status, error), *by_hand], lines


class OuterItems:
    """The items of one loop around `inner`, which make the first columns of its export."""

    def __init__(self, run: Run, plan: Plan, loop: PlanNode, inner: PlanNode) -> None:
        self.loop, self._stored, self._filter = loop, LoopReader(run.pk, loop.id), HeaderFilter(plan)
        self._width = WIDTH * (1 + len(list(plan.loops_around(loop))))
        self._found = Columns(plan, loop)
        self._latest: tuple[str, Any] = "", None
        self._has_cells = False
        self._list = _list_in_item(loop, [inner, *plan.loops_around(inner)])

    @property
    def columns(self) -> list[Column]:
        return [column for column in self._found if column.node is None] if self._has_cells else []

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
        return item if self._list is None else without_cell(item, self._list.field)


def _list_in_item(loop: PlanNode, nest: list[PlanNode]) -> Column | None:
    """The column of the loop's item that the next loop inwards goes through, if it is one."""
    source = nest[nest.index(loop) - 1].templates.get("items")
    way = source.path if source else None
    if way and loop.is_batch:
        return Column(None, str(way[0])) if len(way) == 1 else None
    if not way or way[0] != element_name(loop) or len(way) > 2:
        return None
    return Column(None, str(way[1]) if way[1:] else None)


def read_rows(
    selected: LoopRows, keys: list[str], outer: list[OuterItems], headers: HeaderFilter, edited: Mapping[int, list[str]]
) -> Iterator[ExportRow]:
    """One at a time, since rows may be large."""
    run, stored = selected.run, selected.stored
    partial = {key for key, flags in stored.flags(keys).items() if "partial" in flags}
    begun = (
        (row[0], (steps.outputs(), _shortfalls(steps), *row[1:]))
        for row, steps in stored.steps(keys, "status", "error")
    )
    results = aligned(keys, begun, ({}, "", "queued", ""))
    items, around = aligned(keys, stored.items(keys), None), [each.around(keys) for each in outer]
    for key, (outputs, shortfalls, status, error), item, *above in zip(keys, results, items, *around, strict=True):
        index, is_partial = int(key[-WIDTH:]), key in partial and status == "succeeded"
        ending: list[str | None]
        if is_partial:
            ending = ["partial", shortfalls or PARTLY_FAILED]
        else:
            ending = [run.shown_status(status), "\n".join(filter(None, (error, shortfalls))) or None]
        ending.append(", ".join(edited[index]) or None if index in edited else None)
        yield [*above, (index, headers.item(item))], headers.outputs(outputs), ending, []


def _shortfalls(steps: StoredSteps) -> str:
    """A line for each step that used its fallback or lacks failed rows, whose cells look like any result."""
    if not any(FELL_BACK in step or LACKS in step for step in steps.packed):
        return ""
    short = (step for step in steps.records(with_settings=False) if step.fell_back or why_partly_done(step))
    return "\n".join(dict.fromkeys(why_partial([step]) for step in short))


def without_cell(value: Any, field: str | None) -> Any:
    """The value without that column's cell."""
    if not has_fields(value):
        return None if field is None else value
    return {key: cell for key, cell in value.items() if key != field}
