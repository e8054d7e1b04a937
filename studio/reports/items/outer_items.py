"""The items around an inner loop's rows, as the first columns of its export."""

from collections.abc import Sequence
from typing import Any

from graph.plan import Plan, PlanNode
from graph.wiring import element_name
from studio.reports.items.columns import Column, Columns, HeaderFilter
from studio.reports.items.stored_items import StoredItems
from studio.runs.models import Run
from studio.runs.paths import WIDTH


class OuterItems:
    """Those of one loop around `inner`."""

    def __init__(self, run: Run, plan: Plan, loop: PlanNode, inner: PlanNode) -> None:
        self.loop, self._stored, self._filter = loop, StoredItems(run.pk, loop.id), HeaderFilter(plan)
        self._width = WIDTH * (1 + len(list(plan.loops_around(loop))))
        self._found, self._latest = Columns(loop), dict[str, Any]()
        self._has_cells = False
        self._list = _list_in_item(loop, [inner, *plan.loops_around(inner)])

    @property
    def columns(self) -> list[Column]:
        return [column for column in self._found if column.node is None] if self._has_cells else []

    @property
    def number_label(self) -> str:
        return f"{self.loop.id} row" if self.loop.parent else "row"

    def around(self, keys: Sequence[str]) -> list[tuple[int, Any]]:
        """For each of those inner paths, the outer item's index and its value."""
        outer_keys = [key[: self._width] for key in keys]
        # An outer item may be large, and lie around many batches of rows.
        items = {key: self._latest.get(key) for key in outer_keys}
        for key, item in self._stored.items([key for key in items if key not in self._latest]):
            items[key] = self._without_list(self._filter.item(item))
            self._found.widen_for(items[key], {})
            self._has_cells |= items[key] not in (None, {})
        self._latest = items
        return [(int(key[-WIDTH:]), items[key]) for key in outer_keys]

    def _without_list(self, item: Any) -> Any:
        """The inner rows are that list already, and each of them would repeat all of it."""
        if self._list is None:
            return item
        if self._list.field is None:
            return None
        return {key: cell for key, cell in item.items() if key != self._list.field} if isinstance(item, dict) else item


def _list_in_item(loop: PlanNode, nest: list[PlanNode]) -> Column | None:
    """The column of the loop's item that the next loop inwards goes through, if it is one."""
    source = nest[nest.index(loop) - 1].templates.get("items")
    way = source.path if source else None
    if way and loop.is_batch:
        return Column(None, str(way[0])) if len(way) == 1 else None
    if not way or way[0] != element_name(loop) or len(way) > 2:
        return None
    return Column(None, str(way[1]) if way[1:] else None)
