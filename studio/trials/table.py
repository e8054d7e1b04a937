"""The trial table: the sample's rows, with the answers of the latest trial or of each variant."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from graph.cells import using_notation
from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from graph.text import shortened
from graph.validator import draft_plan
from graph.values import as_text, quote
from graph.wiring import element_name
from runtime.catalogue import catalogue
from runtime.samples import Sampling
from runtime.steps.llm import Llm
from runtime.target import leading_to
from studio.execution.starting.retrying import has_the_attached_files, is_call
from studio.flows.models import Flow
from studio.flows.renamed_reads import with_reads_renamed
from studio.reports.items.cell_text import readable
from studio.reports.items.columns import Column
from studio.reports.items.correction_marks import is_correctable, marks_of
from studio.reports.scoring.choice import scoring_of
from studio.reports.scoring.inputs import models_behind
from studio.reports.scoring.verdicts import ScoredRow, Scoring
from studio.runs.models import Run
from studio.runs.models.run import BEFORE_VARIANTS
from studio.runs.outline import outline_of
from studio.runs.paths import path_of
from studio.runs.reading import LoopReader
from studio.trials.answers import Answers, RunLoop
from studio.trials.history import RECENT_RUNS, History, own_runs, sample_trials
from studio.trials.projection import project
from studio.trials.sample import Sample
from studio.trials.staleness import Edits
from studio.trials.variants import (
    Variant,
    can_vary,
    settings_in,
    settings_to_use,
    variants_of,
    varied_step,
    with_settings,
)

LONGEST_CELL = 600
# Columns that the step does not read are added only while there are fewer than the first of these.
FEW_INPUTS, MOST_INPUTS = 2, 6
MOST_FIELDS = 8

FILTERS: dict[str, Callable[[Answers, str], bool]] = {
    "wrong": lambda answers, key: answers.rows[key].verdict == "wrong",
    "now_right": lambda answers, key: answers.change_in(key) == "now_right",
    "now_wrong": lambda answers, key: answers.change_in(key) == "now_wrong",
    "changed": lambda answers, key: answers.change_in(key) is not None,
    "failed": lambda answers, key: answers.rows[key].status == "failed",
}
"""A row passes if it does in any of the table's runs."""


@dataclass
class Side:
    """The trial, or one variant. It has no answers until it is tried."""

    answers: Answers | None
    variant: Variant | None = None
    about: dict[str, Any] = field(default_factory=dict)


