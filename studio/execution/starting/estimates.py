"""What people are told before a run starts or goes on: its calls, their cost, and whether it is large."""

import asyncio
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import takewhile
from typing import Any

from graph.datasets import Dataset
from graph.differences import MODEL_PRICING
from graph.files import is_file
from graph.names import providers
from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from graph.structural import ListSettings
from runtime.datasets.indexed import indexed
from runtime.edits import count_edited
from runtime.engine.dry_run import Forecast
from runtime.errors import StepError
from runtime.files import Files
from runtime.models.attachments import Attachments, parts_of
from runtime.models.tokens import BYTES_PER_TOKEN
from runtime.samples import MOST_SAMPLED, Sampling, feeding_loops, sampled_loop
from runtime.services import Services
from runtime.steps.email import Email
from runtime.steps.llm import Llm
from runtime.steps.subflow import Subflow
from runtime.usage import Caps
from studio.asks.models import open_asks
from studio.execution.starting import checks
from studio.execution.starting.efforts import (
    MEASURED_CALLS,
    MOST_CALLS,
    RECENT_RUNS,
    Effort,
    efforts_of,
    paced_seconds,
    width,
)
from studio.execution.starting.extrapolation import SECONDS_DOUBT, Totals, Tried
from studio.execution.starting.forecasts import from_first_items, most_items, workload_of
from studio.execution.starting.retrying import is_call
from studio.execution.starting.run_requests import RunRequest, plan_of_run, plan_of_version
from studio.execution.starting.savings import FEW_CALLS, FEW_DOLLARS, savings_of
from studio.execution.starting.sending import Change, changes
from studio.execution.starting.step_costs import StepCosts, Terms, Workload
from studio.flows.models import Flow
from studio.runs.models import ItemEdit, Run

# A run whose documents may exceed this is large, before a trial has shown their cost.
FEW_BYTES = 1_000_000
SAMPLED_DOCUMENTS = 10


def of_request(request: RunRequest, plan: Plan, flow: Flow, forecast: Forecast | None = None) -> dict[str, Any]:
    # The caps are there to be changed after this, so one that cannot be kept must not hide it.
    forecast = forecast or _forecast(replace(request, caps=Caps()), plan, flow)
    services = checks.services_of(request, flow.workspace)
    lists = [indexed(request.inputs[name]) for name in request.sources]
    size = sum(each.size for each in lists)
    if any(node.is_a(Llm) and node.config.get("attachments") for node in plan.nodes.values()):
        size += sum(_picture_tokens(each, Files(services.storage)) for each in lists) * BYTES_PER_TOKEN
    defaults = {name: declared.default for name, declared in plan.inputs.items()}
    edited = count_edited({**defaults, **request.inputs}, request.edits)
    is_long = size * (_share_tried(forecast, plan) if request.trial else 1) > FEW_BYTES
    described = _described(
        forecast, plan, flow, services, request.trial, has_long_inputs=is_long, with_savings=not request.trial
    )
    return described | {"edited": edited, "caps": request.caps, "replaces": list(map(_replaced, request.replaces))}


def _replaced(run: Run) -> dict[str, Any]:
    return {"id": run.pk, "number": run.number, "status": run.status, "questions": open_asks(run).count()}


def _forecast(request: RunRequest, plan: Plan, flow: Flow) -> Forecast:
    if not any(map(is_call, plan.nodes.values())):
        checks.check(request, plan, flow.workspace)
        return Forecast()
    if request.retry_of or request.trial or request.reuse:
        return checks.forecast(request, plan, flow)
    forecast, is_scaled = from_first_items(request, plan, flow)
    if request.from_editor and is_scaled:
        _count_samples_results(forecast, request, plan, flow)
    return forecast


