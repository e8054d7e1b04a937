"""Which waiting steps are worth another look, so that one answer does not replay every waiting item."""

import asyncio
from collections import OrderedDict
from collections.abc import Collection, Iterable

from graph.plan import Plan, PlanNode
from runtime.records import ItemPath


class Signals:
    """A mark is taken before the look that it causes, so none is missed and none is acted on twice."""

    def __init__(self, plan: Plan, checkpoints: Collection[PlanNode]) -> None:
        self.plan, self.checkpoints = plan, checkpoints
        self._steps: set[tuple[str, ItemPath]] = set()
        self._items: dict[tuple[str, ItemPath], OrderedDict[int, None]] = {}
        """They are taken in the order of their marks."""
        self._notification: asyncio.Future[None] | None = None

    def mark(self, node_id: str, path: ItemPath) -> None:
        """That node's pending call is settled, or can move again."""
        node = self.plan.nodes[node_id]
        loops = [loop.id for loop in self.plan.loops_around(node)][::-1]
        self._steps.add((node_id, path))
        for depth, loop in enumerate(loops):
            self._items.setdefault((loop, path[:depth]), OrderedDict())[path[depth]] = None
        levels = [None, *loops]
        for checkpoint in self.checkpoints:
            if checkpoint.parent in levels:
                self._steps.add((checkpoint.id, path[: levels.index(checkpoint.parent)]))
        self.notify()

    def take(self, node: PlanNode, path: ItemPath) -> bool:
        """Whether a waiting node should be run again. A loop takes the marks of its items itself."""
        if node.body:
            return bool(self._items.get((node.id, path)))
        marked = (node.id, path) in self._steps
        self._steps.discard((node.id, path))
        return marked

    def take_item(self, loop: str, parent: ItemPath, busy: Collection[int]) -> int | None:
        """A marked item. One that is running keeps its mark, since it may be past the step concerned."""
        marked = self._items.get((loop, parent), ())
        index = next((index for index in marked if index not in busy), None)
        if index is not None:
            del self._items[loop, parent][index]
            if not marked:
                del self._items[loop, parent]
        return index

    def forget(self, steps: Iterable[tuple[str, ItemPath]]) -> None:
        """A step's own mark stays when its item is replayed from the start, and a long list must not leave one each."""
        self._steps.difference_update(steps)

    def next_notification(self) -> "asyncio.Future[None]":
        """Shared, so it is for `asyncio.wait`, which does not cancel what it waits for."""
        if self._notification is None:
            self._notification = asyncio.get_running_loop().create_future()
        return self._notification

    def notify(self) -> None:
        if self._notification:
            self._notification.set_result(None)
            self._notification = None
