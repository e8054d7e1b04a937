"""Runs a plan. Resuming is the same thing again, on a journal that already holds part of the run."""

import asyncio
import uuid
from collections.abc import Awaitable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import repeat
from time import monotonic
from typing import Any, Literal

from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from graph.replies import gets_replies, without_headers
from graph.values import as_text, quote
from runtime.activity import Activity
from runtime.calls.keys import Fresh, item_identities
from runtime.calls.pending import Gathering, PendingCalls
from runtime.calls.signals import Signals
from runtime.control import Control
from runtime.engine.policies import StepRun
from runtime.engine.rules import Rules
from runtime.engine.scheduler import Pass
from runtime.errors import Failure, Halt, Waiting
from runtime.frames import Frame
from runtime.journal import Journal
from runtime.loops.views import guardrail_fault, loaded
from runtime.output_files import OutputFile, mark_of, order_of
from runtime.records import ItemPath, LoopSource, StepRecord
from runtime.secrets import check_secrets
from runtime.services import Services
from runtime.steps.checkpoint import Checkpoint
from runtime.steps.output import result_step
from runtime.streaks import StepPlace
from runtime.usage import NO_USAGE, Caps

# Steps that wait for nothing would otherwise keep the event loop from other runs, and from a cancel.
TIME_SLICE = 0.005


@dataclass(frozen=True)
class Outcome:
    """`output` and the values of `variables` and `steps` may be LoopOutputs."""

    status: Literal["succeeded", "partial", "failed", "paused", "waiting"]
    output: Any
    variables: dict[str, Any]
    steps: list[StepRecord]
    error: str | None = None
    reason: str | None = None


