"""Advances one run in this process, from its lease to its last write."""

import asyncio
import logging
import uuid
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from django.conf import settings

from graph.cells import Notation, using_notation
from graph.plan import Plan
from graph.problems import Refusal
from runtime.activity import Activity
from runtime.control import Control, abandon
from runtime.engine.run import Engine, Outcome
from runtime.errors import JournalError
from runtime.secrets import check_secrets
from runtime.services import Services
from runtime.streaks import StepPlace, Streaks, no_streaks
from runtime.usage import NO_USAGE, Caps, Usage
from studio.execution import failed_loops, lifecycle
from studio.execution.children import Children, Place
from studio.execution.corrections import StoredCorrections, for_engine
from studio.execution.heartbeat import SIGNALLED, Listener, heartbeat
from studio.execution.leases import QUARANTINE_AFTER, Lease, LeaseLost
from studio.execution.pending_calls import DatabasePendingCalls
from studio.execution.pins import pinned_services, pins_of, renewed, unpin_models
from studio.execution.provider_batches.requests import DatabaseBatches
from studio.execution.provider_batches.submitting import Submitter, reserved_by
from studio.execution.recording.fingerprints import Fingerprints
from studio.execution.recording.journal import DatabaseJournal
from studio.execution.recording.progress import Progress, TopSteps
from studio.execution.recording.writer import Writer
from studio.execution.results import RunResults, reuse_of
from studio.execution.signals import SignalReader
from studio.execution.starting.checks import fresh_in
from studio.execution.starting.edits import inputs_of, store_edited_inputs
from studio.execution.starting.run_requests import plan_of_run, plan_of_version
from studio.execution.starting.sending import steps_before_mail
from studio.execution.threads import for_run
from studio.runs.models import Run, Status
from studio.runs.new_rows import BY_HAND
from studio.runs.paths import path_of

logger = logging.getLogger(__name__)


