"""Asks the run's questions and child runs what people have rejected, before a step sends anything."""

import asyncio
from functools import cache, partial
from weakref import WeakKeyDictionary

from graph.plan import Plan, PlanNode
from graph.rejected_rows import RejectedRows, RowGuard, row_guards
from graph.templates import FillError
from runtime.calls.pending import PendingCalls
from runtime.errors import StepError
from runtime.filling import unblocked
from runtime.frames import Frame


class Rejections:
    def __init__(self, plan: Plan, pending_calls: PendingCalls) -> None:
        self._pending_calls, self._guards = pending_calls, cache(partial(row_guards, plan))
        self._read: WeakKeyDictionary[Frame, dict[PlanNode, RejectedRows | None]] = WeakKeyDictionary()
        self._reading = asyncio.Lock()

    async def check(self, node: PlanNode, frame: Frame) -> None:
        """Raises StepError if the step must not run."""
        for guard in self._guards(node):
            if rejected := await self._rejected(guard, frame):
                try:
                    await unblocked(guard.check_rows, frame.scope(node.upstream), rejected)
                except FillError as error:
                    raise StepError(str(error), retry=False) from None

    async def _rejected(self, guard: RowGuard, frame: Frame) -> RejectedRows | None:
        """They are read once for all the items of a later loop."""
        holder, asker = guard.holder, guard.question
        while holder.id not in frame.level.positions:
            assert frame.parent
            frame = frame.parent
        async with self._reading:
            known = self._read.setdefault(frame, {})
            if asker not in known:
                found = await self._pending_calls.rejections(asker.id, frame.path)
                known[asker] = RejectedRows(found) if found else None
        return known[asker]
