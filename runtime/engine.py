"""Runs a plan. Resuming is the same thing again, on a journal that already holds part of the run."""

import asyncio
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from time import monotonic
from typing import Any, Literal

from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from graph.values import quote
from runtime.control import Control
from runtime.errors import Failure, Halt
from runtime.journal import Journal
from runtime.order import Pass
from runtime.policies import StepRun
from runtime.records import StepRecord
from runtime.reuse import Fresh
from runtime.scope import Frame
from runtime.services import Services
from runtime.step import Step
from runtime.steps.output import Output
from runtime.usage import Caps

# Steps that wait for nothing would otherwise keep the event loop from other runs, and from a cancel.
TIME_SLICE = 0.005


@dataclass(frozen=True)
class Outcome:
    """`output` and the values of `variables` and `steps` may be LoopOutputs."""

    status: Literal["succeeded", "partial", "failed", "paused"]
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
        control: Control | None = None,
        trial: int | None = None,
        fresh: Fresh | None = None,
    ) -> None:
        self.plan, self.journal, self.services, self.trial = plan, journal, services, trial
        self.run_id = run_id or str(uuid.uuid4())
        self.control = control or Control()
        self.fresh = fresh or Fresh()
        self.reused = 0
        self.has_local_steps = any(_step(node).local for node in plan.nodes.values())
        self.calling_loops = {
            loop for node in plan.nodes.values() if _step(node).recorded for loop in plan.loops_around(node)
        }
        self._slice_ends = 0.0

    async def run(self, inputs: Mapping[str, Any], *, resuming: bool = False) -> Outcome:
        frame = Frame(self.plan.top, inputs, replaying=resuming)
        try:
            await Pass(self, frame).run()
        except Halt:
            return Outcome("paused", None, {}, frame.steps(), reason=self.control.reason)
        steps, variables = frame.steps(), {**inputs, **frame.written()}
        if frame.failure:
            return Outcome("failed", None, variables, steps, error=frame.failure.error)
        ran = [step for step in steps if step.status == "succeeded"]
        outputs = [step for step in ran if self.plan.nodes[step.node].is_a(Output)]
        return Outcome("partial" if frame.partial else "succeeded", (outputs or ran)[-1].output, variables, steps)

    async def perform(self, node: PlanNode, frame: Frame) -> tuple[bool, str | None]:
        """Runs a node and puts its result in the frame. Gives whether it leaves by an exit, and by which."""
        step = StepRun(self, node, frame)
        await step.run()
        record = frame.records[node.position] = step.record
        if record.status == "failed":
            error = f"{'Loop' if node.body else 'Step'} {quote(node.id)} failed: {record.error}"
            frame.failures[node.position] = Failure(error, f"{node.title}: {record.cause}")
            return False, None
        if step.writes:
            frame.write(node, step.writes)
        return True, step.port

    def skip(self, node: PlanNode, frame: Frame) -> None:
        frame.records[node.position] = StepRecord(node.id, "skipped")

    def before_call(self, node: PlanNode) -> None:
        """Nothing could be reused, and the call is about to be made."""

    async def make_room(self) -> None:
        """Awaited between items."""
        if monotonic() > self._slice_ends:
            await asyncio.sleep(0)
            self._slice_ends = monotonic() + TIME_SLICE
        await self.journal.make_room()


def check_ready(plan: Plan, services: Services, caps: Caps) -> None:
    """Raises Refusal if a step could not work in this setting, so that no run starts only to stop."""
    for node in plan.nodes.values():
        runs = all(member.reachable for member in (node, *plan.loops_around(node)))
        if runs and (obstacle := _step(node).obstacle(services, caps)):
            raise Refusal(f"Step {quote(node.id)} cannot run: {obstacle}")


def _step(node: PlanNode) -> Step:
    assert isinstance(node.settings, Step), "only a plan without errors can run"
    return node.settings
