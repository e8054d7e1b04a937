"""What a step's rows would take under any of its cost settings, going by calls that were made under other ones.

Each measured call is first put as an ordinary call for one row, at the full price and without a cache.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import fmean

from graph.packing import rows_per_call
from graph.plan import Plan, PlanNode
from runtime.connections.choice import Unavailable
from runtime.connections.connection import Connection
from runtime.models.caching import Layout, saved_by_cache
from runtime.models.dialect import charges_for_writes
from runtime.models.prices import SHARES, cost_of
from runtime.models.request import SHORTEST_CACHED
from runtime.models.tokens import Tokens
from runtime.steps.llm import Llm
from runtime.usage import Usage
from studio.connections.models import models_for
from studio.execution.starting.efforts import Effort, added_by_examples
from studio.execution.starting.extrapolation import Totals, Tried
from studio.execution.starting.prompt_parts import parts_of
from studio.runs.models import Run
from studio.runs.outline import outline_of
from studio.workspaces.models import Workspace

# The id and the JSON around each answer in the reply to a shared call.
TOKENS_AROUND_ANSWER = 8
# At most this much of a call's time is taken for writing its answer. The rest is spent once for all its rows.
SECONDS_PER_ANSWER_TOKEN = 1 / 80


@dataclass(frozen=True)
class Terms:
    """The settings of a Model step that decide what its answers cost."""

    share_identical: bool = False
    rows_per_call: int = 1
    tier: str | None = None
    values_last: bool = False
    """As if the row's values ended the prompt, which is no setting."""

    @classmethod
    def of(cls, node: PlanNode, *, is_trial: bool = False) -> "Terms":
        if not isinstance(step := node.settings, Llm):
            return cls()
        return cls(step.share_identical, rows_per_call(node), None if is_trial else step.tier)


@dataclass(frozen=True)
class Workload:
    """What one step has to answer."""

    rows: float
    repeats: float = 0
    """Those of the rows whose request an earlier row has too."""
    rows_in_call: float | None = None
    """In an inner loop, how full its calls are on average, since each pass ends with one that is not."""

    def answered(self, terms: Terms) -> float:
        return self.rows - self.repeats * terms.share_identical

    def calls(self, terms: Terms) -> int:
        size = min(terms.rows_per_call, self.rows_in_call or math.inf)
        return math.ceil(round(self.answered(terms) / size, 6))


def model_of(workspace: Workspace, node: PlanNode) -> tuple[Connection, str] | None:
    """None unless it is a Model step whose connection and model are the same for every row."""
    if isinstance(step := node.settings, Llm) and not any(
        "{{" in (name or "") for name in (step.connection, step.model)
    ):
        with suppress(Unavailable):
            return models_for(workspace).choose(step.connection, step.model)
    return None