@dataclass
class Table:
    place: RunLoop
    """The run whose rows are listed."""
    scoring: Scoring
    fields: list[Column]
    """The columns that each side has, the scored one first."""
    sides: list[Side]
    about: dict[str, Any]

    def page(self, only: str | None, kept: Collection[str], offset: int, limit: int) -> dict[str, Any]:
        """The `kept` rows pass any filter, so that a row does not leave as it is corrected."""
        keys, look = self.place.keys, self.place.look
        tried = [side.answers for side in self.sides if side.answers]
        passing = {
            name: {key for answers in tried for key in answers.rows if passes(answers, key)}.intersection(keys)
            for name, passes in FILTERS.items()
        }
        chosen = [key for key in keys if not only or key in passing[only] or key in kept]
        inputs = self._inputs()
        columns = {each["key"]: each for each in look.shown(*self.fields, self.scoring.expected, *inputs)}
        return self.about | {
            "run": self.place.run,
            "loop": self.place.loop.id,
            "loop_now": self.place.ids_now[self.place.loop.id],
            "columns": list(columns.values()),
            "result": self.scoring.result.key,
            "expected": self.scoring.expected and self.scoring.expected.key,
            "inputs": [columns[each.key] for each in inputs],
            "outputs": [columns[each.key] | self._about_field(each) for each in self.fields],
            "sides": [_show_side(side) for side in self.sides],
            "counts": {"all": len(keys)} | {name: len(found) for name, found in passing.items()},
            "count": len(chosen),
            "rows": list(self._rows(chosen[offset : offset + limit], inputs)),
        }

    def _about_field(self, column: Column) -> dict[str, Any]:
        step = self.place.plan.nodes[column.node or ""]
        return {"field": column.field, "correctable": is_correctable(self.place.run, step)}

    def _inputs(self) -> list[Column]:
        """What the result's step reads of the row and of the steps before it, or else the Model step behind it."""
        loop, result = self.place.loop, self.scoring.result
        step = self.place.plan.nodes[result.node or ""]
        reads = {
            (read.name, key and key.lower())
            for each in (step, *models_behind(loop, step.id))
            for read in each.references()
            for key, _ in read.keys or [(None, False)]
        }

        def is_read(column: Column) -> bool:
            name = column.node or element_name(loop)
            return (name, None) in reads or (name, column.field and column.field.lower()) in reads

        others = [each for each in self.place.columns if each.node != step.id and each != self.scoring.expected]
        read = list(filter(is_read, others))
        unread = [each for each in others if each.node is None and each not in read]
        return [*read[:MOST_INPUTS], *unread[: max(0, FEW_INPUTS - len(read))]]

    def _rows(self, keys: list[str], inputs: list[Column]) -> Iterator[dict[str, Any]]:
        stored = LoopReader(self.place.run.pk, self.place.loop.id)
        cells = [column.read(stored, keys, _text) for column in inputs]
        sides = [_show_answers(side.answers, keys, self.fields) if side.answers else {} for side in self.sides]
        for at, key in enumerate(keys):
            answers = [side.get(key) for side in sides]
            expected = next((each["expected"] for each in answers if each and each["expected"]), "")
            yield {
                "path": path_of(key),
                "inputs": [each[at] for each in cells],
                "expected": expected,
                "answers": answers,
            }


def _text(value: Any) -> str:
    start = value[:LONGEST_CELL] if isinstance(value, list) else value
    return "" if value is None else shortened(as_text(readable(start)), LONGEST_CELL)


def _show_side(side: Side) -> dict[str, Any]:
    answers = side.answers
    return {
        "variant": side.variant and vars(side.variant) | side.about,
        "run": answers and answers.run,
        "score": answers and answers.score(),
        "base": answers and answers.base and answers.base.run,
        "difference": answers and answers.difference(),
    }


def _show_answers(answers: Answers, keys: list[str], fields: list[Column]) -> dict[str, dict[str, Any]]:
    keys, before = [key for key in keys if key in answers.rows], dict[str, str]()
    if answers.base:
        changed = {answers.in_base[key].key: key for key in keys if answers.change_in(key)}
        before = {changed[row.key]: _text(row.answer) for row in answers.base.scorer.rows(list(changed))}
    marks = marks_of(answers.run)
    errors = dict(LoopReader(answers.run.pk, answers.scorer.loop).fields(keys, "error"))
    return {
        row.key: _show_answer(answers.run, row, errors.get(row.key), fields)
        | {"change": answers.change_in(row.key), "before": before.get(row.key)}
        | marks.shown(answers.scorer.loop, row.key, LONGEST_CELL)
        for row in answers.scorer.rows(keys)
    }


def _show_answer(run: Run, row: ScoredRow, error: str | None, fields: list[Column]) -> dict[str, Any]:
    steps, node = row.steps, fields[0].node
    step = next((each for each in steps.packed if each["node"] == node), None) if steps else None
    has_answer = step is not None and step.get("status", "succeeded") == "succeeded"
    output = steps.output(node) if steps else None
    return {
        "status": run.shown_status(row.status),
        "verdict": row.verdict,
        "expected": _text(row.expected),
        "is_reviewed": row.is_reviewed,
        "own": _text(row.answer),
        "cells": [_text(each.part_of(output)) for each in fields] if has_answer else None,
        "error": _text(error or (step and step.get("error"))) or None,
    }


