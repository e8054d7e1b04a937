"""What the whole list would cost and take, going by a trial."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import fmean

from graph.cells import Notation
from graph.names import providers
from graph.packing import rows_per_call
from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from runtime.engine.dry_run import USUAL_ROWS_PER_CALL
from runtime.samples import MOST_SAMPLED, Sampling, feeding_loops
from runtime.steps.ask import Ask
from runtime.steps.llm import Llm
from studio.execution.starting.efforts import MOST_CALLS, Effort, efforts_of, inner_width, paced_seconds, width
from studio.execution.starting.extrapolation import SECONDS_DOUBT, Basis, Estimate, Figure, Totals, Tried
from studio.execution.starting.forecasts import from_first_items, workload_of
from studio.execution.starting.run_requests import RunRequest, plan_of_version
from studio.execution.starting.savings import Saving, savings_of
from studio.execution.starting.step_costs import StepCosts, Terms, Workload
from studio.reports.scoring.weights import origins
from studio.runs.counts import SAMPLED
from studio.runs.models import Iteration, Run
from studio.runs.paths import WIDTH
from studio.runs.slots import stored_inputs
from studio.trials.merged_rows import Count, items_in, merges_rows
from studio.trials.sample import Sample

Done = Mapping[PlanNode, tuple[dict[str, float], list[Effort]]]
"""By loop, the durations of the items that succeeded, and their calls."""


@dataclass(frozen=True)
class Projection(Estimate):
    items: int
    """Of the first loop, or of the one that the sample is of."""
    tried: int
    """How many of them the figures go by."""
    has_calls: bool
    waits_for_people: bool
    uncounted: list[str]
    """The titles of the later loops in which the trial had no item to go by, as when a filter dropped them all."""


def project(trial: Run, sample: Sample) -> Projection | None:
    """None unless an item of the first loop has succeeded. The lists, their widths and the terms are the draft's."""
    plan, (loops, done) = sample.plan, _tried_loops(trial, sample.plan)
    if not done:
        return None
    counts = _counts(trial, sample, loops)
    fewest, lengths, most = ({loop: count[at] for loop, count in counts.items()} for at in range(3))
    totals, bases, _ = _scaled(trial, plan, done, lengths)
    main = next((loop for loop in bases if SAMPLED in trial.loops[loop.id]), loops[0])
    estimate = totals.estimate(bases[main])
    if fewest != most:
        low, high = (_scaled(trial, plan, done, each)[0] for each in (fewest, most))
        estimate = replace(
            estimate,
            cost_range=None if estimate.cost is None else _between(low.cost, high.cost),
            tokens_range=_between(low.tokens, high.tokens),
            seconds_range=_between(low.seconds, high.seconds),
        )
    return Projection(
        **vars(estimate),
        items=lengths[main],
        tried=bases[main].items,
        has_calls=any(efforts for _, efforts in done.values()) or any(efforts_of(trial, plan.nodes, 1)),
        waits_for_people=any(node.is_a(Ask) and node.reachable for node in plan.nodes.values()),
        uncounted=[loop.title for loop in loops if loop not in bases],
    )


def projected_savings(trial: Run, sample: Sample) -> list[Saving]:
    """Those of the draft for the whole list. It may ask the steps' servers whether they have batches."""
    plan, (loops, done) = sample.plan, _tried_loops(trial, sample.plan)
    if not done:
        return []
    lengths = {loop: count[1] for loop, count in _counts(trial, sample, loops).items()}
    costs = _scaled(trial, plan, done, lengths, counts_repeats=True)[2]
    workloads = {node: each.workload for node, each in costs.items()}
    return savings_of(trial.workspace, plan, workloads, costs, may_ask=True)


def _tried_loops(trial: Run, plan: Plan) -> tuple[list[PlanNode], Done]:
    loops = [node for node in plan.top.nodes if node.body and node.id in trial.loops]
    done = {loop: found for loop in loops if (found := _succeeded(trial, loop))[0]}
    return loops, done if loops and loops[0] in done else {}


def _between(low: Figure, high: Figure) -> tuple[float, float] | None:
    return (low.range[0], high.range[1]) if low.range and high.range else None


