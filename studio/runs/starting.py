"""Checks what a run is asked to do, and records it."""

import asyncio
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.db import transaction
from django.db.models import Max

from graph.inputs import bind_inputs
from graph.plan import Plan
from graph.problems import Refusal
from graph.templates.errors import suggestion
from graph.validator import compile_plan
from graph.values import quote
from runtime.catalogue import catalogue
from runtime.dry_run import Forecast, dry_run
from runtime.engine import check_ready
from runtime.reuse import Fresh
from runtime.usage import Caps
from studio.flows.models import Flow
from studio.runs import slots
from studio.runs.journal import recorded_outputs
from studio.runs.leases import term_end, this_process
from studio.runs.lifecycle import pause_if_abandoned
from studio.runs.models import MOVING, Iteration, Run
from studio.runs.services import services_for
from studio.runs.threads import off_loop
from studio.workspaces.models import Workspace


@dataclass(frozen=True)
class Order:
    """What a new run is asked to do."""

    document: Any
    inputs: Mapping[str, Any]
    sources: Mapping[str, str] = field(default_factory=dict)
    trial: int | None = None
    caps: Caps = field(default_factory=Caps)
    retry_of: Run | None = None
    fresh: Sequence[str] = ()

    def retrying(self, earlier: Run, plan: Plan) -> "Order":
        """As a retry, which keeps the inputs that it is not given anew."""
        pause_if_abandoned(earlier.pk)
        earlier.refresh_from_db(fields=["status"])
        if earlier.status in MOVING:
            raise Refusal("The run is still going. Wait for it, or pause or cancel it, and then retry it.")
        kept = {name: value for name, value in slots.stored_inputs(earlier).items() if name in plan.inputs}
        sources = {name: file for name, file in earlier.sources.items() if name in kept and name not in self.inputs}
        return replace(self, inputs={**kept, **self.inputs}, sources={**sources, **self.sources}, retry_of=earlier)


def plan_of(document: Any) -> Plan:
    return compile_plan(document, catalogue())


def check(order: Order, plan: Plan, workspace: Workspace) -> dict[str, Any]:
    """Gives the inputs as the flow will see them, or raises Refusal."""
    inputs = bind_inputs(plan.inputs, order.inputs)
    for name in order.fresh:
        if name not in plan.nodes:
            raise Refusal(f"The flow has no node {quote(name)} to run afresh.{suggestion(name, plan.nodes)}")
    check_ready(plan, services_for(workspace), order.caps)
    return inputs


def check_resumable(run: Run, caps: Caps) -> None:
    if not run.has_ended:
        check_ready(plan_of(run.version.document), services_for(run.workspace), caps)


def record(order: Order, flow: Flow, *, supervised: bool, user: Any = None) -> Run:
    """Queues a run of an order that has been checked. One that is not supervised is reserved for this process."""
    inputs = {name: slots.store(flow.workspace_id, value) for name, value in order.inputs.items()}
    with transaction.atomic():
        flow = Flow.objects.select_for_update().get(pk=flow.pk)
        return Run.objects.create(
            workspace_id=flow.workspace_id,
            flow=flow,
            version=flow.version_of(order.document),
            number=(flow.runs.aggregate(last=Max("number"))["last"] or 0) + 1,
            started_by=user,
            retry_of=order.retry_of,
            inputs=inputs,
            sources=dict(order.sources),
            trial=order.trial,
            fresh=list(order.fresh),
            max_tokens=order.caps.max_tokens,
            max_cost=order.caps.max_cost,
            supervised=supervised,
            lease_owner="" if supervised else this_process(),
            lease_until=None if supervised else term_end(),
        )


def forecast(order: Order, plan: Plan, earlier: Run) -> Forecast:
    """What the retry would reuse and call."""
    inputs, runs = check(order, plan, earlier.workspace), earlier.lineage()

    async def outputs(key: str) -> list[Any]:
        return await off_loop(recorded_outputs, runs, key)

    fresh = fresh_in(plan, order.fresh, runs)
    return asyncio.run(dry_run(plan, inputs, services_for(earlier.workspace), outputs, trial=order.trial, fresh=fresh))


def fresh_in(plan: Plan, names: Sequence[str], earlier_runs: Sequence[uuid.UUID]) -> Fresh:
    """A loop's name stands for its whole body. An item has failed if it did so the last time that it ended."""
    if not names:
        return Fresh()
    named = {node.id for node in plan.nodes.values() if any(n.id in names for n in (node, *plan.loops_around(node)))}
    failed: set[tuple[str, str]] = set()
    for run_id in reversed(earlier_runs):
        ended = Iteration.objects.filter(run=run_id).values_list("loop", "identity")
        if failed:
            failed.difference_update(ended.filter(status="succeeded"))
        failed.update(ended.filter(status="failed"))
    return Fresh(frozenset(named), frozenset(identity for _, identity in failed))
