"""What the scheduler and the step policies share while they execute one run."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Mapping, Sequence
from typing import Any

from graph.files import is_file
from graph.plan import Plan, PlanNode, gets_replies
from graph.replies import is_reply, without_headers
from graph.values import as_text
from runtime.activity import Activity
from runtime.calls.pending import PendingCalls
from runtime.calls.provider_batches import ProviderBatches
from runtime.calls.results import ResultStore
from runtime.calls.reuse import ResultFinder, Reuse, Wanted
from runtime.calls.sharing import SharedCalls
from runtime.calls.signals import Signals
from runtime.context import Attempt, RunContext
from runtime.control import Control
from runtime.corrections.finder import Correction, CorrectionFinder, LiveCorrections
from runtime.engine.failed_rows import FailedRows
from runtime.engine.rejections import Rejections
from runtime.engine.rules import Rules
from runtime.errors import StepError
from runtime.files import Files
from runtime.filling import guardrail_fault, loaded
from runtime.frames import Frame
from runtime.journal import Journal
from runtime.output_files import OutputFile, mark_of, order_of
from runtime.records import ItemPath, StepRecord
from runtime.samples import Sampler, Sampling
from runtime.services import Services
from runtime.slots import loops_with_slots
from runtime.step import Step


class RunState(ABC):
    """Its methods are where a dry run, or a Python script's run, differs from a plain one."""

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
        trial: Sampling | None = None,
        results: ResultStore | None = None,
        reuse: Reuse | None = None,
        corrections: Mapping[str, Sequence[Correction]] | None = None,
    ) -> None:
        self.plan, self.journal, self.services, self.sampler = plan, journal, services, Sampler(plan, trial)
        self.run_id = run_id or str(uuid.uuid4())
        self.control, self.activity = control or Control(), activity or Activity()
        self.context = RunContext(self.run_id, plan, services, self.control, self.activity)
        self.live_corrections: LiveCorrections | None = None
        self.provider_batches: ProviderBatches | None = None
        self.finder = ResultFinder(plan, reuse or Reuse(), results, self.run_id)
        self.shared_calls = SharedCalls()
        self.corrections = CorrectionFinder(plan, corrections or {}, self.finder.reuse.number_columns)
        self.rules = {node: Rules(node, plan) for node in plan.nodes.values()}
        self.senders = {node for node, rules in self.rules.items() if rules.step.defers}
        self.loops_with_slots = loops_with_slots(plan)
        self.savers = [node for node in plan.nodes.values() if node.output_file]
        self.pending_calls = pending_calls if self.senders else None
        self.rejections = Rejections(plan, self.pending_calls) if self.pending_calls else None
        self.signals = Signals(plan, [node for node, rules in self.rules.items() if rules.step.gathers])
        self.failed_rows = FailedRows(plan)
        self.has_local_steps = any(rules.step.local for rules in self.rules.values())
        self.has_calls = any(rules.is_call for rules in self.rules.values())
        self.needs_identities = self.has_calls
        """Calls do, and so does a journal that tells new rows from unchanged ones."""

    @abstractmethod
    def perform(self, node: PlanNode, frame: Frame) -> Awaitable[tuple[bool, str | None]]: ...

    @abstractmethod
    def run_step(self, step: Step, attempt: Attempt, frame: Frame) -> Awaitable[Any]: ...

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
        if is_file(named := output["body"] if is_reply(output) else output):
            await self.journal.add_file(file, await Files(self.services.storage).content(named))
            return
        output = without_headers(output) if gets_replies(self.plan) else output
        await self.journal.add_file(file, as_text(output).encode(errors="backslashreplace"))

    async def give_up(self, node: PlanNode, frame: Frame) -> None:
        """Nothing will read what this node was waiting for, so nobody should be asked for it."""
        nodes, may_wait = [inner.id for inner in node.walk()], False
        if self.provider_batches and (may_wait := any(map(self.provider_batches.concerns, nodes))):
            self.provider_batches.leave(nodes, frame.path)
        if self.pending_calls and (senders := [inner.id for inner in node.walk() if inner in self.senders]):
            await self.pending_calls.withdraw(senders, frame.path)
            may_wait = True
        if node.body and may_wait:
            await self.journal.stop_waiting(nodes, frame.path)

    async def forget(self, loop: PlanNode, frame: Frame) -> None:
        """Clears the way for a loop's next attempt."""
        await self.forget_steps([node.id for node in loop.walk()], frame.path)

    async def forget_steps(self, nodes: list[str], path: ItemPath) -> None:
        for start in {order_of(self.plan, node, path) for node in self.savers if node.id in nodes}:
            await self.journal.forget_files(start)
        if self.provider_batches:
            self.provider_batches.leave(nodes, path)
        await self.journal.forget(nodes, path)
        if self.pending_calls:
            await self.pending_calls.set_aside(nodes, path)

    def before_call(self, node: PlanNode, wanted: Wanted) -> None:
        """Nothing could be reused, and the call is about to be made."""
        if node.only_reused:
            message = "It had no result when the steps before the variants were tried."
            raise StepError(message, cause="a step before the variants has no result", retry=False)