def trial_table(flow: Flow, loop: str | None) -> Table | None:
    """Of the latest trial of the sample. None if there is none, or if it has no loop with a step."""
    trial = _latest_trial(flow, loop)
    if trial is None:
        return None
    scoring = scoring_of(trial.look)
    answers = Answers(trial, scoring)
    if earlier := _before_the_last_edit(trial, scoring):
        answers.compare_with(earlier)
    fields = [each for each in trial.look.columns if each.node == scoring.result.node and each != scoring.result]
    plan = draft_plan(flow.draft, catalogue())[0]
    about = _about(plan, trial) | {"is_stale": Edits(plan).any_since(trial.run) or _had_other_rows(trial.run, plan)}
    return Table(trial, scoring, [scoring.result, *fields][:MOST_FIELDS], [Side(answers)], about)


def _about(plan: Plan, place: RunLoop) -> dict[str, Any]:
    def named(nodes: Iterator[PlanNode], ids: dict[str, str]) -> list[dict[str, str]]:
        return [{"id": ids.get(node.id, node.id), "title": node.title} for node in nodes]

    return {
        "loops": named(_loops_with_steps(place.plan), place.ids_now),
        "steps": named(filter(can_vary, plan.nodes.values()), {}),
        "step": None,
        "before": None,
    }


def _loops_with_steps(plan: Plan) -> Iterator[PlanNode]:
    return (node for node in plan.nodes.values() if node.body and node.body.nodes and node.reachable)


def _latest_trial(flow: Flow, loop: str | None) -> RunLoop | None:
    """By default with the first loop that asks a model, or else the first that makes a call."""
    run = sample_trials(flow).first()
    loops = list(_loops_with_steps(outline_of(run))) if run else []
    if run is None or not loops:
        return None
    run.flow = flow
    if loop and (chosen := RunLoop(run, loop)).exists and chosen.loop.id in [each.id for each in loops]:
        return chosen

    def appeal(each: PlanNode) -> tuple[bool, bool]:
        steps = each.body.nodes if each.body else []
        return any(step.is_a(Llm) for step in steps), any(map(is_call, steps))

    likeliest = max(loops, key=appeal).id
    return RunLoop(run, flow.ids_now(run.version, [likeliest])[likeliest])


def _before_the_last_edit(trial: RunLoop, scoring: Scoring) -> Answers | None:
    """The latest earlier trial or full run in which the flow did something else, and which got as far as a result."""
    flow, edits = trial.run.flow, Edits(trial.plan)
    earlier = own_runs(flow).filter(target={}, number__lt=trial.run.number).exclude(version=trial.run.version_id)
    for run in earlier[:RECENT_RUNS]:
        run.flow = flow
        if not edits.any_since(run) or not (place := RunLoop(run, trial.ids_now[trial.loop.id])).exists:
            continue
        if place.look.rows and (result := place.same_as(scoring.result, trial)):
            return Answers(place, Scoring(result, scoring.expected), None if run.trial else trial.keys)
    return None


def _had_other_rows(run: Run, plan: Plan) -> bool:
    had_another_sample = run.from_editor and run.sampling != Sampling.from_json(run.flow.sample)
    return had_another_sample or not has_the_attached_files(run, plan)