class Executor:
    waits_for_providers = True

    def __init__(self, lease: Lease, parent: "Executor | None" = None, place: Place | None = None) -> None:
        self.lease, self.parent, self.place = lease, parent, place
        self.control: Control = parent.control if parent else Control()
        self.signals, self.activity = SignalReader(lease), Activity()
        self.children = Children(self, self._pass_signals_on)
        self.engine: Engine | None = None
        self.journal: DatabaseJournal | None = None
        self._running: asyncio.Task[Outcome] | None = None
        self._stopped_as: str = Status.PAUSED
        self._abandoning, self._signalled = asyncio.Event(), asyncio.Event()

    @property
    def offers_children(self) -> bool:
        """Whether workers may take its children. Under a cap they may not: all must add to one count of usage."""
        may_leave = self.lease.supervised and not self.is_quarantined
        return bool(settings.REDIS_URL) and may_leave and self.control.caps == Caps()

    @property
    def is_quarantined(self) -> bool:
        """A child of a quarantined run may be what kills processes, so none is handed to other workers."""
        return self.parent.is_quarantined if self.parent else self.lease.deaths >= QUARANTINE_AFTER

    @property
    def is_abandoned(self) -> bool:
        return self._abandoning.is_set()

    @property
    def is_leaving(self) -> bool:
        """Whether it will release its run without waiting for the children that other processes execute."""
        return self.is_abandoned or self._stopped_as == Status.QUEUED or bool(self.parent and self.parent.is_leaving)

    def for_child(self, lease: Lease, place: Place) -> "Executor":
        return Executor(lease, self, place)

    def pause(self, reason: str) -> None:
        self.control.halt(reason)

    def hand_back(self) -> None:
        """Like a pause, but the run is queued again for another worker, or the studio's next start."""
        if not self.control.reason:
            self._stopped_as = Status.QUEUED
            self.control.halt("The studio is stopping.")

    def abandon_calls(self) -> None:
        """Stops without waiting for the calls in flight."""
        self._abandoning.set()
        self.children.abandon_calls()

    def notify(self) -> None:
        """A child has stopped moving."""
        if self.engine:
            self.engine.signals.notify()

    def note_spending(self) -> None:
        """A child has added to its total, which its viewers should see grow."""
        if self.journal:
            self.journal.writer.touch()

    async def advance(self) -> str:
        """Gives the run's status. Raises JournalError if not even that could be saved, as after a crash."""
        soon = asyncio.get_running_loop().call_soon_threadsafe
        listener = Listener(lambda news: soon(self._on_event, news), lambda items: soon(self.activity.watch, items))
        with heartbeat.renewing(self.lease, listener):
            try:
                status, results = await self._run()
            except LeaseLost:
                raise
            except JournalError as error:
                status, results = self._stopped(str(error))
            except Refusal as refusal:
                status, results = self._stopped(f"It cannot go on. {refusal}")
            except Exception as error:
                # The traceback can hold what the run was given, so it is logged only on request.
                logger.debug("Run %s met an internal error", self.lease.run_id, exc_info=True)
                status, results = Status.FAILED, {"error": f"The run met an internal error: {error!r}"}
            return await for_run(self.lease, self.release, status, results)

    def release(self, status: str, results: dict[str, Any]) -> str:
        under = self.parent.lease if self.parent else None
        return lifecycle.release(self.lease, status, self.signals.seen, under, **results)

    def provider_batches(self, run: Run, plan: Plan, writer: Writer, services: Services) -> DatabaseBatches | None:
        batches = DatabaseBatches(run, self.lease, plan, writer, waits=self.waits_for_providers and not run.as_trial)
        if not batches.may_wait:
            return batches if batches.may_follow else None
        if not run.parent_id:
            self.control.reserved = reserved_by(run)
            batches.submit = Submitter(run, self.lease, self.control, services.models, batches.hurry).advance
        return batches

    def program(self, run: Run) -> tuple[Plan, dict[str, Any], Callable[..., Engine]]:
        """What to run, on which inputs and by which engine. A Python script brings its own."""
        plan = plan_of_run(run)
        store_edited_inputs(run, plan, self.lease)
        return plan, inputs_of(run, plan), Engine

    def _on_event(self, news: str) -> None:
        if news == SIGNALLED:
            self._signalled.set()
        elif news == lifecycle.PAUSE:
            self.control.halt(lifecycle.PAUSED_BY_HAND)
        else:
            self.abandon_calls()

    async def _run(self) -> tuple[str, dict[str, Any]]:
        engine, journal, inputs, notation, is_chosen = await for_run(self.lease, self._load)
        self.engine, self.journal = engine, journal
        if (engine.pending_calls or engine.provider_batches) and self.lease.resuming:
            for child in await self.signals.unfinished_children():
                self.children.start(*child)
            await self._pass_signals_on()
        with using_notation(notation, only_for=None if is_chosen else inputs, fetched=journal.progress.fetched):
            running = self._running = asyncio.create_task(engine.run(inputs, resuming=self.lease.resuming))
        beside = [asyncio.create_task(work) for work in (journal.writer.keep_writing(), self._listen())]
        abandoning = asyncio.create_task(self._abandoning.wait())
        try:
            await asyncio.wait([running, abandoning, *beside], return_when=asyncio.FIRST_COMPLETED)
            running.cancel()
            await asyncio.wait([running])
            await self._stop_children(running)
            journal.writer.touch()
            await journal.commit()
        finally:
            await abandon([running, abandoning, *beside])
        outcome = engine.so_far() if running.cancelled() else running.result()
        results = await for_run(self.lease, _stored, journal.progress.top, outcome)
        if outcome.status == "paused":
            if self.control.outage and not self.parent:
                await for_run(self.lease, unpin_models, self.lease.run_id)
            status, reason = self._stopped()
            return status, {**results, **reason}
        return outcome.status, results

    async def _stop_children(self, running: "asyncio.Task[Outcome]") -> None:
        """At a pause they finish their calls. Once the run has failed or is abandoned, they are abandoned too."""
        if running.cancelled() or running.exception() or running.result().status != "paused":
            self.abandon_calls()
        await self.children.join()

    def _stopped(self, reason: str | None = None) -> tuple[str, dict[str, Any]]:
        if reason:
            # So that its parents stop too.
            self.control.halt(reason)
        paused = self._stopped_as == Status.PAUSED
        return self._stopped_as, {"reason": (reason or self.control.reason or "") if paused else ""}

    async def _listen(self) -> None:
        try:
            while True:
                await self._signalled.wait()
                self._signalled.clear()
                await self._pass_signals_on()
        except JournalError as error:
            self.control.halt(str(error))

    async def _pass_signals_on(self) -> None:
        news = await self.signals.read()
        # A signal that comes after the engine has returned stays unseen, so releasing the run queues it again.
        if self.engine and not (self._running and self._running.done()):
            for child in news.children:
                self.children.start(*child)
            if news.is_woken:
                self.engine.signals.notify()
            for node, path in news.places:
                self.engine.signals.mark(node, path)
                if self.journal:
                    self.journal.pending_call_changed(node, path)
            self.signals.seen = max(self.signals.seen, news.last)

    def _take_spent(self) -> Usage:
        assert self.engine
        spent, self.engine.context.unsaved_usage = self.engine.context.unsaved_usage, NO_USAGE
        if spent != NO_USAGE and self.parent:
            self.parent.note_spending()
        return spent

    def _services_of(self, run: Run) -> Services:
        pins = renewed(pins_of(run), run.workspace)
        if not run.parent_id and pins != run.pins:
            self.lease.update(pins=pins)
        plan_of = partial(for_run, self.lease, plan_of_version)
        return replace(pinned_services(pins, run.workspace), plan_of=plan_of, trial=run.as_trial)

    def _load(self) -> tuple[Engine, DatabaseJournal, dict[str, Any], Notation, bool]:
        run = Run.objects.filter(pk=self.lease.run_id).select_related("workspace").first()
        if run is None:
            raise LeaseLost
        plan, inputs, new_engine = self.program(run)
        if self.parent and self.parent.engine:
            services = self.parent.engine.services
        else:
            services = self._services_of(run)
            self.control.caps, self.control.usage = run.caps, run.usage
        check_secrets(plan, services.secrets)
        progress = Progress(run, plan, self.lease, self.activity, inputs)
        journal = DatabaseJournal(run, plan, self.lease, progress, self._take_spent)
        before_mail = steps_before_mail(run, plan, services)
        engine = new_engine(
            plan,
            journal,
            services,
            run_id=str(run.pk),
            pending_calls=DatabasePendingCalls(run, self.lease, self.children, plan, before_mail),
            control=self.control,
            activity=self.activity,
            trial=run.sampling,
            results=RunResults(run, self.lease, before_mail),
            reuse=reuse_of(run, fresh_in(plan, run)),
            corrections=for_engine(run, plan, run.version),
        )
        if run.series and (engine.has_calls or run.reuse or run.series != BY_HAND):
            engine.needs_identities, journal.fingerprints = True, Fingerprints(run.pk, plan)
        engine.provider_batches = self.provider_batches(run, plan, journal.writer, services)
        failed_loops.restore(engine.failed_rows, run, resuming=self.lease.resuming)
        engine.live_corrections = None if run.within else StoredCorrections(run, plan, self.lease, journal.commit)
        if self.parent and (above := self.parent.engine):
            step = StepPlace(above.run_id, run.parent_node, path_of(run.parent_path))
            engine.context.parent_steps = (*above.context.parent_steps, step)
            engine.shared_calls = above.shared_calls
            engine.finder.taken, engine.finder.parent_passes = (
                above.finder.taken,
                self.place.passes if self.place else (),
            )
        elif run.parent_id:
            self.control.streaks = _streaks_of_family(run.root_id)
        return engine, journal, inputs, run.notation, Notation.from_json(run.chosen_notation).is_for_all_text


@lru_cache(maxsize=256)
def _streaks_of_family(root: uuid.UUID) -> Streaks:
    """A child that a worker takes has a control of its own, and by itself may never fail five times."""
    return no_streaks()


def _stored(top: TopSteps, outcome: Outcome) -> dict[str, Any]:
    """The outcome as the run's columns. Its steps are there already."""
    variables = {name: top.slot(value) for name, value in outcome.variables.items()}
    return {"output": top.slot(outcome.output), "variables": variables, "error": outcome.error or ""}
