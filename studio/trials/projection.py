"""What the whole list would cost and take, going by a trial."""

import math
from dataclasses import dataclass, replace

from graph.names import providers
from graph.plan import PlanNode
from runtime.samples import MOST_SAMPLED, feeding_loops
from runtime.steps.ask import Ask
from studio.execution.starting.efforts import MOST_CALLS, Effort, efforts_of, inner_width, paced_seconds, width
from studio.execution.starting.extrapolation import Estimate, Totals, Tried
from studio.reports.scoring.weights import origins
from studio.runs.counts import SAMPLED
from studio.runs.models import Iteration, Run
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
    lengths, totals, bases, has_calls = _totals(trial, sample, loops), Totals(), {}, False
    measured: dict[PlanNode, Tried] = {}
    for loop in loops:
        durations, efforts = _succeeded(trial, loop)
        if not durations:
            continue
        items, rounds = lengths[loop], math.ceil(lengths[loop] / width(loop))
        paced = paced_seconds(trial.workspace, efforts) * items / len(durations)
        maker = next((each for each in feeding_loops(plan, loop) if each in measured), None)
        if maker and trial.sample.get("kind") == "per_value" and (sources := origins(trial, maker, loop)):
            # The rows keep their weights, and one that a filter has dropped counts as costing nothing here.
            tried, items, rounds = measured[maker], lengths[maker], math.ceil(lengths[maker] / width(loop))
            durations = {sources[key]: duration for key, duration in durations.items()}
            efforts = [replace(effort, outer_item=sources[effort.outer_item]) for effort in efforts]
            paced *= tried.mean(dict.fromkeys(durations, 1)).value * items / max(1, lengths[loop])
        else:
            tried = measured[loop] = Tried(trial, loop.id, durations)
        bases[loop], has_calls = tried.basis, has_calls or bool(efforts)
        totals.add_usage(tried, efforts, items)
        # An item's own duration leaves out what it reused, and includes start-up, which a run pays once.
        in_calls = tried.mean_of(efforts, lambda effort: effort.seconds / inner_width(plan, effort.node))
        seconds = (in_calls if efforts else tried.mean(durations)) * rounds
        totals.seconds += seconds.at_least(paced)
    if not loops or loops[0] not in bases:
        return None
    main = next((loop for loop in bases if SAMPLED in trial.loops[loop.id]), loops[0])
    return Projection(
        **vars(totals.estimate(bases[main])),
        items=lengths[main],
        tried=bases[main].items,
        has_calls=has_calls or any(efforts_of(trial, plan.nodes, 1)),
        waits_for_people=any(node.is_a(Ask) and node.reachable for node in plan.nodes.values()),
        uncounted=[loop.title for loop in loops if loop not in bases],
    )


def _succeeded(trial: Run, loop: PlanNode) -> tuple[dict[str, float], list[Effort]]:
    """The durations of the loop's items that succeeded, by their stored paths, and their calls."""
    efforts = list(efforts_of(trial, {node.id: node for node in loop.walk()}))
    rows = Iteration.objects.filter(run=trial, loop=loop.id, status="succeeded").order_by("path")
    if len(efforts) >= MOST_CALLS:
        # Not all the calls of the later items were read.
        rows = rows.filter(path__lte=efforts[MOST_CALLS - 1].outer_item)
    durations = {key: duration or 0.0 for key, duration in rows.values_list("path", "duration")[:MOST_SAMPLED]}
    return durations, [effort for effort in efforts if effort.outer_item in durations]


def _totals(trial: Run, sample: Sample, loops: list[PlanNode]) -> dict[PlanNode, int]:
    """A loop over another's results saw only the trial's share of them."""
    totals: dict[PlanNode, int] = {}
    for loop in loops:
        total = sample.turn(loop).total
        totals[loop] = trial.loops[loop.id]["source_total"] if total is None else total
        if maker := next((each for each in providers(sample.plan, loop) if each in totals), None):
            share = totals[maker] / max(1, trial.loops[maker.id]["total"])
            totals[loop] = round(trial.loops[loop.id]["source_total"] * share)
    return totals