class StepCosts:
    """`efforts` are the step's calls for the `tried` items of that run. It may be of any kind."""

    def __init__(
        self, plan: Plan, node: PlanNode, workload: Workload, run: Run, tried: Tried, efforts: list[Effort]
    ) -> None:
        self.node, self.workload, self.run, self.tried, self._measured = node, workload, run, tried, efforts
        self.items = workload.rows / tried.mean_of(efforts, lambda _: 1).value
        """How many items like the tried ones its workload comes to."""
        self._model, self.parts, self._examples, self._has_prefix = model_of(run.workspace, node), None, 0, False
        self._price = _Price(self._model, efforts)
        if node.is_a(Llm) and (then := (earlier := outline_of(run)).nodes.get(node.id)):
            self._examples = added_by_examples(then.config, node.config)
            self._has_prefix = Layout(plan, node).has_prefix
            self.parts = parts_of(run, (earlier, then), (plan, node), efforts)

    def efforts(self, terms: Terms) -> list[Effort]:
        """The measured ones, as they would be in the run to come."""
        if not self.node.is_a(Llm):
            return self._measured
        answered, calls = self.workload.answered(terms), self.workload.calls(terms)
        rows_in_call = max(1, answered / max(1, calls)) if terms.rows_per_call > 1 else 0
        share, cached = self._price.share(terms.tier), self._saved_by_cache(terms, calls) / (answered or 1)
        efforts, is_now = [], terms.tier != "batch"
        for each in (self._regrouped(each, rows_in_call) for each in self._measured):
            cost = None if each.usage.cost is None else max(0, each.usage.cost * share - cached)
            usage, weight = replace(each.usage, cost=cost), answered / (self.workload.rows or 1)
            efforts.append(replace(each, usage=usage, seconds=each.seconds * is_now, weight=weight, is_paced=is_now))
        return efforts

    def usage(self, terms: Terms) -> tuple[float | None, int]:
        """The dollars and the tokens of the whole workload."""
        totals = Totals()
        totals.add_usage(self.tried, self.efforts(terms), self.items)
        whole = totals.estimate(None)
        return whole.cost, whole.tokens

    def tokens_of_row(self) -> tuple[float, float]:
        """Those of a row's own values, and of its answer."""
        singles = [self._regrouped(each, 0).usage for each in self._measured]
        own = fmean(each.prompt_tokens for each in singles) - self._examples - (self.parts.shared if self.parts else 0)
        return own, fmean(each.completion_tokens for each in singles)

    def _regrouped(self, effort: Effort, rows_in_call: float) -> Effort:
        """At the full price, in calls of so many rows. 0 stands for ordinary calls."""
        was, then, attempts = effort.usage, effort.rows_in_calls, len(effort.rows_in_calls)
        prompt = was.prompt_tokens + self._examples / (rows_in_call or 1)
        completion, seconds = was.completion_tokens, effort.seconds
        is_changed = any(count != rows_in_call for count in then)
        if self.parts and is_changed:
            prompt += sum(self.parts.overhead(rows_in_call) - self.parts.overhead(count) for count in then)
            completion += TOKENS_AROUND_ANSWER * (attempts * bool(rows_in_call) - sum(map(bool, then)))
            writing = min(SECONDS_PER_ANSWER_TOKEN, seconds / max(1, was.completion_tokens))
            waiting = (seconds - writing * was.completion_tokens) / fmean(1 / (count or 1) for count in then)
            seconds = waiting / (rows_in_call or 1) + writing * max(1, completion)
        usage = Usage(max(0, round(prompt)), max(min(1, was.completion_tokens), completion), None, was.estimated)
        if was.cost is not None:
            usage = replace(
                usage, cost=self._price.scaled(was.cost + effort.tier_saved + effort.cache_saved, was, usage)
            )
        is_guess = bool(then[0]) != bool(rows_in_call)
        return replace(
            effort, usage=usage, seconds=seconds, rows_in_calls=(rows_in_call,) * attempts, is_guess=is_guess
        )

    def _saved_by_cache(self, terms: Terms, calls: int) -> float:
        """A cache counts where OpenAI promises one, or the measured calls have met one. A batch may not use it."""
        seen = [each.cache_saved / sum(1 / (count or 1) for count in each.rows_in_calls) for each in self._measured]
        if not self._model or terms.tier == "batch":
            return 0
        connection, model = self._model
        if self.parts and (connection.is_openai or charges_for_writes(model) or any(seen) or terms.values_last):
            fixed = self.parts.shared + self._examples
            if terms.rows_per_call > 1:
                fixed += self.parts.call_envelope
            elif not terms.values_last:
                fixed -= self.parts.behind_values
            if self._has_prefix and fixed >= SHORTEST_CACHED:
                return saved_by_cache(connection, model, round(fixed), calls, terms.tier)
        # Some servers cache less than OpenAI's least, and files may be cached too.
        tiered = fmean(each.tier_saved for each in self._measured) > 0
        return max(0, fmean(seen)) * calls * (1 if tiered else self._price.share(terms.tier))


class _Price:
    """The listed rates at the size of the measured calls. They only scale what those really cost."""

    def __init__(self, model: tuple[Connection, str] | None, efforts: list[Effort]) -> None:
        self._model = model
        prompt = max(1, round(fmean(each.usage.prompt_tokens for each in efforts)))
        self._tokens = Tokens(prompt, max(1, round(fmean(each.usage.completion_tokens for each in efforts))))
        self._whole, of_prompt = self._listed(self._tokens), self._listed(Tokens(prompt, 0))
        # Of a price that only the server knows, every token is taken to bear the same.
        self._rates = 1.0, 1.0
        if self._whole and of_prompt is not None:
            self._rates = of_prompt / prompt, (self._whole - of_prompt) / self._tokens.completion

    def _listed(self, tokens: Tokens, tier: str | None = None) -> float | None:
        return cost_of(*self._model, tokens, tier) if self._model else None

    def share(self, tier: str | None) -> float:
        listed = self._listed(self._tokens, tier)
        return listed / self._whole if listed and self._whole else SHARES.get(tier or "", 1)

    def scaled(self, cost: float, was: Usage, now: Usage) -> float:
        before, after = (
            self._rates[0] * each.prompt_tokens + self._rates[1] * each.completion_tokens for each in (was, now)
        )
        return cost * (after / before) if before else cost
