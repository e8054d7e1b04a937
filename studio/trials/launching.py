"""Starting a trial or a full run of the draft. What it reuses is decided here, so that every tab gets the same."""

from dataclasses import replace
from typing import Any

from graph.plan import Plan, PlanNode
from graph.values import quote
from runtime.focus import Focus
from studio.flows.models import Flow
from studio.runs.starting import checks
from studio.runs.starting.orders import Order, order_for
from studio.trials.history import edited_items, last_full_run
from studio.trials.staleness import providers

TRIAL_ITEMS = 3


def trial_order(flow: Flow, inputs: dict[str, Any], focus: Focus | None) -> tuple[Order, Plan]:
    """It reuses the last full run, and every trial since."""
    order, plan = order_for(flow.draft, inputs, flow, focus=focus)
    items = max(TRIAL_ITEMS, focus.item[0] + 1) if focus and _feeding_loop(plan, focus) else TRIAL_ITEMS
    full = last_full_run(flow)
    order = replace(order, trial=items)
    return replace(order, reuses_from=full.number if full else 0, edits=edited_items(flow, full)), plan


def full_order(flow: Flow, inputs: dict[str, Any], *, afresh: bool) -> tuple[Order, Plan]:
    """Unless it starts afresh it reuses the same as a trial, and is a retry of that full run."""
    order, plan = order_for(flow.draft, inputs, flow)
    full = last_full_run(flow)
    if afresh:
        return order, plan
    edits = edited_items(flow, full)
    if full is None:
        return replace(order, reuses_from=0, edits=edits), plan
    # The inputs are the draft's, as in its trials, and not those that the earlier run was given.
    retry = checks.as_retry(order, full, plan)
    return replace(order, retry_of=retry.retry_of, reuses_from=full.number, edits=edits), plan


def detour(order: Order, plan: Plan) -> str | None:
    """A warning, if trying one step means running an earlier loop for more items than a trial does."""
    loop = _feeding_loop(plan, order.focus) if order.focus and order.trial != TRIAL_ITEMS else None
    if loop is None:
        return None
    return (
        f"This item comes from the results of {quote(loop.title)}, which must first go through {order.trial:,} items. "
        "Their recorded results are reused, and any others are paid for."
    )


def _feeding_loop(plan: Plan, focus: Focus) -> PlanNode | None:
    """The earlier loop whose results make the list in which the chosen item is, if there is one."""
    outermost = list(plan.loops_around(plan.nodes[focus.node]))[-1:]
    return next((each for loop in outermost for each in providers(plan, loop) if each.body), None)
