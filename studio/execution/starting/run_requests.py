"""What a new run is asked to do, and recording it."""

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
from runtime.target import Focus, focused_plan
from runtime.usage import Caps
from studio.asks.answering import open_asks
from studio.execution import lifecycle
from studio.execution.leases import term_end, this_process
from studio.execution.pins import pin
from studio.execution.scripts import refuse_if_script_only
from studio.execution.starting.repeats import full_run_before, refuse_if_going, refuse_if_twin_is_going
from studio.flows.attachments.keeping import Source, attached_inputs
from studio.flows.models import Flow, FlowVersion
from studio.runs import slots
from studio.runs.models import Run
from studio.runs.models.run import notation_of


@dataclass(frozen=True)
class Order:
    document: Any
    inputs: Mapping[str, Any]
    sources: Mapping[str, Source] = field(default_factory=dict)
    trial: int | None = None
    caps: Caps = field(default_factory=Caps)
    retry_of: Run | None = None
    fresh: Sequence[str] = ()
    batch: Batch | None = None
    edits: Sequence[ListEdits] = ()
    focus: Focus | None = None
    reuses_from: int | None = None
    chosen_notation: Notation = NO_NOTATION
    is_sole: bool = False
    """It is refused while a run of the same version on the same inputs is going."""
    preconditions: Sequence[Callable[[], None]] = ()
    """Called under the flow's lock. Each raises Conflict if what the order was worked out from has changed."""

    def provided(self, precondition: Callable[[], None]) -> "Order":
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


@dataclass(frozen=True)
class Firing:
    """The occasion on which a trigger starts a run."""

    trigger_id: uuid.UUID
    name: str
    version: FlowVersion
    claim: Callable[[], None]
    """Called in the transaction that records the run, which it undoes by raising."""


def order_for(
    document: Any, given: Mapping[str, Any], attached_to: Flow | None = None, batch: Batch | None = None, **terms: Any
) -> tuple[Order, Plan]:
    """That flow's files fill the inputs that are not given."""
    plan = focused_plan(document, terms["focus"]) if terms.get("focus") else plan_of(document, batch)
    attached, sources = attached_inputs(attached_to, plan.inputs.keys() - given.keys()) if attached_to else ({}, {})
    return Order(document, {**attached, **given}, sources, batch=batch, **terms), plan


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
    if run.focus:
        return focused_plan(run.version.document, Focus(**run.focus))
    return batched(plan_of_version(run.version_id), run.as_batch)


def next_number(flow: Flow) -> int:
    last = flow.runs.order_by("-number").values_list("number", flat=True).first() or 0
    return max(last, Flow.with_deleted().values_list("last_erased_run", flat=True).get(pk=flow.pk)) + 1


def record(
    order: Order,
    flow: Flow,
    *,
    here: bool = False,
    user: Any = None,
    origin: Origin | None = None,
    firing: Firing | None = None,
) -> Run:
    """Queues a run of an order that has been checked: for the studio, for this process if `here`, or for its parent."""
    inputs = {name: slots.store(flow.workspace_id, value) for name, value in order.inputs.items()}
    edits = slots.store(flow.workspace_id, list(order.edits)) if order.edits else {}
    pins = None if origin else pin(order.document, flow.workspace)
    with transaction.atomic():
        flow.lock()
        retried = None if origin else order.retry_of
        if retried:
            _hold_for_retry(retried)
        for precondition in order.preconditions:
            precondition()
        if retried:
            _take_the_place_of(retried, is_trial=bool(order.trial))
        cause = origin or firing
        run = Run(
            workspace_id=flow.workspace_id,
            flow=flow,
            version=cause.version if cause else flow.version_of(order.document),
            number=next_number(flow),
            started_by=user,
            retry_of=order.retry_of,
            inputs=inputs,
            sources=dict(order.sources),
            chosen_notation=order.chosen_notation.as_json(),
            trial=order.trial,
            focus=asdict(order.focus) if order.focus else {},
            reuses_from=order.reuses_from,
            fresh=list(order.fresh),
            batch=asdict(order.batch) if order.batch else {},
            edits=edits,
            pins=pins or {},
            max_tokens=order.caps.max_tokens,
            max_cost=order.caps.max_cost,
            supervised=not here,
            # What killed the processes of a run is likely to kill those of its retry.
            deaths=min(order.retry_of.deaths, lifecycle.SUSPECT_AFTER) if order.retry_of else 0,
        )
        if order.is_sole:
            refuse_if_twin_is_going(run)
        if here:
            run.lease_owner, run.lease_until = this_process(), term_end()
        if origin:
            run.parent, run.parent_node, run.parent_path = origin.parent, origin.node, origin.path
            run.ancestry, run.started_by_id = origin.parent.line, origin.parent.started_by_id
        if firing:
            firing.claim()
            run.trigger_id, run.firing = firing.trigger_id, firing.name
        run.save(force_insert=True)
        lifecycle.tell_workers(run)
    return run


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
