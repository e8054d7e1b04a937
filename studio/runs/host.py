"""Advances one run in this process, from its lease to its last write."""

import asyncio
import logging
from typing import Any

from graph.inputs import bind_inputs
from graph.problems import Refusal
from runtime.control import Control
from runtime.engine import Engine, Outcome
from runtime.errors import JournalError
from runtime.order import abandon
from studio.runs import lifecycle, slots
from studio.runs.journal import DatabaseJournal
from studio.runs.keeper import keeper
from studio.runs.leases import Lease, LeaseLost
from studio.runs.models import Run, Status
from studio.runs.packing import pack_step
from studio.runs.services import services_for
from studio.runs.starting import fresh_in, plan_of
from studio.runs.threads import for_run

logger = logging.getLogger(__name__)

# How long a process that is told to stop waits for calls in flight. Container runtimes kill after ten seconds.
GRACE_SECONDS = 8


class Host:
    def __init__(self, lease: Lease) -> None:
        self.lease = lease
        self.control = Control()
        self.journal: DatabaseJournal | None = None
        self._stopped_as: str = Status.PAUSED
        self._abandoning = asyncio.Event()

    def pause(self, reason: str) -> None:
        self.control.halt(reason)

    def hand_back(self) -> None:
        """Like a pause, but the run is queued again for the studio's next start."""
        if not self.control.reason:
            self._stopped_as = Status.QUEUED
            self.control.halt("The studio is stopping.")

    def abandon_calls(self) -> None:
        """After `pause` or `hand_back`: does not wait for the calls in flight."""
        self._abandoning.set()

    async def advance(self) -> None:
        """Raises JournalError if not even the status could be saved. The run is then as a crash would leave it."""
        loop = asyncio.get_running_loop()
        with keeper.keeping(self.lease, lambda request: loop.call_soon_threadsafe(self._hear, request)):
            try:
                status, results = await self._run()
            except JournalError as error:
                status, results = Status.PAUSED, {"reason": str(error)}
            except Refusal as refusal:
                status, results = Status.PAUSED, {"reason": f"It cannot go on in this installation: {refusal}"}
            except Exception as error:
                logger.debug("Run %s met an internal error", self.lease.run_id, exc_info=True)
                status, results = Status.FAILED, {"error": f"The run met an internal error: {error!r}"}
            await for_run(self.lease, lambda: lifecycle.release(self.lease, status, **results))

    def _hear(self, request: str) -> None:
        self.control.halt(lifecycle.PAUSED_BY_HAND)
        if request != lifecycle.PAUSE:
            self.abandon_calls()

    async def _run(self) -> tuple[str, dict[str, Any]]:
        run, engine, journal, inputs = await for_run(self.lease, self._load)
        self.journal = journal
        writing = asyncio.create_task(journal.writer.keep_writing())
        running = asyncio.create_task(engine.run(inputs, resuming=self.lease.resuming))
        abandoning = asyncio.create_task(self._abandoning.wait())
        try:
            await asyncio.wait([writing, running, abandoning], return_when=asyncio.FIRST_COMPLETED)
            running.cancel()
            await asyncio.wait([running])
            journal.writer.touch()
            await journal.commit()
        finally:
            await abandon([writing, running, abandoning])
        if running.cancelled():
            return self._stopped_as, {"reason": self._pause_reason()}
        outcome = running.result()
        results = await for_run(self.lease, _stored, run, inputs, outcome)
        if outcome.status == "paused":
            return self._stopped_as, {"reason": self._pause_reason(), **results}
        return outcome.status, results

    def _pause_reason(self) -> str:
        return (self.control.reason or "") if self._stopped_as == Status.PAUSED else ""

    def _load(self) -> tuple[Run, Engine, DatabaseJournal, dict[str, Any]]:
        run = Run.objects.filter(pk=self.lease.run_id).select_related("version", "workspace").first()
        if run is None:
            raise LeaseLost
        plan, earlier_runs = plan_of(run.version.document), run.lineage()[1:]
        self.control.caps, self.control.usage = run.caps, run.usage
        journal = DatabaseJournal(run, self.lease, self.control, earlier_runs)
        fresh = fresh_in(plan, run.fresh, earlier_runs)
        services = services_for(run.workspace)
        engine = Engine(plan, journal, services, run_id=str(run.pk), control=self.control, trial=run.trial, fresh=fresh)
        return run, engine, journal, bind_inputs(plan.inputs, slots.stored_inputs(run))


def _stored(run: Run, inputs: dict[str, Any], outcome: Outcome) -> dict[str, Any]:
    """The outcome as the run's columns."""
    # By identity, since one large value is often an input, a step's output and the run's output at once.
    known: dict[int, slots.Slot] = {id(inputs[name]): slot for name, slot in run.inputs.items() if "blob" in slot}

    def slot(value: Any) -> slots.Slot:
        if id(value) not in known:
            known[id(value)] = slots.store(run.workspace_id, value)
        return known[id(value)]

    steps = [
        {**pack_step(step), "output": slot(step.output), "settings": slot(step.settings)} for step in outcome.steps
    ]
    variables = {name: slot(value) for name, value in outcome.variables.items()}
    return {"steps": steps, "output": slot(outcome.output), "variables": variables, "error": outcome.error or ""}
