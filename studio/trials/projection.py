"""What the whole list would cost and take, going by a trial."""

import math
from dataclasses import dataclass

from graph.names import providers
from graph.plan import PlanNode
from runtime.steps.ask import Ask
from runtime.usage import NO_USAGE
from studio.execution.starting.efforts import efforts_of, inner_width, paced_seconds, scaled, width
from studio.runs.models import Iteration, Run
from studio.trials.sample import Sample

MOST_ITEMS = 20


@dataclass(frozen=True)
class Projection:
    items: int
    """Of the first loop."""
    tried: int
    """How many of them the figures go by."""
    cost: float | None
    tokens: int
    seconds: float
    has_calls: bool
    waits_for_people: bool
    uncounted: list[str]
    """The titles of the later loops in which the trial had no item to go by, as when a filter dropped all three."""


def project(trial: Run, sample: Sample) -> Projection | None:
    """None unless an item of the first loop has succeeded. The lists and their widths are the draft's."""
    plan = sample.plan
    loops = [node for node in plan.top.nodes if node.body and node.id in trial.loops]
    efforts, totals = list(efforts_of(trial, plan.nodes)), _totals(trial, sample, loops)
    usage, seconds, tried = NO_USAGE, 0.0, []
    for loop in loops:
        rows = Iteration.objects.filter(run=trial, loop=loop.id, status="succeeded").order_by("path")
        durations = dict(rows.values_list("path", "duration")[:MOST_ITEMS])
        tried.append(len(durations))
        if durations:
            inside = set(loop.walk())
            own = [effort for effort in efforts if effort.node in inside and effort.outer_item in durations]
            scale = totals[loop] / len(durations)
            usage += scaled(sum((effort.usage for effort in own), NO_USAGE), scale)
            # An item's own duration leaves out what it reused, and includes start-up, which a run pays once.
            in_calls = sum(effort.seconds / inner_width(plan, effort.node) for effort in own)
            for_one = (in_calls if own else sum(filter(None, durations.values()))) / len(durations)
            seconds += max(for_one * math.ceil(totals[loop] / width(loop)), paced_seconds(trial.workspace, own) * scale)
    if not tried or not tried[0]:
        return None
    asks = any(node.is_a(Ask) and node.reachable for node in plan.nodes.values())
    uncounted = [loop.title for loop, count in zip(loops, tried, strict=True) if not count]
    return Projection(
        totals[loops[0]], tried[0], usage.cost, usage.total_tokens, seconds, bool(efforts), asks, uncounted
    )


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
