"""Checks what a run is asked to do, and what a retry would reuse."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Any

from django.db import connection

from graph.batches import ROWS, check_columns, check_rows
from graph.cells import Notation, using_notation
from graph.cells.notation import FetchedFiles
from graph.fields import GivenFile
from graph.inputs import bind_inputs
from graph.plan import Plan
from graph.problems import Refusal
from graph.tiers import is_batched, sequential_fault
from graph.validator import check_fields
from graph.values import quote
from graph.wording import suggestion
from runtime.calls.reuse import Fresh
from runtime.edits import with_edits
from runtime.engine.dry_run import Forecast, dry_run
from runtime.engine.run import check_ready
from runtime.samples import Sampling, check_sample
from runtime.services import Services
from runtime.steps.subflow import Subflow
from runtime.usage import Caps
from studio.asks.assignees import check_assignees
from studio.execution.corrections import for_engine
from studio.execution.pins import pinned_services, pins_of
from studio.execution.results import DryRunResults, reuse_of
from studio.execution.services import services_for
from studio.execution.starting.edits import edits_after
from studio.execution.starting.repeats import full_run_before, just_started, later_runs, refuse_if_going
from studio.execution.starting.run_requests import (
    RunRequest,
    plan_of,
    plan_of_run,
    plan_of_version,
    reuse_columns,
)
from studio.execution.starting.sending import steps_before_mail
from studio.execution.threads import off_loop
from studio.flows.models import Flow, FlowVersion
from studio.runs import slots
from studio.runs.models import Iteration, Run
from studio.runs.paths import WIDTH
from studio.workspaces.models import Workspace


def as_retry(request: RunRequest, earlier: Run, plan: Plan) -> RunRequest:
    """A retry keeps the inputs that it is not given anew, and the items that were edited."""
    request = reusing(request, earlier)
    kept = {name: value for name, value in slots.stored_inputs(earlier).items() if name in plan.inputs}
    sources = {name: file for name, file in earlier.sources.items() if name in kept and name not in request.inputs}
    request = replace(request, chosen_notation=request.chosen_notation.or_else(_kept_notation(earlier, request)))
    inputs, sources = {**kept, **request.inputs}, {**sources, **request.sources}
    # A full retry has all of the earlier run's edits, and its own.
    latest = request.retry_of if request.retry_of and not request.retry_of.trial else earlier
    return replace(request, inputs=inputs, sources=sources, edits=edits_after(latest))


def reusing(request: RunRequest, earlier: Run) -> RunRequest:
    """The request as a retry of that run, with its caps. It follows the run's latest retry, in calls and in caps."""
    runs = [earlier, *later_runs(earlier)]
    latest = Run.objects.get(pk=runs[-1].pk) if len(runs) > 1 else earlier
    runs += filter(None, [full_run_before(latest)])

    def comes_next() -> None:
        if newer := later_runs(latest):
            raise just_started(newer[-1])
        for run in runs:
            refuse_if_going(run)

    comes_next()
    if child := next((run for run in runs if run.parent_id and not run.has_ended), None):
        raise Refusal(f"This child run is unfinished. Retry or resume the run that it belongs to, {child.root_id}.")
    caps = request.caps.over(caps_for_retry(latest).over(caps_for_retry(earlier)))
    return replace(request, retry_of=latest, caps=caps).provided(comes_next)


def caps_of(run: Run) -> Caps:
    """A child is held by the caps of the run at the top."""
    return Run.summaries().get(pk=run.root_id).caps if run.parent_id else run.caps


def caps_for_retry(run: Run) -> Caps:
    """Where a trial of the editor has no cap, the rest of the list gets that of the full run that it went on from."""
    full = full_run_before(run)
    return caps_of(run).over(full.caps) if full and run.from_editor else caps_of(run)


def _kept_notation(earlier: Run, request: RunRequest) -> Notation:
    """What was chosen for the earlier run, except where the retry's new files settle it themselves."""
    chosen, new = Notation.from_json(earlier.chosen_notation), request.notation
    unsettled = (None, "unsure")
    kept = chosen if new.decimal in unsettled else Notation()
    return replace(kept, dates=chosen.dates if new.dates in unsettled else None)


def services_of(request: RunRequest, workspace: Workspace) -> Services:
    """As the run would have them."""
    run = Run(trial=request.trial.size if request.trial else None, mail_to=request.mail_to, **reuse_columns(request))
    return replace(services_for(workspace), trial=run.as_trial)


def services_of_run(run: Run) -> Services:
    return replace(pinned_services(pins_of(run), run.workspace), trial=run.as_trial)


def typed_notation(request: RunRequest) -> Notation:
    """A script's "1.075" means the same every week, and must not become 1075 on the week that its file is German."""
    may_differ = request.notation.decimal in ("comma", "unsure")
    return request.chosen_notation.or_else(Notation("unsure" if may_differ else None))


