"""The one loop driver. Sequential is a width of one, and Count is a list of nothing."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Iterator
from itertools import chain, repeat
from time import monotonic
from typing import Any, Protocol

from graph.plan import PlanNode
from graph.structural import LOOP_ERRORS, LOOP_INDEX, LOOP_OUTPUTS, LOOP_RESULTS, LOOP_TOTAL, Collect, LoopSettings
from runtime.activity import Activity
from runtime.calls.signals import Signals
from runtime.context import Attempt
from runtime.control import Control, abandon
from runtime.errors import Failure, Halt, StepError, Waiting
from runtime.filling import fill
from runtime.frames import Frame
from runtime.journal import Journal
from runtime.loops.batches import row_frame
from runtime.loops.identities import NO_IDENTITY, Identifier, Identity, PassIdentities
from runtime.loops.sources import loop_source
from runtime.loops.views import LoopOutput
from runtime.records import ItemPath, IterationRecord, LoopSource
from runtime.tally import tally_of


class LoopEngine(Protocol):
    """What a loop needs of the engine."""

    run_id: str
    journal: Journal
    control: Control
    activity: Activity
    signals: Signals
    trial: int | None
    views_loop_outputs: bool
    senders: set[PlanNode]

    def iterate(self, loop: PlanNode, frame: Frame) -> Awaitable[None]: ...

    def to_identify(self, source: LoopSource) -> LoopSource | None: ...

    def loop_result(self, entries: list[Any]) -> Any: ...

    async def forget_steps(self, nodes: list[str], path: ItemPath) -> None: ...

    async def backpressure(self) -> None: ...


class Driver:
    """One pass of one loop."""

    def __init__(self, engine: LoopEngine, settings: LoopSettings, attempt: Attempt, outer: Frame) -> None:
        self.settings, self.attempt = settings, attempt
        self.engine, self.node, self.outer = engine, attempt.node, outer
        assert self.node.body
        self.body = self.node.body
        self.scope = self.outer.scope(self.node.upstream)
        # A crash may have come between clearing an attempt's rows and recording that attempt.
        may_be_later = self.outer.replaying and bool(self.node.policies.max_retries)
        self.repeated = attempt.number > 0 or may_be_later or self.outer.repeated
        outermost = not self.outer.path
        trial = self.engine.trial if outermost else None
        self.source, self.loop_total = loop_source(self.node.id, self.outer.path, settings, trial, self.node.only_item)
        batched = bool(settings.batch_size)
        rows = self.source.items or ()
        if self.node.key and (fault := self.node.key.fault_in(chain.from_iterable(rows) if batched else rows)):
            message = f'Its "key" (Identify rows by) cannot be filled in for any row. {fault}'
            raise StepError(message, cause="its key fits no row", retry=False)
        enclosing = Identity("".join(outer.identities[-1:]), "".join(outer.plain_identities[-1:]))
        identified = engine.to_identify(self.source)
        identifier = Identifier(self.node.key, enclosing, batched)
        self.identities = PassIdentities(identifier, identified or self.source, self.loop_total)
        self.known = list(self.identities if identified else repeat(NO_IDENTITY, self.source.total))

        # An inner loop's entries go into the outer iteration's record; an outermost loop's may not fit in memory.
        is_view = outermost and self.engine.views_loop_outputs and self.node.only_item is None
        self.kept: dict[int, IterationRecord] | None = None if is_view else {}
        self.restored: set[int] = set()
        self.interrupted: deque[tuple[int, str]] = deque()
        self.waiting: dict[int, str] = {}
        """The identity of each item that waits for a person, and has given up its slot."""
        self.busy: set[int] = set()
        self.ended = 0
        self.failed: dict[int, Failure] = {}
        self.writes: dict[str, Any] = {}
        self.written_by: dict[str, int] = {}
        self.partial = False
        self.met_until: IterationRecord | None = None
        self.halt: Halt | None = None

    async def run(self) -> Any:
        journal = self.engine.journal
        await journal.add_source(self.source, replaying=self.outer.replaying)
        if self.outer.replaying:
            await self._restore()

        upcoming = self._upcoming()
        width = min(self.settings.concurrency, self.source.total - self.ended)
        if width > 1:
            slots = [asyncio.create_task(self._work(upcoming)) for _ in range(width)]
            try:
                await asyncio.gather(*slots)
            finally:
                await abandon(slots)
        else:
            await self._work(upcoming)

        if self._has_failed():
            raise self._failure()
        if self.halt:
            raise self.halt
        if self.waiting:
            raise Waiting
        return self._finish()

    async def _restore(self) -> None:
        async for record in self.engine.journal.iterations(
            self.node.id, self.outer.path, with_steps=self.kept is not None
        ):
            self.restored.add(record.path[-1])
            if record.status in ("succeeded", "failed"):
                self._absorb(record)
            elif record.status == "waiting":
                self.waiting[record.path[-1]] = record.identity
            else:
                self.interrupted.append((record.path[-1], record.identity))

    def _upcoming(self) -> Iterator[tuple[int, str]]:
        """Each item still to do, with its identity. All slots draw from this one iterator."""
        identities = (identity.own for identity in self.known)
        return (entry for entry in enumerate(identities, self.source.first) if entry[0] not in self.restored)

    def _next(self, upcoming: Iterator[tuple[int, str]]) -> tuple[int, str] | None:
        """An item that was in flight when the run stopped, one that has been answered, or else a new one."""
        if self.interrupted:
            return self.interrupted.popleft()
        if self.met_until or self._has_failed():
            return None
        while self.waiting:
            index = self.engine.signals.take_item(self.node.id, self.outer.path, self.busy)
            if index is None:
                break
            if index in self.waiting:
                return index, self.waiting[index]
        return None if self.waiting and self.settings.concurrency == 1 else next(upcoming, None)

    async def _work(self, upcoming: Iterator[tuple[int, str]]) -> None:
        """One slot."""
        signals = self.engine.signals
        try:
            while True:
                await self.engine.backpressure()
                if entry := self._next(upcoming):
                    self.engine.control.check()
                    await self._iterate(*entry)
                elif self.waiting and self.busy and not self._has_failed():
                    await asyncio.wait([signals.next_notification()])
                else:
                    return
        except Halt as halt:
            self.halt = halt
        finally:
            # Idle slots stay only for as long as another is at work.
            if not self.busy:
                signals.notify()

    async def _iterate(self, index: int, identity: str) -> None:
        journal, loop, path = self.engine.journal, self.node.id, (*self.outer.path, index)
        waited = self.waiting.pop(index, None) is not None
        frame = self._frame(index)
        frame.path, frame.identities = path, (*self.outer.identities, identity)
        frame.plain_identities = (*self.outer.plain_identities, self.known[index - self.source.first].plain)
        frame.passes = (*self.outer.passes, self.identities)
        frame.replaying, frame.repeated = self.repeated or waited or index in self.restored, self.repeated
        journal.add_iteration(IterationRecord(loop, path, "running", identity), "waiting" if waited else "queued")
        self.busy.add(index)
        self.engine.activity.items.add(frame)
        began = monotonic()
        try:
            await self.engine.iterate(self.node, frame)
            met_until = bool(self.node.until) and not frame.failures and await self._meets_until(frame)
        except Waiting:
            self.waiting[index] = identity
            return journal.add_iteration(IterationRecord(loop, path, "waiting", identity, frame.steps()), "running")
        except BaseException:
            journal.add_iteration(IterationRecord(loop, path, "queued", identity, frame.steps()), "running")
            raise
        finally:
            self.busy.remove(index)
            self.engine.activity.items.remove(frame)

        steps = frame.steps()
        record = IterationRecord(loop, path, "succeeded", identity, steps, duration=monotonic() - began)
        for step in steps:
            if step.attempts:
                record.usage += step.usage
        if failure := frame.failure:
            record.status, record.error, record.cause = "failed", failure.error, failure.cause
        elif self.body.inputs_of:
            record.last, record.partial = frame.result_step().node, frame.partial
        else:
            record.last = frame.last.id if frame.last else None
            record.partial, record.met_until = frame.partial, met_until
            if frame.writes:
                # An inner loop's own two variables would be replaced by this loop's, and so end with the iteration.
                record.writes = {name: value for name, value in frame.written().items() if name not in LOOP_RESULTS}
        self._absorb(record)
        # A trial stops short of `loop_total`, and a loop that fails says that instead.
        ran_out = index + 1 == self.loop_total and not met_until and not self._has_failed()
        journal.add_iteration(record, "running", until_unmet=ran_out and bool(self.node.until))

    def _frame(self, index: int) -> Frame:
        """What an item sees as it begins."""
        items = self.source.items
        if self.body.inputs_of and items:
            return row_frame(self.body, items[index])
        variables = {LOOP_INDEX: index, LOOP_TOTAL: self.loop_total}
        if items is not None:
            variables[self.settings.loop_var] = items[index]
        return Frame(self.body, self.writes if self.settings.concurrency == 1 else {}, self.scope, variables)

    async def _meets_until(self, frame: Frame) -> bool:
        assert self.node.until
        try:
            return bool(await fill(self.node.until, frame.scope(self.body.everything)))
        except StepError as error:
            failure = Failure(f'The "until" condition failed: {error}', f'{self.node.title}: "until" failed')
            frame.failures[len(self.body.nodes)] = failure
            return False

    def _absorb(self, record: IterationRecord) -> None:
        """Takes in an iteration that has ended, now or before the run was resumed."""
        index = record.path[-1]
        self.ended += 1
        self.attempt.usage += record.usage
        self.partial |= record.partial
        if self.kept is not None:
            self.kept[index] = record
        if record.error:
            self.failed[index] = Failure(record.error, record.cause or "")
        if record.met_until:
            self.met_until = record
        for name, value in record.writes.items():
            if index >= self.written_by.get(name, 0):
                self.writes[name], self.written_by[name] = value, index

    def _has_failed(self) -> bool:
        allowed = 0 if self.settings.on_error == "stop" else self.settings.max_failures
        return allowed is not None and len(self.failed) > allowed

    def _failure(self) -> StepError:
        stops = self.settings.on_error == "stop"
        index = min(self.failed) if stops else max(self.failed)
        failure = self.failed[index]
        message = f"at index {index} (item {index + 1}), {failure.error[0].lower()}{failure.error[1:]}"
        if not stops:
            allowed = self.settings.max_failures
            message = (
                f'{len(self.failed)} items failed, and "max_failures" (Most failures) allows {allowed}. '
                f"The last was {message}"
            )
        return StepError(message, cause=failure.cause)

    def _finish(self) -> Any:
        if self.met_until and self.settings.mode == "count":
            self.attempt.partial = self.met_until.partial
        else:
            self.attempt.partial = self.partial or bool(self.failed)
        items = self.source.items
        errors = [
            {"index": index, "item": None if items is None else items[index], "error": failure.error}
            for index, failure in sorted(self.failed.items())
        ]
        if self.outer.path and self.kept:
            steps = (step for record in self.kept.values() for step in record.steps)
            self.attempt.inner_calls = tally_of(steps, self.attempt.plan.nodes)
        output = self._entries(self.settings.collect)
        alike = self.settings.collect == "last" or len(self.body.nodes) == 1
        last = output if alike else self._entries("last")
        self.attempt.writes = {**self.writes, LOOP_OUTPUTS: last, LOOP_ERRORS: errors}
        return output

    def _entries(self, collect: Collect) -> Any:
        if self.kept is None:
            return LoopOutput(self.engine.journal, self.node.id, collect, self.ended)
        return self.engine.loop_result([self.kept[index].entry(collect) for index in sorted(self.kept)])
