"""What a new run is asked to do, and recording it."""

import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Any

from django.db import transaction

from graph.batches import Batch, batch_plan
from graph.cells import NO_NOTATION, Notation
from graph.plan import Plan
from graph.problems import Refusal
from graph.validator import compile_plan
from runtime.catalogue import catalogue
from runtime.edits import ListEdits
from runtime.samples import Sampling
from runtime.target import Target, targeted_plan
from runtime.usage import Caps
from studio.asks.models import open_asks
from studio.execution import lifecycle
from studio.execution.leases import QUARANTINE_AFTER, term_end, this_process
from studio.execution.pins import pin
from studio.execution.scripts import refuse_if_script_only
from studio.execution.starting.duplicates import refuse_duplicate, started_before
from studio.execution.starting.repeats import full_run_before, refuse_if_going, refuse_out_of_turn
from studio.flows.attachments.attaching import InputFile, attached_inputs
from studio.flows.models import Flow, FlowVersion
from studio.runs import slots
from studio.runs.models import Run
from studio.runs.models.run import notation_of
from studio.runs.new_rows import BY_HAND
from studio.storage.references import keep_named


@dataclass(frozen=True)
class RunRequest:
    document: Any
    inputs: Mapping[str, Any]
    sources: Mapping[str, InputFile] = field(default_factory=dict)
    entered: Sequence[str] = ()
    """The inputs that a form has asked for."""
    runner: str = ""
    """Who has filled in which form. The run's retries and children are theirs too."""
    trial: Sampling | None = None
    mail_to: str = ""
    """For a trial, the address to which it sends its mail, in place of showing it."""
    caps: Caps = field(default_factory=Caps)
    retry_of: Run | None = None
    reuse: bool = False
    """It takes the flow's results, whichever run made them."""
    fresh: Sequence[str] = ()
    batch: Batch | None = None
    edits: Sequence[ListEdits] = ()
    target: Target | None = None
    from_editor: bool = False
    """It is a trial or Run all, and so no retry, though it may take the place of `retry_of`."""
    follows: Run | None = None
    """For the editor, the flow's last full run."""
    begins_campaign: bool = False
    """It is the editor's Start afresh, after which no earlier mail counts for Run all."""
    campaign: int = 0
    """For Run all, the stamp of the flow's last such run."""
    replaces: Sequence[Run] = ()
    """Unfinished runs that end as cancelled when it starts, so that their questions are not answered twice."""
    variant: str = ""
    first_of_set: Run | None = None
    """Of the variants' trials that start together. It takes that one's results as a retry would."""
    chosen_notation: Notation = NO_NOTATION
    refuses_duplicate: bool = False
    """It is refused while a run of the same version on the same inputs is going or waiting."""
    name: str = ""
    idempotency_key: str = ""
    """If a run of the flow has this key, `record` gives that run and starts none."""
    preconditions: Sequence[Callable[[], None]] = ()
    """Called under the flow's lock. Each raises Conflict if what the run request was worked out from has changed."""

    def provided(self, precondition: Callable[[], None]) -> "RunRequest":
        return replace(self, preconditions=(*self.preconditions, precondition))

    @property
    def notation(self) -> Notation:
        return notation_of(self.chosen_notation, self.sources.values())


@dataclass(frozen=True)
class Origin:
    """The step that starts a child run."""

    parent: Run
    node: str
    path: str
    version: FlowVersion
    within: dict[str, Any]
    afresh: bool


@dataclass(frozen=True)
class TriggerEvent:
    """The occasion on which a trigger starts a run."""

    trigger_id: uuid.UUID
    name: str
    version: FlowVersion
    claim: Callable[[], None]
    """Called in the transaction that records the run, which it undoes by raising."""


def request_for(
    document: Any, given: Mapping[str, Any], attached_to: Flow | None = None, batch: Batch | None = None, **terms: Any
) -> tuple[RunRequest, Plan]:
    """That flow's files fill the inputs that are not given."""
    plan = targeted_plan(document, terms["target"]) if terms.get("target") else plan_of(document, batch)
    attached, sources = attached_inputs(attached_to, plan.inputs.keys() - given.keys()) if attached_to else ({}, {})
    return RunRequest(document, {**attached, **given}, sources, batch=batch, **terms), plan


def plan_of(document: Any, batch: Batch | None = None) -> Plan:
    refuse_if_script_only(document)
    return batched(compile_plan(document, catalogue()), batch)


def batched(plan: Plan, batch: Batch | None) -> Plan:
    return batch_plan(plan, batch, catalogue()) if batch else plan


@lru_cache(maxsize=32)
def plan_of_version(version_id: int) -> Plan:
    """A version never changes, and a loop may run one for each of its items."""
    return plan_of(FlowVersion.objects.get(pk=version_id).document)


def plan_of_run(run: Run) -> Plan:
    if run.target:
        return targeted_plan(run.version.document, Target(**run.target))
    return batched(plan_of_version(run.version_id), run.as_batch)


def next_number(flow: Flow) -> int:
    last = flow.runs.order_by("-number").values_list("number", flat=True).first() or 0
    return max(last, Flow.with_deleted().values_list("last_erased_run", flat=True).get(pk=flow.pk)) + 1


