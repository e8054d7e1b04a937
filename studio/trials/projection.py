"""What the whole list would cost and take, going by a trial."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from graph.plan import Plan, PlanNode
from runtime.models.choice import Unavailable
from runtime.steps.ask import Ask
from runtime.steps.llm import Llm
from runtime.usage import NO_USAGE, Usage
from studio.connections.resolve import models_for
from studio.runs.models import Call, ErrandRow, Iteration, Run
from studio.runs.paths import WIDTH
from studio.runs.recording.packing import unpack_step
from studio.trials.sample import Sample
from studio.trials.staleness import providers

MOST_ITEMS = 20
MOST_CALLS = 2000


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


@dataclass(frozen=True)
class Effort:
    """What one call took when it was made, which for a reused one was in an earlier run."""

    node: PlanNode
    outer_item: str
    usage: Usage
    seconds: float


def project(trial: Run, sample: Sample) -> Projection | None:
    """None unless an item of the first loop has succeeded. The lists and their widths are the draft's."""
    plan = sample.plan
    loops = [node for node in plan.top.nodes if node.body and node.id in trial.loops]
    efforts, totals = list(_efforts(trial, plan)), _totals(trial, sample, loops)
    usage, seconds, tried = NO_USAGE, 0.0, []
    for loop in loops:
        rows = Iteration.objects.filter(run=trial, loop=loop.id, status="succeeded").order_by("path")
        durations = dict(rows.values_list("path", "duration")[:MOST_ITEMS])
        tried.append(len(durations))
        if durations:
            inside = set(loop.walk())
            own = [effort for effort in efforts if effort.node in inside and effort.outer_item in durations]
            scale = totals[loop] / len(durations)
            usage += _scaled(sum((effort.usage for effort in own), NO_USAGE), scale)
            # An item's own duration leaves out what it reused, and includes start-up, which a run pays once.
            in_calls = sum(effort.seconds / _inner_width(plan, effort.node) for effort in own)
            for_one = (in_calls if own else sum(filter(None, durations.values()))) / len(durations)
            seconds += max(for_one * math.ceil(totals[loop] / _width(loop)), _paced_seconds(trial, own) * scale)
    if not tried or not tried[0]:
        return None
    asks = any(node.is_a(Ask) and node.reachable for node in plan.nodes.values())
    return Projection(totals[loops[0]], tried[0], usage.cost, usage.total_tokens, seconds, bool(efforts), asks)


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


def _efforts(trial: Run, plan: Plan) -> Iterator[Effort]:
    calls = list(Call.objects.filter(run=trial, node__in=plan.nodes).order_by("path")[:MOST_CALLS])
    keys = [call.key for call in calls if call.record.get("reused")]
    earlier = Call.objects.filter(key__in=keys, run__in=trial.lineage()[1:], status="succeeded").order_by("pk")
    made = {call.key: call.record for call in earlier if not call.record.get("reused")}
    for call in calls:
        step = unpack_step(made.get(call.key) or call.record)
        seconds = sum(each.duration if each.call_time is None else each.call_time for each in step.attempts)
        yield Effort(plan.nodes[call.node], call.path[:WIDTH], step.usage, seconds)

    children = ErrandRow.objects.filter(run=trial, node__in=plan.nodes, child__finished_at__isnull=False)
    columns = ("child__prompt_tokens", "child__completion_tokens", "child__cost", "child__started_at")
    found = children.values_list("node", "path", "child__finished_at", *columns)[:MOST_CALLS]
    for node, path, finished, *spent, started in found:
        seconds = (finished - (started or finished)).total_seconds()
        yield Effort(plan.nodes[node], path[:WIDTH], Usage(*spent), seconds)


def _paced_seconds(trial: Run, efforts: list[Effort]) -> float:
    """The least time in which the connections' limits allow those calls."""
    models = models_for(trial.workspace)
    minutes: dict[tuple[str, str], float] = defaultdict(float)
    for effort in efforts:
        with suppress(Unavailable):
            if isinstance(effort.node.settings, Llm):
                connection = models.connection(effort.node.settings.connection)
                minutes[connection.name, "requests"] += 1 / (connection.requests_per_minute or math.inf)
                minutes[connection.name, "tokens"] += effort.usage.total_tokens / (
                    connection.tokens_per_minute or math.inf
                )
    return 60 * max(minutes.values(), default=0)


def _scaled(usage: Usage, scale: float) -> Usage:
    cost = None if usage.cost is None else usage.cost * scale
    return Usage(round(usage.prompt_tokens * scale), round(usage.completion_tokens * scale), cost)


def _width(loop: PlanNode) -> int:
    concurrency = loop.config.get("concurrency")
    return concurrency if type(concurrency) is int and concurrency > 0 else 1


def _inner_width(plan: Plan, node: PlanNode) -> int:
    return math.prod(_width(loop) for loop in plan.loops_around(node) if loop.parent)