def check(request: RunRequest, plan: Plan, workspace: Workspace) -> dict[str, Any]:
    """Gives the inputs as the flow will see them, or raises Refusal."""
    inputs = with_edits(bind_inputs(plan.inputs, request.inputs, typed_notation(request)), request.edits)
    if plan.batch:
        check_rows(inputs[ROWS])
    else:
        check_fields(plan, {name: GivenFile(file["name"], inputs[name]) for name, file in request.sources.items()})
    if request.batch:
        check_columns(of_one_row := plan_of(request.document), request.batch, inputs[ROWS])
        check_fields(of_one_row, {})
    if request.trial:
        check_sample(plan, request.trial)
    for name in request.fresh:
        if name not in plan.nodes:
            raise Refusal(f"The flow has no node {quote(name)} to run afresh.{suggestion(name, plan.nodes)}")
    check_family_ready(plan, services_of(request, workspace), request.caps)
    check_assignees(plan, workspace.pk)
    return inputs


def check_family_ready(plan: Plan, services: Services, caps: Caps, *, resuming: bool = False) -> None:
    """The flow, and those that it is known to run."""
    seen: set[int] = set()
    unchecked = [plan]
    while unchecked:
        each = unchecked.pop()
        try:
            check_ready(each, services, caps, resuming=resuming)
        except Refusal as refusal:
            raise refusal if each is plan else Refusal(f"In flow {quote(each.name)}: {refusal}") from None
        for node in each.nodes.values():
            version = services.flows.get(node.settings.flow) if isinstance(node.settings, Subflow) else None
            uses_batches = version and node.reachable and any(map(is_batched, plan_of_version(version).running()))
            if uses_batches and not resuming and (fault := sequential_fault(each, node)):
                raise Refusal(f"Step {quote(node.id)} cannot run a flow that uses a provider's batch {fault}")
            if version and version not in seen and node.reachable:
                seen.add(version)
                unchecked.append(plan_of_version(version))


def check_resumable(run: Run, caps: Caps) -> None:
    if not run.has_ended:
        check_family_ready(plan_of_run(run), services_of_run(run), caps.over(caps_of(run)), resuming=True)


def forecast(request: RunRequest, plan: Plan, flow: Flow, only: Sampling | None = None) -> Forecast:
    """What the run would reuse and call. With `only` it goes through those items, and is no trial for that."""
    run = Run(
        flow=flow, retry_of=request.retry_of, fresh=request.fresh, sources=request.sources, **reuse_columns(request)
    )
    if only:
        check_sample(plan, only)
    inputs, reuse = check(request, plan, flow.workspace), reuse_of(run, fresh_in(plan, run))
    services = replace(services_of(request, flow.workspace), plan_of=partial(off_loop, plan_of_version))
    fetched, corrections = FetchedFiles(request.chosen_notation), for_engine(run, plan, _version_of(request, flow))
    with (
        using_notation(
            request.notation, only_for=None if request.chosen_notation.is_for_all_text else inputs, fetched=fetched
        ),
        connection.cursor() as cursor,
    ):
        before_mail = () if services.trial else steps_before_mail(run, plan, services)
        results, sample = DryRunResults(run, cursor, request.edits, before_mail), only or request.trial
        return asyncio.run(dry_run(plan, inputs, services, results, reuse, trial=sample, corrections=corrections))


def _version_of(request: RunRequest, flow: Flow) -> FlowVersion:
    """A dry run makes none."""
    retried = request.retry_of.version if request.retry_of else None
    is_unchanged = retried and retried.document == request.document
    return retried if retried and is_unchanged else FlowVersion(flow=flow, document=request.document)


def fresh_in(plan: Plan, run: Run) -> Fresh:
    """A loop's name stands for its whole body. An item has failed if it did so the last time that it ended."""
    if not (names := run.fresh):
        return Fresh()
    named = {node.id for node in plan.nodes.values() if any(n.id in names for n in (node, *plan.loops_around(node)))}
    failed: set[tuple[str, str]] = set()
    holding: set[tuple[str, str]] = set()
    for run_id in reversed(run.earlier_runs()):
        rows = Iteration.objects.filter(run=run_id)
        if failed:
            # A trial of one step may have stopped short of the step that failed.
            succeeded = set(rows.filter(status="succeeded", run__target={}).values_list("loop", "identity"))
            failed, holding = failed - succeeded, holding - succeeded
        around: set[tuple[str, str]] = set()
        for loop, key, identity in rows.filter(status="failed").values_list("loop", "path", "identity"):
            failed.add((loop, identity))
            outer = plan.loops_around(plan.nodes[loop]) if loop in plan.nodes else ()
            around.update((each.id, key[: -WIDTH * depth]) for depth, each in enumerate(outer, 1))
        for loop, key in around:
            holding.update(rows.filter(loop=loop, path=key).values_list("loop", "identity"))
    return Fresh(frozenset(named), *(frozenset(identity for _, identity in items) for items in (failed, holding)))
