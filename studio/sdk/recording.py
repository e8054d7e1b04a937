"""Runs from Python that are stored like any other. Django must be set up before this is imported."""

import asyncio
import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from django.conf import settings
from rest_framework.exceptions import ValidationError

from graph.batches import Batch
from graph.plan import Plan
from graph.problems import Refusal
from runtime.engine.run import Engine, check_ready
from runtime.errors import JournalError
from runtime.services import Services
from runtime.usage import Caps
from studio.api.errors import sentences_by_field
from studio.api.requests import built_from, checked
from studio.console.commands import find_run
from studio.execution.executor import Executor
from studio.execution.leases import Lease
from studio.execution.lifecycle import claim_here
from studio.execution.recording.journal import DatabaseJournal
from studio.execution.scripts import SCRIPT_ONLY
from studio.execution.services import services_for
from studio.execution.starting import checks
from studio.execution.starting.run_requests import RunRequest, record
from studio.execution.threads import for_run, off_loop
from studio.flows.attachments.attaching import InputFile
from studio.flows.models import Flow
from studio.reports.presenting import stream_run
from studio.routes.runs.forms import NewCapsSerializer
from studio.runs.models import Run, Status
from studio.sdk.blueprint import Blueprint
from studio.sdk.calling import INTERRUPTED, Calls
from studio.sdk.conversion import portable_inputs
from studio.sdk.errors import RunError
from studio.sdk.folder import Folder
from studio.sdk.journal import RecordedEngine, ScriptJournal, ScriptTopSteps
from studio.sdk.script import GivenCaps
from studio.sdk.values import recordable
from studio.workers.notices import send_for
from studio.workers.provider_batches import collect_for
from studio.workspaces.models import Workspace


class ScriptExecutor(Executor):
    waits_for_providers = False

    def __init__(self, lease: Lease, plan: Plan, request: RunRequest, build: Callable[..., RecordedEngine]) -> None:
        super().__init__(lease)
        self._plan, self._request, self._build = plan, request, build

    def program(self, run: Run) -> tuple[Plan, dict[str, Any], Callable[..., Engine]]:
        def build(plan: Plan, journal: DatabaseJournal, services: Services, **options: Any) -> Engine:
            journal.progress.top = ScriptTopSteps(run, self._request.inputs)
            return self._build(plan, journal, services, **options)

        return self._plan, dict(self._request.inputs), build


async def record_script(
    blueprint: Blueprint, calls: Calls, plan: Plan, inputs: dict[str, Any], folder: Folder
) -> tuple[RecordedEngine, dict[str, Any]]:
    """Gives the engine, and how the run ended by the database, which also knows of a cancel or a failed write."""
    request = await asyncio.to_thread(_request_of, blueprint, inputs)

    def begin() -> Lease:
        workspace, retry_of = Workspace.default(), blueprint.script.retry_of
        capped = replace(request, caps=_checked_caps(blueprint.script.caps), reuse=blueprint.script.reuse)
        if retry_of is not None:
            # The script gives all its inputs anew, so nothing of the earlier run is kept but its calls and caps.
            capped = checks.reusing(capped, find_run(str(retry_of)))
        check_ready(plan, services_for(workspace), capped.caps)
        return _begin(capped, blueprint.document())

    def build(plan: Plan, journal: Any, services: Services, **options: Any) -> RecordedEngine:
        wrapped = ScriptJournal(journal, folder, SCRIPT_ONLY not in request.document)
        return RecordedEngine(blueprint, calls, inputs, plan, wrapped, services, **options)

    executor = await Execution(begin, lambda lease: ScriptExecutor(lease, plan, request, build), calls).run()
    run = await off_loop(Run.objects.values("status", "error", "reason").filter(pk=executor.lease.run_id).get)
    if not isinstance(executor.engine, RecordedEngine):
        raise RunError(run["error"] or run["reason"] or f"The run is {run['status']}.")
    return executor.engine, {name: value or None for name, value in run.items()}


