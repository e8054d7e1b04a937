"""What the whole list would cost and take, going by a trial."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from graph.names import providers
from graph.plan import Plan, PlanNode
from runtime.samples import MOST_SAMPLED, feeding_loops
from runtime.steps.ask import Ask
from studio.execution.starting.efforts import MOST_CALLS, Effort, efforts_of, inner_width, paced_seconds, width
from studio.execution.starting.extrapolation import Basis, Estimate, Figure, Totals, Tried
from studio.reports.scoring.weights import origins
from studio.runs.counts import SAMPLED
from studio.runs.models import Iteration, Run
from studio.trials.merged_rows import Count, items_in, merges_rows
from studio.trials.sample import Sample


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
    """None unless an item of the first loop has succeeded. The lists and their widths are the draft's."""
    plan = sample.plan
    loops = [node for node in plan.top.nodes if node.body and node.id in trial.loops]
    done = {loop: found for loop in loops if (found := _succeeded(trial, loop))[0]}
    if not loops or loops[0] not in done:
        return None
    counts = _counts(trial, sample, loops)
    fewest, lengths, most = ({loop: count[at] for loop, count in counts.items()} for at in range(3))
    totals, bases = _scaled(trial, plan, done, lengths)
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


def _between(low: Figure, high: Figure) -> tuple[float, float] | None:
    return (low.range[0], high.range[1]) if low.range and high.range else None


def _scaled(
    trial: Run,
    plan: Plan,
    done: Mapping[PlanNode, tuple[dict[str, float], list[Effort]]],
    lengths: Mapping[PlanNode, int],
) -> tuple[Totals, dict[PlanNode, Basis]]:
    totals, bases = Totals(), {}
    measured: dict[PlanNode, Tried] = {}
    for loop, (durations, efforts) in done.items():
        items, rounds = lengths[loop], math.ceil(lengths[loop] / width(loop))
        paced = paced_seconds(trial.workspace, efforts) * items / len(durations)
        maker = next((each for each in feeding_loops(plan, loop) if each in measured), None)
        has_weights = trial.sample.get("kind") == "per_value" and not merges_rows(plan, loop)
        if maker and has_weights and (sources := origins(trial, maker, loop)):
            # The rows keep their weights, and one that a filter has dropped counts as costing nothing here.
            tried, items, rounds = measured[maker], lengths[maker], math.ceil(lengths[maker] / width(loop))
            durations = {sources[key]: duration for key, duration in durations.items()}
            efforts = [replace(effort, outer_item=sources[effort.outer_item]) for effort in efforts]
            paced *= tried.mean(dict.fromkeys(durations, 1)).value * items / max(1, lengths[loop])
        else:
            tried = measured[loop] = Tried(trial, loop.id, durations)
        bases[loop] = tried.basis
        totals.add_usage(tried, efforts, items)
        # An item's own duration leaves out what it reused, and includes start-up, which a run pays once.
        in_calls = tried.mean_of(efforts, lambda effort: effort.seconds / inner_width(plan, effort.node))
        seconds = (in_calls if efforts else tried.mean(durations)) * rounds
        totals.seconds += seconds.at_least(paced)
    return totals, bases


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