def _picture_tokens(documents: Dataset, store: Files) -> int:
    """Of all its items' pages, going by the first that can be read."""
    rows = documents.load(0, min(len(documents), SAMPLED_DOCUMENTS))
    files = [row["file"] for row in rows if isinstance(row, dict) and is_file(row.get("file")) and "problem" not in row]
    tokens = []
    for file in files:
        with suppress(StepError):
            tokens.append(Attachments(asyncio.run(parts_of(store, [file]))).picture_tokens)
    return sum(tokens) * len(documents) // max(1, len(tokens))


def of_rest(run: Run) -> dict[str, Any]:
    """The items that are left are taken to call as often as those that have ended."""
    plan, forecast = plan_of_run(run), Forecast()
    ended = {step["node"] for step in run.steps if step.get("status") in (None, "failed", "skipped")}
    for top in () if run.has_ended else (node for node in plan.top.nodes if node.id not in ended):
        counts = run.loops.get(top.id)
        done = counts["succeeded"] + counts["failed"] if counts else 0
        left = counts["total"] - done if counts else 1
        if counts:
            forecast.lengths[top.id] = left, left
        for node in (each for each in top.walk() if is_call(each) and each.reachable and left):
            if node is top or (counts and node.parent == top.id):
                forecast.possible[node.id] = left
            elif done and (made := sum(run.node_counts.get(node.id, {}).values())):
                forecast.possible[node.id] = math.ceil(made * left / done)
            else:
                forecast.uncounted.add(node.id)
    described = _described(forecast, plan, run.flow, checks.services_of_run(run), run.sampling)
    return described | {"edited": 0, "waiting_edits": ItemEdit.objects.filter(run=run).count(), "caps": run.caps}


def changes_sent(plan: Plan, forecast: Forecast, services: Services) -> list[Change]:
    """Those of the steps that are not wholly reused."""
    called = {*forecast.calls, *forecast.possible, *forecast.uncounted}
    return [_counted(change, forecast) for change in changes(plan, services) if change.node in called]


def _counted(change: Change, forecast: Forecast) -> Change:
    """A child run may send any number of mails."""
    if not change.mail or change.flow or change.node in forecast.uncounted:
        return change
    sure, possible = forecast.calls[change.node], forecast.possible[change.node]
    return replace(change, mail=replace(change.mail, count=sure + possible, is_exact=not possible))


def _described(
    forecast: Forecast,
    plan: Plan,
    flow: Flow,
    services: Services,
    trial: Sampling | None,
    *,
    has_long_inputs: bool = False,
    with_savings: bool = False,
) -> dict[str, Any]:
    steps = [node for node in plan.nodes.values() if is_call(node)]
    terms = {node: Terms.of(node, is_trial=services.trial is not None) for node in steps}
    workloads = {node: workload_of(forecast, node) for node in steps}
    costs = dict(_latest_costs({node: each for node, each in workloads.items() if each.rows}, plan, flow))
    estimate = _estimate(terms, workloads, costs, forecast, plan, flow, services)
    most = {node: _most_calls(node, forecast, plan, services, trial) for node in steps}
    if estimate and estimate["cost"] is not None:
        is_dear = estimate["cost"] > FEW_DOLLARS
    else:
        is_dear = has_long_inputs and any(calls and node.is_a(Llm) for node, calls in most.items())
    sure = {
        node: replace(workloads[node], rows=forecast.calls[node.id], repeats=0).calls(terms[node]) for node in steps
    }
    savings = savings_of(flow.workspace, plan, workloads, costs) if with_savings else []
    return {
        "reused": forecast.reused.total(),
        "calls": {node.id: calls for node, calls in sure.items() if calls},
        "steps": [
            {
                "node": node.id,
                "title": node.title,
                "kind": node.kind.info.name,
                "reused": forecast.reused[node.id],
                "shared": forecast.shared[node.id],
                "calls": sure[node],
                "possible": None if node.id in forecast.uncounted else workloads[node].calls(terms[node]) - sure[node],
                "rows_per_call": terms[node].rows_per_call,
                "tier": terms[node].tier,
            }
            for node in steps
            if node.kind
        ],
        "changes": [asdict(change) for change in changes_sent(plan, forecast, services)],
        "estimate": estimate,
        "savings": [asdict(saving) for saving in savings],
        "is_large": is_dear or sum(most.values()) > FEW_CALLS,
    }