async def record_document(
    document: Any,
    plan: Plan,
    inputs: Mapping[str, Any],
    retry_of: str | None,
    caps: GivenCaps,
    calls: Calls,
    *,
    reuse: bool,
) -> dict[str, Any]:
    def begin() -> Lease:
        request = RunRequest(document, inputs, caps=_checked_caps(caps), reuse=reuse)
        request = request if retry_of is None else checks.as_retry(request, find_run(str(retry_of)), plan)
        checks.check(request, plan, Workspace.default())
        return _begin(request, document)

    run_id = (await Execution(begin, Executor, calls).run()).lease.run_id
    return dict(await off_loop(lambda: json.loads(b"".join(stream_run(Run.objects.get(pk=run_id))))))


class Execution:
    """Cancelled, it pauses the run and keeps the calls in flight. Cancelled again, it abandons them."""

    def __init__(self, begin: Callable[[], Lease], executor_for: Callable[[Lease], Executor], calls: Calls) -> None:
        self._begin, self._executor_for, self._calls = begin, executor_for, calls
        self._executor: Executor | None = None
        self._interrupted = False

    async def run(self) -> Executor:
        advancing = asyncio.create_task(self._advance())
        try:
            return await asyncio.shield(advancing)
        except asyncio.CancelledError:
            self._interrupted = True
            if self._executor:
                self._executor.pause(INTERRUPTED)
            self._calls.interrupt()
            when = f"once the calls in flight have finished, or in {settings.STOP_SECONDS} s"
            print(f"Pausing {when}. A second Ctrl-C abandons them.", file=sys.stderr)
            try:
                await asyncio.wait([advancing], timeout=settings.STOP_SECONDS)
            finally:
                if self._executor:
                    self._executor.abandon_calls()
                await asyncio.gather(advancing, return_exceptions=True)
            raise
        except JournalError as error:
            raise RunError(str(error)) from error

    async def _advance(self) -> Executor:
        lease: Lease | None = await off_loop(self._begin)
        while lease:
            executor = self._executor = self._executor_for(lease)
            if self._interrupted:
                executor.pause(INTERRUPTED)
            # An answer that arrives just as the run is released queues it again.
            queued = await executor.advance() == Status.QUEUED
            lease = await for_run(lease, claim_here, lease.run_id, Caps()) if queued else None
        if not self._interrupted:
            await asyncio.to_thread(collect_for, executor.lease.run_id)
            await asyncio.to_thread(send_for, executor.lease.run_id)
        return executor


def _checked_caps(caps: GivenCaps) -> Caps:
    try:
        return built_from(checked(NewCapsSerializer, dict(caps or {})), Caps)
    except ValidationError as error:
        faults = (f"{name}: {' '.join(said)}" for name, said in sentences_by_field(error).items())
        raise Refusal(f"In caps, {' '.join(faults)}") from None


def _request_of(blueprint: Blueprint, inputs: dict[str, Any]) -> RunRequest:
    """A flow that needs nothing of its script is stored as a plain one, which the studio can resume and retry."""
    script, document = blueprint.script, blueprint.document()
    try:
        if script.rows is not None:
            raise Refusal("It is a batch of a team, whose rows go over the script's variables.")
        portable = portable_inputs(blueprint)
        files = {
            each.input: InputFile(name=each.file.path.name, cell_types="", notation=each.file.notation.as_json())
            for each in blueprint.loops.values()
            if each.input and each.file
        }
        return RunRequest(document, portable, files)
    except Refusal as refusal:
        stored = {name: recordable(value) for name, value in inputs.items()}
        batch = None if script.rows is None else Batch(script.on_error)
        return RunRequest({**document, SCRIPT_ONLY: str(refusal)}, stored, batch=batch)


def _begin(request: RunRequest, draft: Any) -> Lease:
    run = record(request, Flow.named_as(Workspace.default(), draft), here=True)
    print(f"run {run.pk}", file=sys.stderr, flush=True)
    lease = claim_here(run.pk, Caps())
    if lease is None:
        raise Refusal("The run was cancelled before it began.")
    return lease
