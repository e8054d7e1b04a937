"""Runs a plan. Resuming is the same thing again, on a journal that already holds part of the run."""

import asyncio
from collections.abc import Awaitable, Mapping
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any, Literal

from graph.large_values import caching
from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from graph.structural import LoopSettings
from graph.tiers import is_batched, sequential_fault
from graph.values import quote
from runtime.calls.pending import Gathering, PendingCalls
from runtime.calls.results import Sort
from runtime.context import Attempt
from runtime.corrections.finder import LiveCorrections
from runtime.datasets.indexed import indexed
from runtime.engine.at_most_once import AtMostOnceRun
from runtime.engine.policies import StepRun
from runtime.engine.recorded import RecordedStepRun
from runtime.engine.rules import Rules
from runtime.engine.scheduler import Pass
from runtime.engine.shared import SharedStepRun
from runtime.engine.state import RunState
from runtime.errors import Failure, Halt, Waiting
from runtime.frames import Frame
from runtime.journal import Journal
from runtime.loops.driver import Driver
from runtime.records import LoopSource, StepRecord
from runtime.secrets import check_secrets
from runtime.services import Services
from runtime.step import AtMostOnce, Step
from runtime.usage import Caps

# Steps that wait for nothing would otherwise keep the event loop from other runs, and from a cancel.
TIME_SLICE = 0.005


@dataclass(frozen=True)
class Outcome:
    """`output` and the values of `variables` and `steps` may be datasets."""

    status: Literal["succeeded", "partial", "failed", "paused", "waiting"]
    output: Any
    variables: dict[str, Any]
    steps: list[StepRecord]
    error: str | None = None
    reason: str | None = None


