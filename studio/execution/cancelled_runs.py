"""Gives a cancelled run's rows the answers that its provider batches had finished, which come minutes after the cancel.

The rows are replayed while the run stays cancelled. Each goes as far as it can without a call, and none is made.
"""

import uuid
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.db import transaction

from graph.plan import Plan, PlanNode
from graph.tiers import is_batched
from runtime.calls.pending import PendingCall
from runtime.calls.provider_batches import Search, Stored, Unsent
from runtime.calls.reuse import Wanted
from runtime.calls.signals import Signals
from runtime.engine.run import Engine
from runtime.errors import Waiting
from runtime.frames import Frame
from runtime.records import ItemPath
from runtime.services import Services
from studio.execution import lifecycle
from studio.execution.executor import Executor
from studio.execution.leases import Lease, LeaseLost, is_owned, take
from studio.execution.provider_batches.requests import DatabaseBatches
from studio.execution.recording.writer import Writer
from studio.execution.starting.repeats import later_runs
from studio.flows.models import Flow
from studio.runs.models import BatchLine, ProviderBatch, Run, Status
from studio.runs.provider_waits import may_still_take, open_batches

# Replaying may be what kills processes.
MOST_TRIES = 3


@transaction.atomic
def claim_cancelled(run_id: uuid.UUID) -> Lease | None:
    """None until its batches have ended. Recording a run that reuses takes the same locks, and ends this lease."""
    Flow.with_deleted().select_for_update().values("pk").get(runs=run_id)
    with lifecycle.holding(run_id) as run:
        if not run.has_unread_answers or is_owned(run) or open_batches(run).exists():
            return None
        answers = BatchLine.objects.filter(batch__in=ProviderBatch.objects.filter(flow=run.owner), status=200)
        if run.deaths >= MOST_TRIES or any(not later.trial for later in later_runs(run)) or not answers.exists():
            _release(run)
            return None
        return None if may_still_take(run.owner, run.chain).exists() else take(run, deaths=run.deaths + 1)


def _release(run: Run, **results: Any) -> None:
    lifecycle.disown(run, Status.CANCELLED, **results)
    Run.objects.filter(pk=run.pk).update(has_unread_answers=False, deaths=0)


class CancelledExecutor(Executor):
    def program(self, run: Run) -> tuple[Plan, dict[str, Any], Callable[..., Engine]]:
        plan, inputs, _ = super().program(run)
        return plan, inputs, _EngineWithoutCalls

    def provider_batches(self, run: Run, plan: Plan, writer: Writer, services: Services) -> DatabaseBatches:
        return _OnlyAnswers(run, self.lease, plan, writer, waits=True)

    def release(self, status: str, results: dict[str, Any]) -> str:
        with lifecycle.holding(self.lease.run_id) as run:
            if run.lease_token != self.lease.token:
                raise LeaseLost
            _release(run)
        return Status.CANCELLED


class _EngineWithoutCalls(Engine):
    def before_call(self, node: PlanNode, wanted: Wanted) -> None:
        if not (is_batched(node) or self.rules[node].step.local):
            raise Waiting

    async def perform(self, node: PlanNode, frame: Frame) -> tuple[bool, str | None]:
        if self.pending_calls and await self._was_withdrawn(node, frame):
            raise Waiting
        return await super().perform(node, frame)

    async def _was_withdrawn(self, node: PlanNode, frame: Frame) -> bool:
        """The cancel has closed the run's questions and child runs, which must not count as their steps' failure."""
        assert self.pending_calls
        if node not in self.senders:
            return node in self.signals.checkpoints
        known = await self.journal.call(node.id, frame.path)
        if known and known.step.status != "unfinished":
            return False
        attempt = len(known.step.attempts) if known else 0
        state = await self.pending_calls.find(PendingCall(node.id, frame.path, attempt, waits=True))
        return state is None or state.status not in ("succeeded", "partial")


class _OnlyAnswers(DatabaseBatches):
    """A row without an answer waits, and so is left as not run."""

    takes_requests = True

    async def own(self, node: str, path: ItemPath, key: str) -> Stored | None:
        stored = await super().own(node, path, key)
        return stored if stored is None or stored.status == 200 else replace(stored, state="open")

    async def follow(self, node: str, path: ItemPath, search: Search) -> None:
        return None

    def add(self, node: str, path: ItemPath, key: str, request: Unsent, *, shared_as: str) -> None:
        """Nothing more is asked."""

    async def advance(self, signals: Signals) -> None:
        """Every row was replayed at once, since none was waiting any more."""
