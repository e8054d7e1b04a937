"""A run's score and its models, for lists. Scoring reads every row, so the score is kept with the run."""

from functools import lru_cache
from typing import Any

from graph.large_values import ordered_digest
from graph.plan import Plan, PlanNode
from graph.validator import draft_plan
from runtime.catalogue import catalogue
from runtime.steps.llm import Llm
from studio.execution.pins import DEFAULT
from studio.execution.starting.retrying import is_call
from studio.flows.models import FlowVersion
from studio.reports.items.selection import Selection
from studio.reports.scoring.choice import chosen_for, scorer_for
from studio.reports.scoring.verdicts import Score
from studio.runs.models import MOVING, Run
from studio.runs.outline import outline_of


def kept_score(run: Run) -> dict[str, Any] | None:
    """Without reading a row. None if the run has nothing to be scored against, or if its score is due."""
    return run.score["score"] if run.score.get("of") == _state(run) else None


def is_score_due(run: Run) -> bool:
    """That of a run which moves would be out of date as soon as it was known."""
    return bool(run.loops) and run.status not in MOVING and run.score.get("of") != _state(run)


def score_of(run: Run, loop: PlanNode | None = None) -> dict[str, Any] | None:
    """As `RunScoreSerializer` describes it. By default that of the loop which lists show."""
    main = _main_loop(run, outline_of(run))
    if loop and (main is None or loop.id != main.id):
        return _scored(run, loop)
    if run.score.get("of") != (state := _state(run)):
        run.score = {"of": state, "score": _scored(run, main) if main else None}
        if run.status not in MOVING:
            Run.objects.filter(pk=run.pk).update(score=run.score)
    return kept_score(run)


def _state(run: Run) -> str:
    """All that a score depends on. A hidden column is not taken for the likeliest result."""
    flow = run.flow
    return ordered_digest([run.seq, flow.corrections_seq, flow.scoring, flow.columns])


def _main_loop(run: Run, plan: Plan) -> PlanNode | None:
    """The first for which a choice was made, or else the first with a Model step, or with any call."""

    def appeal(loop: PlanNode) -> tuple[bool, ...]:
        steps = loop.body.nodes if loop.body else ()
        return bool(chosen_for(run, loop)), any(step.is_a(Llm) for step in steps), any(map(is_call, steps))

    return max((loop for loop in plan.nodes.values() if loop.id in run.loops), key=appeal, default=None)


def _scored(run: Run, loop: PlanNode) -> dict[str, Any] | None:
    scorer = scorer_for(run, loop)
    result, labels = scorer.scoring.result, scorer.scoring.expected
    score = Score(scorer.weights, scorer.selected(run, Selection(loop.id, only=None if labels else "corrected")))
    if not (labels or score.has_expected):
        return None
    return score.shown() | {"loop": loop.id, "result": result.label(loop), "expected": labels and labels.label(loop)}


def models_of(run: Run) -> list[str]:
    """Those that its Model steps name, or that their connections stood for. One that a row chooses is left out."""
    pinned = run.pins.get("connections", {})
    named = _named_models(run.flow_id, run.version.number)
    models = (model or pinned.get(connection, {}).get("model") for connection, model in named)
    return list(dict.fromkeys(model for model in models if model and "{{" not in model))


@lru_cache(maxsize=1024)
def _named_models(flow: Any, version: int) -> list[tuple[str, str | None]]:
    """Each Model step's connection and model. A list is polled, and a version never changes."""
    plan = draft_plan(FlowVersion.objects.get(flow=flow, number=version).document, catalogue())[0]
    steps = (node.settings for node in plan.running())
    return [(step.connection or DEFAULT, step.model) for step in steps if isinstance(step, Llm)]
