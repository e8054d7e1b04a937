"""Rows that earlier steps have made: what identifies one, and when one lacks a result because its item failed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from graph.cells import is_blank
from graph.files import as_unnamed
from graph.names import list_sources
from graph.plan import Plan, PlanNode
from graph.row_keys import RowKey, value_digest
from graph.rows import RowLayout, is_group
from graph.structural import ListSettings
from graph.values import MISSING, quote
from graph.wiring import element_name


@dataclass(frozen=True)
class MadeRowKey:
    """A row stays the row of the sheet that it began as, whatever a loop has added to it. A group is its key."""

    outputs: frozenset[str]
    """The columns that hold steps' outputs."""
    has_groups: bool

    def __or__(self, other: "MadeRowKey") -> "MadeRowKey":
        return MadeRowKey(self.outputs | other.outputs, self.has_groups or other.has_groups)

    def of(self, row: Any) -> list[str] | None:
        """As `RowKey.of`."""
        if self.has_groups and is_group(row):
            return None if is_blank(row["key"]) else [value_digest(row["key"])]
        if not isinstance(row, dict):
            return None
        # A lookup gives every row a null for a column that any row of its table has.
        own = {name: cell for name, cell in row.items() if name not in self.outputs and cell is not None}
        return [value_digest(as_unnamed(own))] if own else None


_keys: WeakKeyDictionary[PlanNode, MadeRowKey | None] = WeakKeyDictionary()


def key_of(plan: Plan, loop: PlanNode) -> RowKey | MadeRowKey | None:
    """What identifies the loop's rows. None if their whole values do."""
    if loop.key:
        return loop.key
    if loop not in _keys:
        sources = list(list_sources(plan, loop))
        outputs = frozenset(step for each in sources if _collects_rows(each) for step in RowLayout.of(each).steps)
        gives = {each.settings.gives for each in sources if isinstance(each.settings, ListSettings)}
        is_made = outputs or not gives.isdisjoint({"groups", "joined rows"})
        _keys[loop] = MadeRowKey(outputs, "groups" in gives) if is_made else None
    return _keys[loop]


def _collects_rows(node: PlanNode) -> bool:
    return node.body is not None and node.config.get("collect") == "row"


@dataclass(frozen=True)
class NeededResult:
    """A step reads, from its item, the output of a step in an earlier loop. Written into a text, a null is nothing."""

    element: str
    loop: str
    steps: tuple[str, ...]
    read: str | None
    """None if it reads only other columns, which matters for a group."""

    def fault_in(self, item: Any) -> str | None:
        """For a loop in which some item has failed."""
        failed = f"This row failed in the loop {quote(self.loop)}, so it has no"
        if is_group(item) and item["key"] is None and all(map(self._has_failed, item["items"])):
            return f"{failed} key to be grouped by. Retry the run."
        if self.read and any(map(self._has_failed, item if isinstance(item, list) else [item])):
            advice = f'Retry the run, or to go on without it, write {self.element}.{self.read} | default("").'
            return f"{failed} {quote(self.read)}. {advice}"
        return None

    def _has_failed(self, row: Any) -> bool:
        return isinstance(row, dict) and all(row.get(step, MISSING) is None for step in self.steps)


def needed_results(plan: Plan, node: PlanNode) -> Iterator[NeededResult]:
    """A step that only chooses an exit may be testing for the null."""
    for loop in () if node.ports and not node.body else plan.loops_around(node):
        element = element_name(loop)
        reads = (read for template in node.templates.values() for read in template.references if read.name == element)
        keys = {key and key.lower() for read in reads for key, is_covered in read.keys if not is_covered}
        for earlier in filter(_collects_rows, list_sources(plan, loop)) if keys else ():
            steps = tuple(RowLayout.of(earlier).steps)
            read = next((step for step in steps if None in keys or step.lower() in keys), None)
            yield NeededResult(element or "", earlier.id, steps, read)
