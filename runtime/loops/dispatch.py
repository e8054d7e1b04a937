"""Hands out a pass's items. It holds only those in flight and the next few, however long the list is."""

import asyncio
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable

from runtime.filling import unblocked
from runtime.loops.passes import Item, LoopPass
from runtime.loops.sources import elements_at, items_at_once
from runtime.records import IterationStatus


class Dispatcher:
    """New items begin in order, so one number says which of them have begun. All slots share one dispatcher."""

    def __init__(
        self, loop: LoopPass, has_stopped: Callable[[], bool], *, begun: int, ended: int, interrupted: Iterable[int]
    ) -> None:
        """`interrupted` are the items that were in flight when the run stopped."""
        self._loop, self._has_stopped = loop, has_stopped
        self._interrupted = deque(interrupted)
        self._upcoming: deque[Item] = deque()
        self._reading = asyncio.Lock()
        self.begun = begun
        self.waiting = begun - ended - len(self._interrupted)
        """How many items wait for a person, and have given up their slots. Only their rows say which."""
        self.busy: set[int] = set()

    async def take(self) -> Item | None:
        """An interrupted item, one that has been answered, or else a new one. Raises Halt instead at a pause.

        The caller writes the item's row before it awaits anything, so that a pass's rows never have a gap.
        """
        loop, item = self._loop, None
        while item is None:
            if self._interrupted:
                item = await self._again(self._interrupted.popleft(), "queued")
            elif self._has_stopped():
                return None
            elif self.waiting and (index := self._signalled()) is not None:
                item = await self._again(index, "waiting")
            elif self.begun == loop.source.total or (self.waiting and loop.is_sequential):
                return None
            elif self._upcoming:
                item = self._upcoming[0]
            else:
                await self._read_ahead()
        loop.engine.control.check()
        if item.was is None:
            self._upcoming.popleft()
            self.begun += 1
        elif item.was == "waiting":
            self.waiting -= 1
        self.busy.add(item.number)
        return item

    def release(self, item: Item, *, waits: bool) -> None:
        self.busy.remove(item.number)
        self.waiting += waits

    def _signalled(self) -> int | None:
        return self._loop.engine.signals.take_item(self._loop.node.id, self._loop.outer.path, self.busy)

    async def _again(self, index: int, was: IterationStatus) -> Item | None:
        """None for a signal about an item that is not waiting."""
        loop = self._loop
        self.busy.add(index)
        try:
            if was == "waiting":
                row = await loop.engine.journal.iteration(loop.node.id, loop.path_of(index))
                if row is None or row.status != "waiting":
                    return None
            position = bisect_left(loop.source.indexes, index)
            [item] = await unblocked(self._read, position, position + 1)
            return item._replace(was=was)
        finally:
            self.busy.remove(index)

    async def _read_ahead(self) -> None:
        source = self._loop.source
        async with self._reading:
            if not self._upcoming:
                stop = min(self.begun + items_at_once(source.items), source.total)
                self._upcoming.extend(await unblocked(self._read, self.begun, stop))

    def _read(self, start: int, stop: int) -> list[Item]:
        """The items at those positions of the pass."""
        source, identities = self._loop.source, self._loop.identities.between(start, stop)
        return list(map(Item, source.indexes[start:stop], elements_at(source, start, stop), identities))
