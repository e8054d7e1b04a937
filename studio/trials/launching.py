"""Starting a trial or a full run of the draft. What it reuses is decided here, so that every tab gets the same."""

from dataclasses import replace
from typing import Any

from graph.names import providers
from graph.plan import Plan, PlanNode
from graph.structural import ListSettings
from graph.validator import draft_plan
from graph.values import quote
from runtime.catalogue import catalogue
from runtime.samples import TRIAL_ITEMS, Sampling, sampled_loop
from runtime.target import Target
from runtime.usage import Caps
from studio.execution.starting.repeats import just_started, refuse_if_going
from studio.execution.starting.retrying import has_the_attached_files
from studio.execution.starting.run_requests import RunRequest, request_for
from studio.flows.models import Flow
from studio.trials.history import History, edited_items, held_up_runs, last_campaign, last_full_run, trial_caps
from studio.trials.sample import Sample
from studio.trials.staleness import Edits


def trial_request(
    flow: Flow, inputs: dict[str, Any], caps: Caps, target: Target | None, *, document: Any = None
) -> tuple[RunRequest, Plan]:
    """It reuses the last full run, and every trial since, and is refused while that run is making the same calls.

    A `document` is tried in place of the draft.
    """
    document = document or flow.draft
    request, plan = request_for(document, inputs, flow, target=target)
    whole, sampling = draft_plan(document, catalogue())[0], Sampling.from_json(flow.sample)
    if target and target.item and not target.on_sample:
        sampling = _before_item(flow, plan, target)
    elif (sampled := sampled_loop(whole, sampling)) and not plan.nodes[sampled.id].reachable:
        # The step comes before the loop that the sample is of.
        sampling = Sampling()
    full = last_full_run(flow)
    request = replace(request, trial=sampling, caps=caps.over(trial_caps(flow, full)))
    if full and not Edits(whole).any_since(full) and has_the_attached_files(full, plan):
        refuse_if_going(full)
        request = request.provided(lambda: refuse_if_going(full))
    return replace(request, from_editor=True, follows=full, edits=edited_items(flow, full)), plan


def full_request(
    flow: Flow, inputs: dict[str, Any], caps: Caps, *, afresh: bool, cancel_earlier: bool | None = None
) -> tuple[RunRequest, Plan]:
    """It keeps the caps of the last full run, or of a trial since. Unless it starts afresh it is a retry of that run,
    and reuses the same as a trial. The inputs are the draft's, as in its trials, and not the earlier run's.

    It cancels the runs that are held up. But one that a fresh start would only repeat has to be cancelled on purpose.
    """
    full = last_full_run(flow)
    kept = trial_caps(flow, full).over(full.caps if full else Caps())
    request, plan = request_for(
        flow.draft, inputs, flow, caps=caps.over(kept), begins_campaign=afresh, campaign=last_campaign(flow)
    )
    held_up = held_up_runs(flow, full)
    request = replace(
        request, replaces=[run for run in held_up if cancel_earlier is not False or (run == full and not afresh)]
    )

    def is_first() -> None:
        if (last := last_full_run(flow)) and last != full:
            raise just_started(last)

    if afresh and cancel_earlier and full in held_up:
        return request.provided(is_first), plan
    if afresh:
        return replace(request, refuses_duplicate=True), plan

    def comes_next() -> None:
        is_first()
        if full:
            refuse_if_going(full)

    comes_next()
    request = replace(request, retry_of=full, from_editor=True, follows=full, edits=edited_items(flow, full))
    return request.provided(comes_next), plan


def detour(request: RunRequest, plan: Plan) -> str | None:
    """A warning, if trying one step means running an earlier loop for more items than a trial does."""
    target, trial = request.target, request.trial
    if not target or target.on_sample or not trial or trial.kind != "first" or trial.size <= TRIAL_ITEMS:
        return None
    if (loop := _feeding_loop(plan, target)) is None:
        return None
    return (
        f"This item comes from the results of {quote(loop.title)}, which must first go through {trial.size:,} "
        "items. Their recorded results are reused, and any others are paid for."
    )


def _before_item(flow: Flow, plan: Plan, target: Target) -> Sampling:
    """The items that an earlier loop must go through, for the chosen item to be the one that the preview shows."""
    if not (feeding := _feeding_loop(plan, target)):
        return Sampling()
    trace = Sample(History(flow, plan), (), {}).trace(feeding)
    if trace and trace.run.sample:
        return Sampling.from_json(trace.run.sample)
    *_, outermost = plan.loops_around(plan.nodes[target.node])
    between = (each for each in providers(plan, outermost) if feeding in providers(plan, each))
    if not any(each.is_a(ListSettings) for each in between):
        return Sampling("first", max(TRIAL_ITEMS, target.item[0] + 1))
    # Any of the results may be part of the item, or decide its place.
    return Sampling("first", max(TRIAL_ITEMS, trace.run.loops.get(feeding.id, {}).get("total", 0) if trace else 0))


def _feeding_loop(plan: Plan, target: Target) -> PlanNode | None:
    """The earlier loop whose results make the list in which the chosen item is, if there is one."""
    outermost = list(plan.loops_around(plan.nodes[target.node]))[-1:]
    return next((each for loop in outermost for each in providers(plan, loop) if each.body), None)