class Engine:
    """One run."""

    views_loop_outputs = True

    def __init__(
        self,
        plan: Plan,
        journal: Journal,
        services: Services,
        *,
        run_id: str | None = None,
        pending_calls: PendingCalls | None = None,
        control: Control | None = None,
        activity: Activity | None = None,
        trial: int | None = None,
        fresh: Fresh | None = None,
    ) -> None:
        self.plan, self.journal, self.services, self.trial = plan, journal, services, trial
        self.run_id = run_id or str(uuid.uuid4())
        self.control, self.activity = control or Control(), activity or Activity()
        self.fresh = fresh or Fresh()
        self.parent_steps: tuple[StepPlace, ...] = ()
        """The step of each parent run that led to this one, for those that share its control."""
        self.rules = {node: Rules(node, plan) for node in plan.nodes.values()}
        self.senders = {node for node, rules in self.rules.items() if rules.step.defers}
        self.savers = [node for node in plan.nodes.values() if node.output_file]
        self.pending_calls = pending_calls if self.senders else None
        self.signals = Signals(plan, [node for node in plan.nodes.values() if node.is_a(Checkpoint)])
        self.digests: dict[str, dict[str, str]] = {}
        """For each `ask`, those of the values upstream that no item changes."""
        self.weighed: dict[tuple[str, str], tuple[list[Any], int]] = {}
        """For each `set` step and variable, the last list that it built and that list's size."""
        self.spent = NO_USAGE
        """By this run's own steps, since the journal last took it."""
        self.has_local_steps = any(rules.step.local for rules in self.rules.values())
        self.has_calls = any(rules.is_call for rules in self.rules.values())
        self._top = Frame(plan.top, {})
        self._slice_ends = 0.0
        self._turn = asyncio.Lock()

    async def run(self, inputs: Mapping[str, Any], *, resuming: bool = False) -> Outcome:
        frame = self._top = self.activity.top = Frame(self.plan.top, inputs, replaying=resuming)
        try:
            await self._go_through(frame)
        except Halt:
            return self.so_far()
        except Waiting:
            return replace(self.so_far(), status="waiting")
        ended = replace(self.so_far(), reason=None)
        if frame.failure:
            return replace(ended, status="failed", error=frame.failure.error)
        return replace(ended, status="partial" if frame.partial else "succeeded", output=result_step(frame).output)

    def so_far(self) -> Outcome:
        """What the top level has done, for a run that stops here."""
        top = self._top
        return Outcome("paused", None, {**self.inputs, **top.written()}, top.steps(), reason=self.control.reason)

    @property
    def inputs(self) -> Mapping[str, Any]:
        return self._top.inherited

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
                if not (self.pending_calls and self.pending_calls.moving):
                    self.control.check()
                    raise
            await asyncio.wait([self.signals.next_notification()])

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
        step = StepRun(self, node, frame)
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

    def iterate(self, loop: PlanNode, frame: Frame) -> Awaitable[None]:
        """Takes one item through the loop's body."""
        if frame.replaying and self.has_calls and not frame.repeated:
            return self._replay(loop, frame)
        return Pass(self, frame).run()

    async def _replay(self, loop: PlanNode, frame: Frame) -> None:
        """An item that had ended and was queued again may now go another way, as in a loop's next attempt."""
        frame.repeated = await self.journal.call(loop.id, frame.path) is not None
        await Pass(self, frame).run()

    def identities(self, source: LoopSource, enclosing: tuple[str, ...]) -> Iterator[str]:
        """Only calls are found by their item's identity."""
        return item_identities(source, enclosing) if self.has_calls else repeat("", source.total)

    async def guardrail_fault(self, node: PlanNode, frame: Frame, output: Any) -> str | None:
        return await guardrail_fault(node, frame, output)

    def skip(self, node: PlanNode, frame: Frame) -> bool:
        """No edge into the node was taken. Gives whether it is skipped."""
        frame.records[node.position] = StepRecord(node.id, "skipped")
        return True

    async def save_file(self, node: PlanNode, frame: Frame, name: str, output: Any) -> None:
        mark = mark_of(node, frame.path, is_only_saver=len(self.savers) == 1)
        file = OutputFile(name, order_of(self.plan, node, frame.path), mark)
        output = await loaded(output)
        output = without_headers(output) if gets_replies(self.plan) else output
        await self.journal.add_file(file, as_text(output).encode(errors="backslashreplace"))

    async def give_up(self, node: PlanNode, frame: Frame) -> None:
        """Nothing will read what this node was waiting for, so nobody should be asked for it."""
        if self.pending_calls and (senders := [inner.id for inner in node.walk() if inner in self.senders]):
            await self.pending_calls.withdraw(senders, frame.path)
            if node.body:
                await self.journal.stop_waiting([inner.id for inner in node.walk()], frame.path)

    async def forget(self, loop: PlanNode, frame: Frame) -> None:
        """Clears the way for a loop's next attempt."""
        await self.forget_steps([node.id for node in loop.walk()], frame.path)

    async def forget_steps(self, nodes: list[str], path: ItemPath) -> None:
        for start in {order_of(self.plan, node, path) for node in self.savers if node.id in nodes}:
            await self.journal.forget_files(start)
        await self.journal.forget(nodes, path)
        if self.pending_calls:
            await self.pending_calls.set_aside(nodes, path)

    def loop_result(self, entries: list[Any]) -> Any:
        return entries

    def before_call(self, node: PlanNode) -> None:
        """Nothing could be reused, and the call is about to be made."""

    async def backpressure(self) -> None:
        """Awaited between items."""
        if monotonic() > self._slice_ends:
            # One slice for the whole run, however many slots it has, which they take in turn.
            async with self._turn:
                if monotonic() > self._slice_ends:
                    await asyncio.sleep(0)
                    self._slice_ends = monotonic() + TIME_SLICE
        await self.journal.backpressure()


def check_ready(plan: Plan, services: Services, caps: Caps) -> None:
    """Raises Refusal if a step could not work in this setting, so that no run starts only to stop."""
    for node in plan.running():
        if obstacle := Rules(node, plan).step.obstacle(services, caps):
            raise Refusal(f"Step {quote(node.id)} cannot run: {obstacle}")
    check_secrets(plan, services.secrets)