def _scaled(
    trial: Run, plan: Plan, done: Done, lengths: Mapping[PlanNode, int], *, counts_repeats: bool = False
) -> tuple[Totals, dict[PlanNode, Basis], dict[PlanNode, StepCosts]]:
    """Without `counts_repeats`, equal prompts are looked for only where a step shares them."""
    totals, bases, costs = Totals(), {}, {}
    measured: dict[PlanNode, Tried] = {}
    for loop, (durations, efforts) in done.items():
        items, rounds = lengths[loop], math.ceil(lengths[loop] / width(loop))
        times = items / len(durations)
        maker = next((each for each in feeding_loops(plan, loop) if each in measured), None)
        has_weights = trial.sample.get("kind") == "per_value" and not merges_rows(plan, loop)
        if maker and has_weights and (sources := origins(trial, maker, loop)):
            # The rows keep their weights, and one that a filter has dropped counts as costing nothing here.
            tried, items, rounds = measured[maker], lengths[maker], math.ceil(lengths[maker] / width(loop))
            durations = {sources[key]: duration for key, duration in durations.items()}
            efforts = [replace(effort, outer_item=sources[effort.outer_item]) for effort in efforts]
            times *= tried.mean(dict.fromkeys(durations, 1)).value * items / max(1, lengths[loop])
        else:
            tried = measured[loop] = Tried(trial, loop.id, durations)
        bases[loop], by_step = tried.basis, defaultdict(list)
        for effort in efforts:
            by_step[effort.node].append(effort)
        for node, own in by_step.items():
            may_repeat = node.is_a(Llm) and (counts_repeats or Terms.of(node).share_identical)
            repeats = _repeats(trial).get(node.id, 0) if may_repeat and len(durations) < lengths[loop] else 0
            workload = _workload(node, own, tried.mean_of(own, lambda _: 1).value * items, repeats)
            costs[node] = StepCosts(plan, node, workload, trial, tried, own)
        efforts = [effort for node in by_step for effort in costs[node].efforts(Terms.of(node))]
        totals.tiers += (Terms.of(node).tier for node in by_step)
        totals.add_usage(tried, efforts, items)
        # An item's own duration leaves out what it reused, and includes start-up, which a run pays once.
        in_calls = tried.mean_of(efforts, lambda effort: effort.seconds / inner_width(plan, effort.node), SECONDS_DOUBT)
        seconds = (in_calls if efforts else tried.mean(durations)) * rounds
        totals.seconds += seconds.at_least(paced_seconds(trial.workspace, efforts) * times)
    return totals, bases, costs


def _workload(node: PlanNode, efforts: list[Effort], rows: float, repeats: float) -> Workload:
    """`repeats` is a share of the rows. Where requests depend on earlier answers, only the trial shows any."""
    repeats = max(repeats, fmean(each.is_shared for each in efforts))
    if len(efforts[0].path) <= WIDTH:
        return Workload(rows, rows * repeats)
    size = rows_per_call(node) if rows_per_call(node) > 1 else USUAL_ROWS_PER_CALL
    passes = Counter(each.path[:-WIDTH] for each in efforts if not each.is_shared)
    calls = sum(math.ceil(count / size) for count in passes.values())
    return Workload(rows, rows * repeats, passes.total() / calls if calls else None)


@lru_cache(maxsize=64)
def _repeats(trial: Run) -> dict[str, float]:
    """By step, the share of the whole list's rows that repeat a request. Kept, since the editor asks at each save."""
    request = RunRequest(trial.version.document, stored_inputs(trial), trial.sources, trial=Sampling())
    request = replace(request, chosen_notation=Notation.from_json(trial.chosen_notation))
    try:
        plan = plan_of_version(trial.version_id)
        forecast, _ = from_first_items(request, plan, trial.flow)
        if not forecast.lengths:
            # The list comes from a call, of which the trial has the result.
            forecast, _ = from_first_items(replace(request, retry_of=trial), plan, trial.flow)
    except Refusal:
        return {}
    workloads = {name: workload_of(forecast, node) for name, node in plan.nodes.items()}
    return {
        name: each.repeats / (each.rows + forecast.reused[name]) for name, each in workloads.items() if each.repeats
    }


def _succeeded(trial: Run, loop: PlanNode) -> tuple[dict[str, float], list[Effort]]:
    """The durations of the loop's items that succeeded, by their stored paths, and their calls."""
    efforts = list(efforts_of(trial, {node.id: node for node in loop.walk()}))
    rows = Iteration.objects.filter(run=trial, loop=loop.id, status="succeeded").order_by("path")
    if len(efforts) >= MOST_CALLS:
        # Not all the calls of the later items were read.
        rows = rows.filter(path__lte=efforts[MOST_CALLS - 1].outer_item)
    durations = {key: duration or 0.0 for key, duration in rows.values_list("path", "duration")[:MOST_SAMPLED]}
    return durations, [effort for effort in efforts if effort.outer_item in durations]


def _counts(trial: Run, sample: Sample, loops: list[PlanNode]) -> dict[PlanNode, Count]:
    """A loop over another's results saw only the trial's share of them."""
    counts: dict[PlanNode, Count] = {}
    for loop in loops:
        seen = trial.loops[loop.id]["source_total"]
        if maker := next((each for each in providers(sample.plan, loop) if each in counts), None):
            counts[loop] = items_in(sample.plan, loop, seen, max(1, trial.loops[maker.id]["total"]), counts[maker])
        else:
            total = sample.turn(loop).total
            counts[loop] = Count(*[seen if total is None else total] * 3)
    return counts