def _count_samples_results(forecast: Forecast, request: RunRequest, plan: Plan, flow: Flow) -> None:
    """Most of a sample lies beyond the first items. Of several samples, the largest is counted."""
    recent = flow.runs.only("flow", "number", "trial", "sample", "loops").order_by("-number")[:RECENT_RUNS]
    sampled = (run for run in recent if run.sample)
    if run := max(
        sampled, key=lambda run: max((each["total"] for each in run.loops.values()), default=0), default=None
    ):
        # The draft may no longer allow that sample.
        with suppress(Refusal):
            further = checks.forecast(request, plan, flow, run.sampling).reused - forecast.reused
            forecast.reused.update(further)
            forecast.calls.subtract(further & forecast.calls)


def _share_tried(forecast: Forecast, plan: Plan) -> float:
    """How much of the files a trial may give to a model. A step outside the loops may read them whole."""

    def share(top: PlanNode) -> float:
        taken, whole = forecast.lengths.get(top.id, (1, 1))
        return (taken if top.only_item is None else 1) / max(whole, 1)

    asking = (top for top in plan.top.nodes if any(node.is_a(Llm) for node in top.walk()))
    return max(map(share, asking), default=0)


def _most_calls(node: PlanNode, forecast: Forecast, plan: Plan, services: Services, trial: Sampling | None) -> float:
    """Where a list depends on an answer that is still to come, its loop's own bounds decide."""

    def items(loop: PlanNode) -> int:
        if loop.only_item is not None:
            return 1
        if loop.id in forecast.lengths:
            return forecast.lengths[loop.id][0]
        if not trial or loop.parent:
            return most_items(loop)
        if trial.kind == "first":
            return min(most_items(loop), trial.size)
        # After a sample of named rows, a later loop takes all that is made of them.
        sampled = sampled_loop(plan, trial)
        if trial.names_rows and loop is not sampled and not _takes_a_row_each(plan, loop):
            return most_items(loop)
        if sampled and sampled.id in forecast.lengths:
            return min(most_items(loop), forecast.lengths[sampled.id][0])
        return min(most_items(loop), MOST_SAMPLED if trial.column else trial.size)

    times = forecast.calls[node.id] + forecast.possible[node.id]
    if node.id in forecast.uncounted:
        times = max(times, math.prod(map(items, plan.loops_around(node))))
    return times and times * _calls_each_time(node, services, frozenset())


def _takes_a_row_each(plan: Plan, loop: PlanNode) -> bool:
    """Whether its list comes from an earlier loop, and has at most one row for each of that loop's items."""
    sources = list(takewhile(lambda each: not each.body, providers(plan, loop, rows_only=True)))
    keep_rows = (isinstance(each.settings, ListSettings) and each.settings.gives != "parts" for each in sources)
    return any(feeding_loops(plan, loop)) and all(keep_rows)


def _calls_each_time(node: PlanNode, services: Services, callers: frozenset[int]) -> float:
    if not isinstance(node.settings, Subflow):
        return 1
    version = services.flows.get(node.settings.flow)
    if not version or version in callers:
        return math.inf
    child = plan_of_version(version)
    counts = ((each, math.prod(map(most_items, child.loops_around(each)))) for each in child.nodes.values())
    inside = callers | {version}
    return sum(times * _calls_each_time(each, services, inside) for each, times in counts if times and is_call(each))


