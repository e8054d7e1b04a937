"""What recorded calls took, as the measure of those that are still to be made."""

import math
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.db.models import OuterRef, Subquery, TextField
from django.db.models.functions import Cast

from graph.plan import Plan, PlanNode
from runtime.connections.choice import Unavailable
from runtime.models.examples import written_examples
from runtime.models.tokens import estimate
from runtime.records import Made
from runtime.saved import Saving, Way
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
MEASURED_CALLS = 50
RECENT_RUNS = 10
DISCOUNTS: tuple[Way, ...] = "tier", "batch", "cache"


@dataclass(frozen=True)
class Effort:
    """What one call took when it was made, which for a reused one was in an earlier run."""

    node: PlanNode
    outer_item: str
    usage: Usage
    seconds: float
    path: str = ""
    rows_in_calls: tuple[float, ...] = (0,)
    """For each attempt that was paid for, how many rows shared its call. 0 stands for an ordinary call."""
    tier_saved: float = 0
    cache_saved: float = 0
    """With `tier_saved`, the dollars by which it cost less than an ordinary call."""
    is_shared: bool = False
    """The row took another's answer, and this is what that took."""
    weight: float = 1
    """Less than 1 where only so many of such rows will need an answer of their own."""
    is_paced: bool = True
    is_guess: bool = False
    """It was worked out from a call of another form."""


def efforts_of(run: Run, nodes: Mapping[str, PlanNode], most: int = MOST_CALLS) -> Iterator[Effort]:
    """Of the first calls that those nodes made in the run."""
    calls = Call.objects.filter(run=run, node__in=nodes, status="succeeded").order_by("path")
    # The call that made a result tells how, which one that reuses or shares it does not.
    makers = Call.objects.filter(result=OuterRef("result")).alias(text=Cast("record", TextField()))
    maker = makers.filter(text__contains='"attempts"').order_by("stamp").values("record")[:1]
    for name, path, record, first in list(calls.values_list("node", "path", "record", Subquery(maker))[:most]):
        own = unpack_step(record)
        step = unpack_step(first) if first and not own.attempts else own
        if made := own.made or step.made:
            sizes = tuple(each.rows_in_call for each in step.attempts if each.usage.total_tokens) or (0,)
            saved = step.saved or {}
            flex, batch, cache = (Saving(*saved.get(way, ())).cost or 0 for way in DISCOUNTS)
            tier = flex + batch
            yield Effort(nodes[name], path[:WIDTH], made.usage, made.seconds, path, sizes, tier, cache, own.shared)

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


def added_by_examples(then: Mapping[str, Any], now: Mapping[str, Any]) -> int:
    """The tokens by which a Model step's examples have grown between those two settings."""
    before, after = (estimate(len(written_examples(each).encode(errors="replace"))) for each in (then, now))
    return after - before


def latest_answer_tokens(flow: uuid.UUID, node: str, model: str) -> int | None:
    """What that model wrote for a row of the step, on average, in the latest run in which it did."""
    for run in Run.objects.filter(flow=flow).order_by("-number").values_list("pk", flat=True)[:RECENT_RUNS]:
        calls = Call.objects.filter(run=run, node=node, status="succeeded").order_by("path")
        results = (unpack_step(record).made for record in calls.values_list("record", flat=True)[:MEASURED_CALLS])
        if tokens := [made.usage.completion_tokens for made in results if made and made.model == model]:
            return math.ceil(sum(tokens) / len(tokens))
    return None


def paced_seconds(workspace: Workspace, efforts: list[Effort]) -> float:
    """The least time in which the connections' limits allow those calls."""
    models = models_for(workspace)
    minutes: dict[tuple[str, str], float] = defaultdict(float)
    for effort in efforts:
        with suppress(Unavailable):
            if isinstance(effort.node.settings, Llm) and effort.is_paced:
                connection = models.connection(effort.node.settings.connection)
                calls, tokens = (
                    effort.weight / (effort.rows_in_calls[0] or 1),
                    effort.weight * effort.usage.total_tokens,
                )
                minutes[connection.name, "requests"] += calls / (connection.requests_per_minute or math.inf)
                minutes[connection.name, "tokens"] += tokens / (connection.tokens_per_minute or math.inf)
    mails = sum(effort.node.is_a(Email) for effort in efforts)
    if mails and (mail := mail_for(workspace)):
        minutes["", "mails"] = mails / mail.messages_per_minute
    return 60 * max(minutes.values(), default=0)


def width(loop: PlanNode) -> int:
    concurrency = loop.config.get("concurrency")
    return concurrency if type(concurrency) is int and concurrency > 0 else 1


def inner_width(plan: Plan, node: PlanNode) -> int:
    return math.prod(width(loop) for loop in plan.loops_around(node) if loop.parent)