class Engine(RunState):
    """One run."""

    views_loop_outputs = True
    changes_values = False
    """Whether steps may change a value in place, so that nothing worked out about it can be kept."""

    def __init__(self, plan: Plan, journal: Journal, services: Services, **options: Any) -> None:
        super().__init__(plan, journal, services, **options)
        self._top = Frame(plan.top, {})
        self._slice_ends = 0.0
        self._turn = asyncio.Lock()

    async def run(self, inputs: Mapping[str, Any], *, resuming: bool = False) -> Outcome:
        frame = self._top = self.activity.top = Frame(self.plan.top, inputs, replaying=resuming)
        self.context.inputs = inputs
        try:
            with caching(None if self.changes_values else indexed):
                await self._go_through(frame)
        except Halt:
            return self.so_far()
        except Waiting:
            return replace(self.so_far(), status="waiting")
        ended = replace(self.so_far(), reason=None)
        if frame.failure:
            return replace(ended, status="failed", error=frame.failure.error)
        return replace(ended, status="partial" if frame.partial else "succeeded", output=frame.result_step().output)

    def so_far(self) -> Outcome:
        """What the top level has done, for a run that stops here."""
        top = self._top
        return Outcome("paused", None, {**top.inherited, **top.written()}, top.steps(), reason=self.control.reason)

    async def _go_through(self, frame: Frame) -> None:
        """Raises Waiting only when nothing else can move, children included."""
        top = Pass(self, frame)
        while True:
            try:
                await top.run()
                if frame.failures or not self.pending_calls:
                    return
                await self._gather_the_rest(self.pending_calls, frame)
                return
            except Waiting:
                notification = self.signals.next_notification()
                if not (self.pending_calls and self.pending_calls.moving):
                    self.control.check()
                    if self.provider_batches:
                        await self.provider_batches.advance(self.signals)
                    if not notification.done():
                        self.control.check()
                        raise
            await asyncio.wait([notification])

    async def _gather_the_rest(self, pending_calls: PendingCalls, frame: Frame) -> None:
        """A run is unfinished while a pending call is open, and partial if a child that nobody gathered failed."""
        senders = [node.id for node in self.senders]
        rest = Gathering(senders, (), None, [node.id for node in self.signals.checkpoints])
        while True:
            await pending_calls.join(senders, ())
            notification = self.signals.next_notification()
            results = await pending_calls.gather(rest)
            if results is not None:
                frame.partial |= any(result.status != "succeeded" for result in results)
                return
            if not notification.done():
                raise Waiting

    async def perform(self, node: PlanNode, frame: Frame) -> tuple[bool, str | None]:
        """Runs a node and puts its result in the frame. Gives whether it leaves by an exit, and by which."""
        if not frame.path and self.live_corrections and _sends(self.rules, node):
            await self._stop_if_in_doubt(node, self.live_corrections)
        step = _runner(self.rules[node])(self, node, frame)
        self.activity.turn(node, frame)
        try:
            await step.run()
        except Waiting:
            step.record.status = "waiting"
            frame.records[node.position] = step.record
            raise
        finally:
            self.activity.turn(node, frame)
        record = frame.records[node.position] = step.record
        if record.status == "failed":
            error = f"{'Loop' if node.body else 'Step'} {quote(node.id)} failed: {record.error}"
            frame.failures[node.position] = Failure(error, f"{node.title}: {record.cause}")
            return False, None
        if step.writes:
            frame.write(node, step.writes)
        return True, step.port

    async def _stop_if_in_doubt(self, node: PlanNode, corrections: LiveCorrections) -> None:
        for loop in (inner for each in self.plan.top.among(node.upstream) for inner in each.walk() if inner.body):
            if doubt := await corrections.doubt_in(loop):
                self.control.halt(f"It has stopped before {quote(node.title)} sends or asks anything. {doubt}")
                self.control.check()

    def run_step(self, step: Step, attempt: Attempt, frame: Frame) -> Awaitable[Any]:
        """One attempt, with the settings filled in."""
        return Driver(self, step, attempt, frame).run() if isinstance(step, LoopSettings) else step.run(attempt)

    def iterate(self, loop: PlanNode, frame: Frame) -> Awaitable[None]:
        """Takes one item through the loop's body."""
        if frame.replaying and self.has_calls and not frame.repeated:
            return self._replay(loop, frame)
        return Pass(self, frame).run()

    async def _replay(self, loop: PlanNode, frame: Frame) -> None:
        """An item that had ended and was queued again may now go another way, as in a loop's next attempt."""
        frame.repeated = await self.journal.call(loop.id, frame.path) is not None
        await Pass(self, frame).run()

    def to_identify(self, source: LoopSource) -> LoopSource | None:
        """The pass from which its items' identities are worked out. None if nothing needs them."""
        return source if self.needs_identities else None

    def loop_result(self, entries: list[Any]) -> Any:
        return entries

    async def backpressure(self) -> None:
        """Awaited between items."""
        if monotonic() > self._slice_ends:
            # One slice for the whole run, however many slots it has, which they take in turn.
            async with self._turn:
                if monotonic() > self._slice_ends:
                    await asyncio.sleep(0)
                    self._slice_ends = monotonic() + TIME_SLICE
        await self.journal.backpressure()


def _runner(rules: Rules) -> type[StepRun]:
    if not rules.is_call:
        return StepRun
    if rules.shares:
        return SharedStepRun
    return AtMostOnceRun if isinstance(rules.step, AtMostOnce) else RecordedStepRun


def _sends(rules: Mapping[PlanNode, Rules], node: PlanNode) -> bool:
    return any(rules[each].is_call and Sort.EFFECT in rules[each].step.sort_at(each) for each in node.walk())


def check_ready(plan: Plan, services: Services, caps: Caps, *, resuming: bool = False) -> None:
    """Raises Refusal if a step could not work in this setting, so that no run starts only to stop."""
    for node in plan.running():
        step = Rules(node, plan).step
        if is_batched(node) and (fault := sequential_fault(plan, node)):
            raise Refusal(f"Step {quote(node.id)} cannot use a provider's batch {fault}")
        if obstacle := step.obstacle(services, caps) or (not resuming and step.server_obstacle(services)):
            raise Refusal(f"Step {quote(node.id)} cannot run: {obstacle}")
    check_secrets(plan, services.secrets)
