"""The one loop driver. Sequential is a width of one, and Count is a list of nothing.

It joins three jobs that know nothing of each other: `dispatch` hands out items, `iteration` runs one, and `gathering`
makes the loop's result from those that have ended.
"""

import asyncio
from functools import partial
from typing import Any

from graph.structural import LoopSettings
from runtime.context import Attempt
from runtime.control import abandon
from runtime.errors import Halt, StepError, Waiting
from runtime.filling import unblocked
from runtime.frames import Frame
from runtime.loops.dispatch import Dispatcher
from runtime.loops.gathering import Gatherer
from runtime.loops.iteration import run_item
from runtime.loops.passes import Item, LoopEngine, LoopPass
from runtime.loops.requeue import requeue
from runtime.loops.sources import check_key
from runtime.records import PassProgress, SavedPass
from runtime.slots import RowSlot, Slots


class Driver:
    """One pass of one loop."""

    _dispatcher: Dispatcher

    def __init__(self, engine: LoopEngine, settings: LoopSettings, attempt: Attempt, outer: Frame) -> None:
        self.loop = LoopPass(engine, attempt.node, settings, outer, attempt.number)
        self.gatherer = Gatherer(self.loop)
        self._attempt, self._journal = attempt, engine.journal
        self._saved = SavedPass()
        self._halt: Halt | None = None

    async def run(self) -> Any:
        """If it leaves items to be queued again it ends as paused, whatever else it came to."""
        await self._begin()
        try:
            await self._fill_slots()
        except StepError:
            await self._requeue()
            raise
        finally:
            self._attempt.usage += self.gatherer.usage
        has_failed = self.gatherer.has_failed()
        if has_failed or self._halt or not self._dispatcher.waiting:
            await self._requeue()
        if has_failed:
            raise self.gatherer.failure()
        if self._halt or self._dispatcher.waiting:
            await self.loop.identities.keep(self._journal)
            self._save_progress()
            raise self._halt or Waiting
        output = await self.gatherer.finish(self._attempt, self._saved.lists.get("errors"))
        # An inner pass that has ended is replayed only along with its entries, for which every row is read anyway.
        if self.gatherer.kept is None:
            self._save_progress()
        return output

    async def _begin(self) -> None:
        loop, gatherer, begun = self.loop, self.gatherer, 0
        if loop.node.key:
            await unblocked(check_key, loop.node.key, loop.source)
        await loop.take_sample()
        if saved := await self._journal.add_source(loop.source, replaying=loop.outer.replaying):
            self._saved, begun = saved, await gatherer.restore(saved.progress)
        interrupted = self._saved.interrupted
        self._dispatcher = Dispatcher(
            loop, gatherer.has_stopped, begun=begun, ended=gatherer.ended, interrupted=interrupted
        )
        if begun > gatherer.ended or (begun < loop.source.total and not gatherer.has_stopped()):
            await loop.identities.prepare(self._saved.lists.get("identities"))

    async def _fill_slots(self) -> None:
        loop = self.loop
        if loop.node.id in loop.engine.loops_with_slots and not loop.is_sequential:
            slots = Slots(loop.body, loop.settings.concurrency)
            return await slots.run(partial(self._feed, slots))
        width = min(self.loop.settings.concurrency, self.loop.source.total - self.gatherer.ended)
        if width <= 1:
            return await self._work()
        workers = [asyncio.create_task(self._work()) for _ in range(width)]
        try:
            await asyncio.gather(*workers)
        finally:
            await abandon(workers)

    async def _work(self) -> None:
        """One slot."""
        engine, dispatcher, gatherer = self.loop.engine, self._dispatcher, self.gatherer
        try:
            while True:
                await engine.backpressure()
                item = await dispatcher.take()
                if item is None:
                    if not (dispatcher.waiting and dispatcher.busy) or gatherer.has_failed():
                        return
                    await asyncio.wait([engine.signals.next_notification()])
                    continue
                await self._run(item)
        except Halt as halt:
            self._halt = halt
        finally:
            # Idle slots stay only for as long as another is at work.
            if not dispatcher.busy:
                engine.signals.notify()

    async def _feed(self, slots: Slots) -> None:
        """In place of workers, where rows give up their slots: each row has a task of its own."""
        engine, dispatcher = self.loop.engine, self._dispatcher
        while True:
            await slots.for_new_row()
            await engine.backpressure()
            try:
                item = await dispatcher.take()
            except Halt as halt:
                self._halt = halt
                return slots.no_new_row()
            if item:
                slots.begin(partial(self._run_in_slot, item))
                continue
            slots.no_new_row()
            if not dispatcher.busy or self.gatherer.has_failed():
                return
            # A row may yet wait for a person, and be answered while others are at work.
            await asyncio.wait(
                [engine.signals.next_notification(), slots.next_row_end()], return_when="FIRST_COMPLETED"
            )

    async def _run_in_slot(self, item: Item, slot: RowSlot) -> None:
        try:
            await self._run(item, slot)
        except Halt as halt:
            self._halt = halt
        slot.end()

    async def _run(self, item: Item, slot: RowSlot | None = None) -> None:
        loop, gatherer = self.loop, self.gatherer
        self._drop_progress()
        waits = False
        try:
            record = await run_item(loop, item, gatherer.writes, slot)
            waits = not record.has_ended
        finally:
            self._dispatcher.release(item, waits=waits)
        if not waits:
            gatherer.add(record)
        # A trial stops short of `loop_total`, and a loop that fails says that instead.
        is_last = item.number + 1 == loop.source.total == loop.loop_total
        ran_out = is_last and not waits and not gatherer.has_stopped()
        self._journal.add_iteration(record, "running", until_unmet=ran_out and bool(loop.node.until))

    async def _requeue(self) -> None:
        if self.loop.engine.control.outage and (indexes := await requeue(self.loop, self._drop_progress)):
            self.gatherer.forget(indexes)
            raise Halt(self.loop.engine.control.outage)

    def _save_progress(self) -> None:
        """So that resuming need not read every row."""
        if self._saved.progress is None:
            self._set_progress(self.gatherer.progress(self._dispatcher.begun))

    def _drop_progress(self) -> None:
        """Before any row of the pass changes, so that saved progress is never out of date."""
        if self._saved.progress is not None:
            self._set_progress(None)

    def _set_progress(self, progress: PassProgress | None) -> None:
        self._saved.progress = progress
        self._journal.save_progress(self.loop.source, progress)
