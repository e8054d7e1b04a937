"""Rows that earlier steps have made: what identifies one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

from graph.cells import is_blank
from graph.cells.columns import bare_name
from graph.files import as_identified
from graph.names import providers
from graph.plan import Plan, PlanNode
from graph.row_keys import value_digest
from graph.rows import RowLayout, is_group
from graph.structural import ListSettings


@dataclass(frozen=True)
class MadeRows:
    """What earlier steps have added to a loop's rows. A row stays the row of the sheet that it began as."""

    outputs: frozenset[str]
    """The columns that hold steps' outputs."""
    has_groups: bool
    is_joined: bool
    lookups: tuple[PlanNode, ...] = ()
    """Those that give one row for each, so that what they add does not tell the rows apart."""
    cut: frozenset[str] = frozenset()
    """The columns that were flattened or split, and so do tell their parts apart."""

    def __or__(self, other: "MadeRows") -> "MadeRows":
        return MadeRows(
            self.outputs | other.outputs, self.has_groups or other.has_groups, self.is_joined or other.is_joined
        )

    def original(self, row: Any) -> Any:
        if isinstance(row, list):
            return list(map(self.original, row))
        if not isinstance(row, dict):
            return row
        # A lookup gives every row a null for a column that any row of its table has.
        own = {
            key: cell
            for key, cell in row.items()
            if key not in self.outputs and (cell is not None or not self.is_joined)
        }
        if self.has_groups and is_group(row):
            return own | {"items": self.original(row["items"])}
        return own or row

    def before_lookups(self, joined: Iterable[str]) -> "MadeRows":
        """Given the columns that the `lookups` have added."""
        cut = set(map(bare_name, self.cut))
        return replace(self, outputs=self.outputs.union(name for name in joined if bare_name(name) not in cut))

    def group_key(self, row: Any) -> str | None:
        """By which the items of an inner loop stay the same ones while their group gains and loses rows."""
        has_key = self.has_groups and is_group(row) and not is_blank(row["key"])
        return value_digest(row["key"]) if has_key else None

    def of(self, row: Any) -> list[str]:
        """As `RowKey.of`, for matching the rows of two runs."""
        return [self.group_key(row) or value_digest(as_identified(self.original(row)))]


_made: WeakKeyDictionary[PlanNode, MadeRows | None] = WeakKeyDictionary()
_acted_on: WeakKeyDictionary[PlanNode, bool] = WeakKeyDictionary()


def made_rows(plan: Plan, loop: PlanNode) -> MadeRows | None:
    """None if the loop's rows are as they came."""
    if loop not in _made:
        sources = list(providers(plan, loop, rows_only=True))
        gives = {each: each.settings.gives for each in sources if isinstance(each.settings, ListSettings)}
        outputs = {step for each in _row_loops(sources) for step in RowLayout.of(each).steps}
        cut = frozenset(str(each.config.get("field")).partition(".")[0] for each in gives if gives[each] == "parts")
        joins = [each for each in gives if gives[each] == "joined rows"]
        lookups = tuple(each for each in joins if each.config.get("several") != "all")
        made = MadeRows(frozenset(outputs - cut), "groups" in gives.values(), bool(joins), lookups, cut)
        _made[loop] = made if made.outputs or made.has_groups or made.is_joined else None
    return _made[loop]


def is_acted_on_later(plan: Plan, loop: PlanNode) -> bool:
    """Whether the loop passes its rows on, and a later call takes something from them."""
    if loop not in _acted_on:
        calls = (node for node in plan.nodes.values() if node.kind and node.kind.recorded)
        _acted_on[loop] = _collects_rows(loop) and any(loop in providers(plan, call) for call in calls)
    return _acted_on[loop]


def _collects_rows(node: PlanNode) -> bool:
    return node.body is not None and node.config.get("collect") == "row"


def _row_loops(sources: Iterable[PlanNode]) -> list[PlanNode]:
    """With the loops inside them, whose rows a `flatten` brings out."""
    return [inner for source in sources for inner in source.walk() if _collects_rows(inner)]