def reuse_columns(request: RunRequest, origin: Origin | None = None) -> dict[str, Any]:
    """The run's place among those whose results it may take."""
    earlier = origin.parent if origin else request.follows or request.retry_of
    # Another machine's clock may be ahead.
    stamp = max(time.time_ns() // 1000, earlier.stamp + 1 if earlier else 0)
    own = {"stamp": stamp, "chain": stamp, "since": stamp, "reuse": request.reuse, "runner": request.runner}
    own["campaign"] = stamp if request.begins_campaign else request.campaign
    if request.first_of_set:
        own["since"] = request.first_of_set.since
    if request.from_editor:
        return own | {"chain": earlier.chain if earlier else 0, "reuse": True, "from_editor": True}
    if earlier is None:
        return own
    kept = {name: getattr(earlier, name) for name in ("chain", "since", "campaign", "from_editor", "within", "runner")}
    if origin is None:
        return own | kept | {"reuse": request.reuse or earlier.reuse}
    kept["within"] = origin.within
    return kept | (
        {"stamp": stamp, "since": stamp} if origin.afresh else {"stamp": earlier.stamp, "reuse": earlier.reuse}
    )


def _series_of(request: RunRequest, user: Any, event: TriggerEvent | None) -> str:
    """Empty for a run that is neither compared with others, nor they with it."""
    retried = None if request.from_editor else request.retry_of
    if request.trial or request.target or (retried and retried.within):
        return ""
    if event:
        return f"{event.trigger_id} {user.pk}" if user else str(event.trigger_id)
    return (retried and retried.series) or BY_HAND


def record(
    request: RunRequest,
    flow: Flow,
    *,
    here: bool = False,
    user: Any = None,
    origin: Origin | None = None,
    trigger_event: TriggerEvent | None = None,
) -> Run:
    """Queues a run whose request has been checked: for the studio, for this process if `here`, or for its parent."""
    inputs = {name: slots.store_content(flow.workspace_id, value) for name, value in request.inputs.items()}
    edits = slots.store(flow.workspace_id, list(request.edits)) if request.edits else {}
    pins = None if origin else pin(request.document, flow.workspace)
    with transaction.atomic():
        flow.lock()
        retried = None if origin else request.retry_of
        if retried:
            _hold_for_retry(retried)
        for precondition in request.preconditions:
            precondition()
        if retried:
            _take_the_place_of(retried, is_trial=bool(request.trial))
        if not origin and (retried or request.reuse or request.from_editor):
            _stop_replays(flow)
        cause = origin or trigger_event
        run = Run(
            workspace_id=flow.workspace_id,
            flow=flow,
            version=cause.version if cause else flow.version_of(request.document, of_variant=bool(request.variant)),
            number=next_number(flow),
            name=request.name,
            started_by=user,
            idempotency_key=request.idempotency_key,
            retry_of=request.retry_of,
            inputs=inputs,
            sources=dict(request.sources),
            entered=list(request.entered),
            chosen_notation=request.chosen_notation.as_json(),
            trial=request.trial.size if request.trial else None,
            sample=request.trial.as_json() if request.trial and request.trial.kind != "first" else {},
            target={name: value for name, value in asdict(request.target).items() if value is not False}
            if request.target
            else {},
            variant=request.variant,
            mail_to=origin.parent.mail_to if origin else request.mail_to,
            **reuse_columns(request, origin),
            series="" if origin else _series_of(request, user, trigger_event),
            fresh=list(request.fresh),
            batch=asdict(request.batch) if request.batch else {},
            edits=edits,
            pins=pins or {},
            max_tokens=request.caps.max_tokens,
            max_cost=request.caps.max_cost,
            supervised=not here,
            # What killed the processes of a run is likely to kill those of its retry.
            deaths=min(request.retry_of.deaths, QUARANTINE_AFTER) if request.retry_of else 0,
        )
        if first := started_before(run):
            return first
        if request.refuses_duplicate:
            refuse_duplicate(run)
        for replaced in request.replaces:
            lifecycle.cancel_if_unfinished(replaced.pk)
        if here:
            refuse_out_of_turn(run)
            run.lease_owner, run.lease_until = this_process(), term_end()
        if origin:
            run.parent, run.parent_node, run.parent_path = origin.parent, origin.node, origin.path
            run.ancestry, run.started_by_id = origin.parent.line, origin.parent.started_by_id
        if trigger_event:
            trigger_event.claim()
            run.trigger_id, run.trigger_event = trigger_event.trigger_id, trigger_event.name
        elif retried and _goes_on_with_form(run, retried):
            run.trigger_id, run.trigger_event = retried.trigger_id, f"{retried.triggered_by} retry {run.pk.hex}"
        run.save(force_insert=True)
        keep_named(run, run.workspace_id, run.inputs, run.sources, run.edits)
        lifecycle.tell_workers(run)
    return run


def _goes_on_with_form(retry: Run, earlier: Run) -> bool:
    """Whoever filled in the form is shown such a retry as their run, so it must have no other rows or values."""
    has_the_same = all(earlier.inputs.get(name) == slot for name, slot in retry.inputs.items())
    return earlier.is_of_form and has_the_same


def _hold_for_retry(earlier: Run) -> None:
    # Retention takes this lock too, and then looks for retries.
    if not Run.objects.select_for_update().filter(pk=earlier.root_id).values("pk").first():
        raise Refusal("The run that this would retry was old, and has just been erased. Start a new run.")


def _take_the_place_of(earlier: Run, *, is_trial: bool) -> None:
    """Resumed, it would pay for the same calls, and ask the same questions. A trial leaves the rest to it."""
    if not is_trial or open_asks(earlier).exists():
        lifecycle.cancel_if_unfinished(earlier.pk)
    if not is_trial and (full := full_run_before(earlier)):
        _hold_for_retry(full)
        refuse_if_going(full)
        lifecycle.cancel_if_unfinished(full.pk)


def _stop_replays(flow: Flow) -> None:
    """A cancelled run's replay turns requests into results, and this run could look for each just at the wrong time."""
    for run_id in (
        flow.runs.filter(has_unread_answers=True).order_by().exclude(lease_owner="").values_list("pk", flat=True)
    ):
        with lifecycle.holding(run_id) as run:
            lifecycle.disown(run, run.status, deaths=0)
