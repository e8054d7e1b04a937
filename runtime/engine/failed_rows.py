"""Follows the rows that failed in a loop to the steps that read them, so that none of those passes for done.

A failed row is plain JSON with a null for each result. So each name carries a note of the loops whose failed rows its
value may lack, and only where there is such a note is the value looked at. A step that reads a failed row's result
fails, since in a text the null would be nothing. A step that reads many rows, with some missing, is partly done.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from graph.cells import CellError
from graph.cells.columns import bare_name
from graph.datasets import LISTS
from graph.plan import Plan, PlanNode
from graph.row_keys import value_digest
from graph.rows import as_row, is_group, names_beside
from graph.structural import DEFAULT_LOOP_VAR, LOOP_ERRORS, ListSettings
from graph.templates import FillError
from graph.templates.reads import Read, reads_in
from graph.values import MISSING, as_text, quote
from graph.wiring import element_name
from runtime.errors import StepError
from runtime.filling import as_list, unblocked
from runtime.frames import Frame, Lookup
from runtime.records import FailedLoop, StepRecord

Lacks = frozenset[FailedLoop]
NOTHING: Lacks = frozenset()


class FailedRows:
    """Those of one run, and those that came to it from its parent or its children."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.loops: set[str] = set()
        """Those in which an item has failed, in any pass."""
        self.in_children: dict[str, set[FailedLoop]] = defaultdict(set)
        """By the step that ran or gathered them."""
        self.in_inputs: Lacks = NOTHING
        self._reads, self._words = cache(_reads_of), cache(_words_of)

    def __bool__(self) -> bool:
        return bool(self.loops or self.in_children or self.in_inputs)

    def note_child(self, node: str, failed: Collection[FailedLoop]) -> None:
        if failed:
            self.in_children[node].update(failed)

    async def before(self, node: PlanNode, frame: Frame) -> Lacks:
        """What the step's settings lack. Raises StepError if it cannot do without."""
        # A step that only chooses an exit may be testing for the null.
        if node.ports and not node.body and not (node.kind and node.kind.recorded):
            return NOTHING
        lacks, lookup = NOTHING, frame.scope(node.upstream)
        for read in self._reads(node):
            if noted := self._noted(read.name, frame):
                lacks |= await unblocked(self._lacks_in, node, read, noted, lookup)
        if node.body:
            frame.lacks[_items_of(node.id)] = lacks
        return lacks

    async def after(
        self, node: PlanNode, frame: Frame, record: StepRecord, writes: Iterable[str], lacks: Lacks
    ) -> None:
        """For a step that has succeeded."""
        own = NOTHING
        if record.partial:
            own = frozenset(FailedLoop.of(inner) for inner in node.walk() if inner.id in self.loops)
            lacks = lacks.union(*(self.in_children.get(inner.id, ()) for inner in node.walk()))
            names = {read.name for inner in node.body.walk() for read in inner.references()} if node.body else set()
            lacks = lacks.union(*(self._noted(name, frame) for name in names - {element_name(node) or ""}))
        if lacks and isinstance(node.settings, ListSettings):
            lacks = await unblocked(self._through_list_step, node, frame, record, lacks)
        record.lacks = in_order(lacks)
        frame.partial |= bool(lacks)
        frame.lacks |= {name: NOTHING if name == LOOP_ERRORS else lacks | own for name in (node.id, *writes)}

    def _noted(self, name: str, frame: Frame) -> Lacks:
        """It looks where `Frame.scope` does."""
        if name in frame.loop_variables and frame.parent:
            loop = self._plan.nodes[frame.level.nodes[0].parent or ""]
            return frame.parent.lacks.get(_items_of(loop.id), NOTHING) if name == element_name(loop) else NOTHING
        if name in frame.lacks:
            return frame.lacks[name]
        if frame.parent:
            return self._noted(name, frame.parent)
        return self.in_inputs if isinstance(frame.inherited.get(name), (*LISTS, dict)) else NOTHING

    def _lacks_in(self, node: PlanNode, read: Read, noted: Lacks, lookup: Lookup) -> Lacks:
        try:
            values = [link.value(lookup) for link in read.links]
        except (FillError, CellError):
            # If the expression comes to this read, filling it in will say so.
            return NOTHING
        loop = next((each for each in self._plan.loops_around(node) if element_name(each) == read.name), None)
        if not read.has_default and not (node.kind and node.kind.is_result):
            for failed in in_order(noted):
                if fault := (loop and self._item_fault(node, loop, read, values[0], failed)) or _result_fault(
                    read, values, failed
                ):
                    message = f"This row failed in the loop {quote(failed.title)}, so it has no {fault}"
                    raise StepError(message, cause="its row failed in an earlier loop", retry=False)
        # Each item of a loop may take its own rows from a list, and few of them a failed one.
        if loop or (node.parent and any(link.picks for link in read.links)):
            return frozenset(failed for failed in noted if _part_lacks(read, values, failed))
        return noted

    def _item_fault(self, node: PlanNode, loop: PlanNode, read: Read, item: Any, failed: FailedLoop) -> str | None:
        if is_group(item) and item["key"] is None and all(_has_failed(row, failed) for row in item["items"]):
            return "key to be grouped by. Retry the run."
        if node.kind and node.kind.recorded and failed.misplaced_by and _has_failed(item, failed):
            return f"result for {quote(failed.misplaced_by)} to go by. Retry the run."
        if node.kind and node.kind.recorded and item is None and not (failed.steps or read.links[0].is_tested):
            return f'result. Retry the run, or to go on without it, write {read.name} | default("").'
        tested = {link.key for each in self._reads(node) for link in each.links if link.is_tested}
        needed = [step for step in failed.steps if step not in tested]
        if loop.config.get("batch_size"):
            # A batch's columns are read by filters and indexes, and so only their names tell.
            needed, rows = [step for step in needed if step.lower() in self._words(node)], item
        else:
            rows = [item] if all(link.key is None for link in read.links[:2]) else []
        if needed and any(_has_failed(row, failed) for row in rows):
            return _missing(min(needed), f"{read.name}.{min(needed)}")
        return None

    def _through_list_step(self, node: PlanNode, frame: Frame, record: StepRecord, lacks: Lacks) -> Lacks:
        assert isinstance(node.settings, ListSettings) and record.rows
        lacks = frozenset(each._replace(misplaced_by=node.title) if _decides_by(node, each) else each for each in lacks)
        if node.settings.gives == "joined rows":
            table = frozenset().union(*(self._noted(read.name, frame) for read in node.templates["table"].references))
            items = frozenset().union(*(self._noted(read.name, frame) for read in node.templates["items"].references))
            joined = _joined(node, frame.scope(node.upstream), record, lacks & table)
            lacks = (lacks - (table - items)).union(joined)
        elif node.settings.gives == "groups" or (record.rows.set_aside and record.rows.reason != "duplicate"):
            words = self._words(node)
            by_result = {each for each in lacks if not each.steps or words & {step.lower() for step in each.steps}}
            lacks = (lacks - by_result).union(each._replace(are_lost=True) for each in by_result)
        return frozenset(each for each in lacks if each.are_lost or not frame.path or _holds(record.output, each))