def variants_table(flow: Flow, node: str | None) -> Table | None:
    """Until the variants are tried, the latest trial stands for A."""
    plan = draft_plan(flow.draft, catalogue())[0]
    step = varied_step(plan, node) if node else _likeliest_step(flow, plan)
    variants, loop = variants_of(flow, step.id), step.parent or ""
    runs = Run.summaries().filter(flow=flow).in_bulk([each.run for each in variants if each.run])
    places = {run.variant: place for run in runs.values() if (place := RunLoop(run, loop)).holds(step.id)}
    trial = _latest_trial(flow, loop)
    trial = trial if trial and trial.holds(step.id) else None
    if not places and trial:
        places = {variants[0].letter: trial}
    if not places:
        return None
    # A variant that failed at once knows neither the rows nor the columns.
    listed = max(places.values(), key=lambda place: (len(place.keys), bool(place.look.rows)))
    scoring, sides = _scoring_of_step(step, listed, trial), list[Side]()
    for variant in variants:
        own = places.get(variant.letter)
        answers = Answers(own, scoring) if own else None
        if answers and sides and sides[0].answers:
            answers.compare_with(sides[0].answers)
        sides.append(Side(answers, variant, _about_variant(flow, step, variant, own)))
    is_as_tried = settings_in(flow.draft, step.id) in [side.about["tried"] for side in sides]
    before = flow.runs.filter(variant=BEFORE_VARIANTS, chain=listed.run.chain, since=listed.run.since).first()
    about = _about(plan, listed) | {
        "step": step.id,
        "before": before,
        "is_stale": not is_as_tried or _has_other_edits(flow, step, listed),
    }
    return Table(listed, scoring, [scoring.result], sides, about)


def _likeliest_step(flow: Flow, plan: Plan) -> PlanNode:
    """One that has variants, and of several the one that is scored."""
    steps = {node.id: node for node in plan.nodes.values() if can_vary(node)}
    if not steps:
        raise Refusal(f"The flow {quote(flow.name)} has no Model step inside a loop, and so no variants.")
    steps = {id: step for id, step in steps.items() if len(variants_of(flow, id)) > 1} or steps
    trial = _latest_trial(flow, None) if len(steps) > 1 else None
    scored = models_behind(trial.loop, scoring_of(trial.look).result.node) if trial else []
    ids = [trial.ids_now[each.id] for each in scored if trial]
    return next(steps[id] for id in (*ids, *steps) if id in steps)


def _scoring_of_step(step: PlanNode, listed: RunLoop, trial: RunLoop | None) -> Scoring:
    """That of the trial if it can be, since the likeliest pair of a run that has just begun keeps changing."""
    for place in filter(None, [trial, listed]):
        scoring = scoring_of(place.look)
        is_of_step = place.look.rows and place.ids_now[scoring.result.node or ""] == step.id
        if is_of_step and (result := listed.same_as(scoring.result, place)):
            return Scoring(result, scoring.expected)
    own = (each for each in listed.look.columns if each.node == listed.ids_then[step.id])
    return scoring_of(listed.look, next(own))


def _tried(flow: Flow, step: PlanNode, place: RunLoop) -> dict[str, Any]:
    """The step's settings in that run, with the names that they read as the draft has them."""
    document, then = place.run.version.document, place.ids_then[step.id]
    return with_reads_renamed(settings_in(document, then), then, document, flow.draft, place.ids_now)


def _about_variant(flow: Flow, step: PlanNode, variant: Variant, place: RunLoop | None) -> dict[str, Any]:
    if place is None:
        return {"tried": None, "to_use": None, "in_use": False, "projection": None}
    run, tried = place.run, _tried(flow, step, place)
    plan = draft_plan(with_settings(flow.draft, step.id, tried), catalogue())[0]
    history = History(flow, plan)
    with using_notation(history.notation):
        projection = project(run, Sample(history, (), {})) if run.has_ended else None
    now = settings_in(flow.draft, step.id)
    to_use = settings_to_use(variant, tried, now, variants_of(flow, step.id))
    return {"tried": tried, "to_use": to_use, "in_use": now == {**now, **to_use}, "projection": projection}


def _has_other_edits(flow: Flow, step: PlanNode, place: RunLoop) -> bool:
    """Whether anything has changed that the variants have in common."""
    tried = _tried(flow, step, place)
    plan = draft_plan(with_settings(flow.draft, step.id, tried), catalogue())[0]
    edits, before = Edits(plan), leading_to(plan, plan.nodes[step.id])
    return any(edits.since(place.run, plan.nodes[id]) for id in before) or _had_other_rows(place.run, plan)