def _estimate(
    terms: Mapping[PlanNode, Terms],
    workloads: Mapping[PlanNode, Workload],
    costs: Mapping[PlanNode, StepCosts],
    forecast: Forecast,
    plan: Plan,
    flow: Flow,
    services: Services,
) -> dict[str, Any] | None:
    """Each row that may be answered is taken to cost what its step's latest did, under the step's present terms."""
    to_make = {node: calls for node, workload in workloads.items() if (calls := workload.calls(terms[node]))}
    measured = {node: costs[node] for node in to_make if node in costs}
    if not measured or (any(node.is_a(Llm) for node in to_make) and not any(node.is_a(Llm) for node in measured)):
        return None
    totals, paced = Totals(), 0.0
    for node, each in measured.items():
        efforts, at_once = each.efforts(terms[node]), min(to_make[node], math.prod(map(width, plan.loops_around(node))))
        totals.add_usage(each.tried, efforts, each.items)
        seconds = each.tried.mean_of(efforts, lambda effort: effort.seconds, SECONDS_DOUBT)
        totals.seconds += seconds * (each.items / at_once)
        if not (services.trial and node.is_a(Email)):
            paced += paced_seconds(flow.workspace, efforts) * each.workload.rows / len(efforts)
    totals.seconds = totals.seconds.at_least(paced)
    totals.tiers = [terms[node].tier for node in terms if node in to_make or node.id in forecast.uncounted]
    unmeasured = any(node.is_a(Llm) or node.is_a(Subflow) for node in to_make.keys() - measured.keys())
    is_least = unmeasured or any(node.id in forecast.uncounted for node in terms)
    bases = (each.tried.basis for node, each in measured.items() if each.run.trial and node.parent)
    return asdict(totals.estimate(next(bases, None))) | {"is_least": is_least}


def _latest_costs(
    workloads: Mapping[PlanNode, Workload], plan: Plan, flow: Flow
) -> Iterator[tuple[PlanNode, StepCosts]]:
    """From the latest run in which the step called the same model as it does now, if it calls one.

    A random sample comes before it, if the step's settings were the same in both.
    """
    columns = "flow", "workspace", "number", "version", "trial", "sample", "variant", "batch"
    runs = list(flow.runs.only(*columns).order_by("-number")[:RECENT_RUNS])
    versions = flow.versions.in_bulk({run.version_id for run in runs})
    for node, workload in workloads.items():
        configs = {run: _config_in(versions[run.version_id].document, node) for run in runs}
        alike = [run for run in runs if _has_the_same_model(configs[run], node)]
        # Another wording that was tried and not chosen says little of this one.
        alike.sort(key=lambda run: bool(run.variant) and configs[run] != _of_answers(node.written.config or {}))
        # Nor does another effort say how long the model will think.
        alike.sort(key=lambda run: configs[run].get("reasoning_effort") != node.config.get("reasoning_effort"))
        if latest := next(_measured(alike, node), None):
            drawn = (run for run in alike if run.sample.get("kind") in ("random", "per_value"))
            same = [run for run in drawn if configs[run] == configs[latest[0]]]
            run, efforts = latest if latest[0] in same else next(_measured(same, node), latest)
            *_, outermost = node, *plan.loops_around(node)
            tried = Tried(run, outermost.id, {each.outer_item for each in efforts})
            yield node, StepCosts(plan, node, workload, run, tried, efforts)


def _measured(runs: list[Run], node: PlanNode) -> Iterator[tuple[Run, list[Effort]]]:
    for run in runs:
        if efforts := list(efforts_of(run, {node.id: node}, MOST_CALLS if run.sample else MEASURED_CALLS)):
            yield run, efforts


def _config_in(document: Any, node: PlanNode) -> dict[str, Any]:
    return _of_answers(next((each.get("config") or {} for each in document["nodes"] if each["id"] == node.id), {}))


def _of_answers(config: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in config.items() if name not in MODEL_PRICING}


def _has_the_same_model(then: dict[str, Any], node: PlanNode) -> bool:
    # A page takes many times the tokens as a picture that it does as text.
    names = "connection", "model", "flow", "attachments"
    return all((then.get(name) or None) == (node.config.get(name) or None) for name in names)