def in_order(lacks: Lacks) -> list[FailedLoop]:
    return sorted(lacks, key=lambda failed: failed[:3])


def _items_of(loop: str) -> str:
    """No name has a slash."""
    return f"{loop}/items"


def _reads_of(node: PlanNode) -> list[Read]:
    return reads_in([node.config[key] for key in node.templates if key in node.config])


def _words_of(node: PlanNode) -> set[str]:
    return set(re.findall(r"\w+", as_text(node.config).lower()))


def _decides_by(node: PlanNode, failed: FailedLoop) -> bool:
    """Whether a filter or a lookup reads a field of a result, and has no way of its own to deal with a null."""
    reads = reads_in([node.config.get("if"), node.config.get("by") if "table" in node.config else None])
    links = (link for read in reads if not read.has_default for link in read.links[1:-1])
    return any(_is_result(link.key, failed) and not link.is_tested for link in links)


def _result_fault(read: Read, values: list[Any], failed: FailedLoop) -> str | None:
    for row, link in zip(values, read.links[1:], strict=False):
        if _is_result(link.key, failed) and not link.is_tested and _has_failed(row, failed):
            return _missing(link.key or "", link.shown)
    return None


def _missing(step: str, written: str) -> str:
    return f'{quote(step)}. Retry the run, or to go on without it, write {written} | default("").'


def _is_result(key: str | None, failed: FailedLoop) -> bool:
    return key is not None and bare_name(key) in map(bare_name, failed.steps)


def _part_lacks(read: Read, values: list[Any], failed: FailedLoop) -> bool:
    """For a read of an item, or of some entries of a list."""
    if failed.are_lost and any(map(is_group, values)):
        return True
    if any(link.picks and _is_result(link.key, failed) for link in read.links):
        return True
    last = read.links[-1]
    if values[-1] is None:
        is_entry = last.picks or len(values) == 1
        return is_entry and not (failed.steps or read.has_default or last.is_tested)
    return _holds(values[-1], failed) and not (last.is_tested and isinstance(values[-1], dict))


def _has_failed(row: Any, failed: FailedLoop) -> bool:
    if not (failed.steps and isinstance(row, dict)) or any(row.get(step, MISSING) is not None for step in failed.steps):
        return False
    return not failed.unmatched or _digest(row, failed.own_columns) not in failed.unmatched


def _holds(value: Any, failed: FailedLoop) -> bool:
    """Whether there is a failed row anywhere in it."""
    if isinstance(value, dict):
        return _has_failed(value, failed) or any(_holds(cell, failed) for cell in value.values())
    return isinstance(value, LISTS) and any(
        not failed.steps if entry is None else _holds(entry, failed) for entry in value
    )


def _joined(node: PlanNode, lookup: Lookup, record: StepRecord, in_table: Lacks) -> Iterator[FailedLoop]:
    """A lookup may give its table's columns other names, and it gives nulls for a row without a match too."""
    if not in_table:
        return
    assert record.rows
    own, table = (_first_row(as_list(node.templates[key].fill(lookup))) for key in ("items", "table"))
    names, columns = names_beside(table, own), tuple(own)
    unmatched = frozenset(_digest(as_row(each["item"], DEFAULT_LOOP_VAR), columns) for each in record.rows.listed or ())
    for failed in in_table:
        steps = tuple(names.get(step, step) for step in failed.steps)
        yield failed._replace(steps=steps, own_columns=columns, unmatched=unmatched)


def _first_row(rows: Sequence[Any]) -> dict[str, Any]:
    return as_row(rows[0], DEFAULT_LOOP_VAR) if len(rows) else {}


def _digest(row: Mapping[str, Any], columns: Iterable[str]) -> str:
    return value_digest([row.get(column) for column in columns])
