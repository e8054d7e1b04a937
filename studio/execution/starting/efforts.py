"""What recorded calls took, as the measure of those that are still to be made."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from graph.plan import Plan, PlanNode
from runtime.connections.choice import Unavailable
from runtime.models.examples import written_examples
from runtime.models.prices import cost_of
from runtime.models.tokens import Tokens, estimate
from runtime.records import Made
from runtime.steps.email import Email
from runtime.steps.llm import Llm
from runtime.tally import Tally
from runtime.usage import Usage
from studio.connections.models import models_for
from studio.mail.models import mail_for
from studio.runs.models import Call, PendingCallRow, Run
from studio.runs.packing import unpack_step
from studio.runs.paths import WIDTH
from studio.workspaces.models import Workspace

MOST_CALLS = 20_000


@dataclass(frozen=True)
class Effort:
    """What one call took when it was made, which for a reused one was in an earlier run."""

    node: PlanNode
    outer_item: str
    usage: Usage
    seconds: float


def efforts_of(run: Run, nodes: Mapping[str, PlanNode], most: int = MOST_CALLS) -> Iterator[Effort]:
    """Of the first calls that those nodes made in the run."""
    calls = list(Call.objects.filter(run=run, node__in=nodes, status="succeeded").order_by("path")[:most])
    for call in calls:
        if made := unpack_step(call.record).made:
            yield Effort(nodes[call.node], call.path[:WIDTH], made.usage, made.seconds)

    sent = PendingCallRow.objects.filter(run=run, node__in=nodes).order_by("path")
    children = sent.filter(child__finished_at__isnull=False)
    columns = "node", "path", "child__tally", "child__started_at", "child__finished_at"
    for node, path, numbers, started, finished in children.values_list(*columns)[:most]:
        tally, elapsed = Tally(*numbers), (finished - (started or finished)).total_seconds()
        made = tally.made or Made()
        # A child's calls may overlap, so its own time is the better measure, unless it reused some of them.
        yield Effort(nodes[node], path[:WIDTH], made.usage, max(elapsed, made.seconds) if tally.reused else elapsed)

    reused = sent.filter(reused=True, result__isnull=False).exclude(result__child="")
    usage = "result__prompt_tokens", "result__completion_tokens", "result__cost"
    for node, path, seconds, *spent in reused.values_list("node", "path", "result__seconds", *usage)[:most]:
        yield Effort(nodes[node], path[:WIDTH], Usage(*spent), seconds)


def with_todays_examples(
    workspace: Workspace, node: PlanNode, measured: Mapping[str, Any], efforts: list[Effort]
) -> list[Effort]:
    """What calls that were made with the `measured` settings would take with the examples that the step has now."""
    if not isinstance(step := node.settings, Llm):
        return efforts
    then, now = (estimate(len(written_examples(each).encode(errors="replace"))) for each in (measured, node.config))
    if then == now:
        return efforts
    price = None
    with suppress(Unavailable):
        price = cost_of(*models_for(workspace).choose(step.connection, step.model), Tokens(abs(now - then), 0))

    def changed(usage: Usage) -> Usage:
        prompt = max(0, usage.prompt_tokens + now - then)
        if usage.cost is None:
            cost = None
        elif price is None:
            # The server has billed it, at a price that only the server knows.
            cost = usage.cost * (prompt + usage.completion_tokens) / max(1, usage.total_tokens)
        else:
            cost = max(0, usage.cost + math.copysign(price, now - then))
        return Usage(prompt, usage.completion_tokens, cost)

    return [replace(each, usage=changed(each.usage)) for each in efforts]


def paced_seconds(workspace: Workspace, efforts: list[Effort]) -> float:
    """The least time in which the connections' limits allow those calls."""
    models = models_for(workspace)
    minutes: dict[tuple[str, str], float] = defaultdict(float)
    for effort in efforts:
        with suppress(Unavailable):
            if isinstance(effort.node.settings, Llm):
                connection = models.connection(effort.node.settings.connection)
                minutes[connection.name, "requests"] += 1 / (connection.requests_per_minute or math.inf)
                minutes[connection.name, "tokens"] += effort.usage.total_tokens / (
                    connection.tokens_per_minute or math.inf
                )
    mails = sum(effort.node.is_a(Email) for effort in efforts)
    if mails and (mail := mail_for(workspace)):
        minutes["", "mails"] = mails / mail.messages_per_minute
    return 60 * max(minutes.values(), default=0)


def width(loop: PlanNode) -> int:
    concurrency = loop.config.get("concurrency")
    return concurrency if type(concurrency) is int and concurrency > 0 else 1


def inner_width(plan: Plan, node: PlanNode) -> int:
    return math.prod(width(loop) for loop in plan.loops_around(node) if loop.parent)
