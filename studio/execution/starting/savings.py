"""The savings that a run's Model steps have, and those that they could have, each with what it comes to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from rest_framework import serializers

from graph.packing import TEXTS, packing_fault
from graph.plan import Plan, PlanNode
from graph.tiers import batch_fault
from runtime.connections.connection import Connection
from runtime.engine.dry_run import USUAL_ROWS_PER_CALL
from runtime.models.flex import has_flex
from runtime.models.prices import UNDISCOUNTED, listed_context
from runtime.models.tiers import has_batches
from runtime.models.tokens import estimate
from runtime.steps.llm import Llm
from studio.execution.starting.step_costs import StepCosts, Terms, Workload, model_of
from studio.workspaces.models import Workspace

SavingKind = Literal["identical", "rows_per_call", "batch", "flex", "values_last"]

# A run that may exceed one of these is large.
FEW_CALLS = 100
FEW_DOLLARS = 1.0
# What may change answers is offered only if it saves this share of the step's cost.
LEAST_GAIN = 0.2
# Before a step has run, its words alone must promise a gain.
FEWEST_SHARED_TOKENS = 50
# In tokens of one call. A model loses track of rows in a long prompt, and many cannot write a longer answer.
LONGEST_ROWS, LONGEST_ANSWERS = 8000, 4000
# Its layer for OpenAI's API caches nothing.
ANTHROPIC_HOST = "api.anthropic.com"

CATCHES: dict[SavingKind, str] = {
    "identical": "equal rows get the same answer",
    "rows_per_call": "rows can sway each other",
    "batch": "within 24 hours",
    "flex": "slower, and may have to wait",
    "values_last": "lets the provider cache the rest",
}


@dataclass(frozen=True)
class Saving:
    node: str
    step: str
    kind: SavingKind
    title: str
    catch: str
    is_on: bool
    settings: dict[str, Any] | None
    calls: int
    tokens: int | None
    cost: float | None


class PossibleSavingSerializer(serializers.Serializer[Any]):
    node = serializers.CharField()
    step = serializers.CharField(help_text="The node's title")
    kind = serializers.ChoiceField(get_args(SavingKind))
    title = serializers.CharField()
    catch = serializers.CharField(help_text="What it costs in return, in a few words")
    is_on = serializers.BooleanField(help_text="The step has it, and so has the estimate")
    settings = serializers.DictField(allow_null=True, help_text="Give the step these to take it; null if it is advice")
    calls = serializers.IntegerField(help_text="What it saves, with the step's other settings as they are")
    tokens = serializers.IntegerField(allow_null=True, help_text="null if the step has no earlier call")
    cost = serializers.FloatField(allow_null=True, help_text="US dollars; null also if the price is unknown")


def savings_of(
    workspace: Workspace,
    plan: Plan,
    workloads: Mapping[PlanNode, Workload],
    costs: Mapping[PlanNode, StepCosts],
    *,
    may_ask: bool = False,
) -> list[Saving]:
    """None for a run that would be small and cheap without any. `may_ask` lets it ask servers if they have batches."""
    steps = {node: workload for node, workload in workloads.items() if node.is_a(Llm) and node.parent and workload.rows}
    plain = sum(costs[node].usage(Terms())[0] or 0 for node in steps if node in costs)
    if sum(each.rows for each in steps.values()) <= FEW_CALLS and plain <= FEW_DOLLARS:
        return []
    offers = (_Offers(workspace, plan, node, workload, costs.get(node)) for node, workload in steps.items())
    return [saving for each in offers for saving in each.savings(may_ask)]


class _Offers:
    def __init__(
        self,
        workspace: Workspace,
        plan: Plan,
        node: PlanNode,
        workload: Workload,
        costs: StepCosts | None,
    ) -> None:
        self._plan, self._node, self._workload, self._costs = plan, node, workload, costs
        self._terms, self._model = Terms.of(node), model_of(workspace, node)

    def savings(self, may_ask: bool) -> Iterator[Saving]:
        terms, model = self._terms, self._model
        if round(self._workload.repeats):
            yield self._saving("identical", "Identical prompts once", "share_identical", True)
        size = terms.rows_per_call if terms.rows_per_call > 1 else self._fitting_rows()
        packed = self._saving("rows_per_call", f"{size} rows per call", "rows_per_call", size)
        if size > 1 and (packed.is_on or (packed.calls and self._gains(packed) and self._allows(packed))):
            yield packed
        for saving in (
            self._saving("batch", "The provider's batch", "tier", "batch"),
            self._saving("flex", "The flex price", "tier", "flex"),
        ):
            is_open = not terms.tier and (saving.cost is None or saving.cost > 0)
            if saving.is_on or (is_open and model and self._allows(saving) and _has_tier(*model, saving.kind, may_ask)):
                yield saving
        parts = self._costs and self._costs.parts
        if parts and parts.behind_values > parts.shared * LEAST_GAIN and model and model[0].host != ANTHROPIC_HOST:
            moved = self._saving("values_last", "Put the row's values at the end of the prompt", "values_last", True)
            if terms.rows_per_call == 1 and moved.cost and self._gains(moved):
                yield replace(moved, settings=None)

    def _saving(self, kind: SavingKind, title: str, name: str, value: Any) -> Saving:
        """Between the step with that setting and without it."""
        off, on = (replace(self._terms, **{name: each}) for each in (getattr(Terms(), name), value))
        tokens = cost = None
        if self._costs:
            (dear, many), (cheap, few) = self._costs.usage(off), self._costs.usage(on)
            tokens, cost = many - few, None if dear is None or cheap is None else dear - cheap
        calls, node = self._workload.calls(off) - self._workload.calls(on), self._node
        return Saving(
            node.id, node.title, kind, title, CATCHES[kind], on == self._terms, {name: value}, calls, tokens, cost
        )

    def _gains(self, saving: Saving) -> bool:
        if not self._costs:
            written = "".join(str(self._node.config.get(key) or "") for key in (*TEXTS, "schema", "examples"))
            return estimate(len(written.encode(errors="replace"))) >= FEWEST_SHARED_TOKENS
        cost, tokens = self._costs.usage(self._terms)
        return (saving.cost or 0) >= LEAST_GAIN * cost if cost else (saving.tokens or 0) >= LEAST_GAIN * max(1, tokens)

    def _fitting_rows(self) -> int:
        """Fewer than usual where rows or answers are long."""
        own, answer = self._costs.tokens_of_row() if self._costs else (0, 0)
        context = self._model and listed_context(self._model[0].base_url, self._model[1])
        room = min(LONGEST_ROWS, (context or 4 * LONGEST_ROWS) // 4)
        sizes = (USUAL_ROWS_PER_CALL // part for part in (1, 2, 4))
        return next((size for size in sizes if size * own <= room and size * answer <= LONGEST_ANSWERS), 1)

    def _allows(self, saving: Saving) -> bool:
        plan, node = self._plan, self._node
        if saving.kind == "rows_per_call":
            # A flow that is run for each row must be valid by itself, where the step is in no loop.
            return not (packing_fault(plan, node) or next(plan.loops_around(node)).is_batch)
        return saving.kind != "batch" or not batch_fault(plan, node)


def _has_tier(connection: Connection, model: str, tier: str, may_ask: bool) -> bool:
    if (connection.host, tier) in UNDISCOUNTED:
        return False
    return bool(has_batches(connection, may_ask=may_ask)) if tier == "batch" else has_flex(connection, model)
