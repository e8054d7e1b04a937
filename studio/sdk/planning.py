"""Compiles a script's blueprint into a plan that reads Python values."""

import re
from collections.abc import Callable
from dataclasses import replace

from graph.batches import Batch, batch_plan
from graph.plan import Plan, PlanNode
from graph.problems import Problem, Refusal
from graph.templates import Template, compile_condition
from graph.validator import draft_plan
from runtime.steps.function import Function
from studio.sdk.attachments import files_at
from studio.sdk.blueprint import Blueprint, is_name
from studio.sdk.folder import Folder
from studio.sdk.kinds import KINDS
from studio.sdk.placeholders import filler, placeholders

ABOUT_NAMES = ("unknown_reference", "bad_template", "parallel_accumulation")
_IN_WORDS = re.compile(r"\w+( \w+)+")


def plan_for(blueprint: Blueprint, folder: Folder) -> Plan:
    """Raises Refusal for what is known to be wrong before the run."""
    script = blueprint.script
    plan, problems = draft_plan(blueprint.document(), KINDS)
    if errors := [problem for problem in problems if problem.severity == "error" and _stands(problem, plan, blueprint)]:
        raise Refusal.because_of(errors)

    unfilled = script.warn if script.is_team and script.rows is None else None
    for written in blueprint.nodes:
        node = plan.nodes[written["id"]]
        node.templates = {key: filler(text, unfilled) for key, text in blueprint.texts(written).items()}
        if attached := written["config"].get("attachments"):
            node.templates["attachments"] = files_at(attached)
        if path := node.templates.pop("output_file", None):
            node.output_file = _then(path, folder.name_of)
        if node.id in blueprint.tasks and blueprint.tasks[node.id].guardrails is not None:
            # Only so that the engine asks for the verdict, which ScriptEngine gives.
            node.guardrail = compile_condition(True)
    if script.rows is None:
        return plan
    inputs = inputs_of(blueprint)
    return batch_plan(plan, Batch(script.on_error), KINDS, lambda row: {**inputs, **row})


def inputs_of(blueprint: Blueprint) -> dict[str, object]:
    script = blueprint.script
    return {**script.variables, blueprint.input: script.text} if blueprint.reads_input else dict(script.variables)


def _then(template: Template, change: Callable[[str], str]) -> Template:
    return replace(template, fill=lambda lookup: change(template.fill(lookup)))


def _stands(problem: Problem, plan: Plan, blueprint: Blueprint) -> bool:
    """Whether the validator can know. It sees neither what functions write nor variables such as "First name"."""
    if problem.code not in ABOUT_NAMES or problem.node is None:
        return True
    if blueprint.script.is_team:
        return False
    node = plan.nodes[problem.node]
    written = next(each for each in blueprint.nodes if each["id"] == node.id)
    texts = *blueprint.texts(written).values(), *written["config"].get("attachments", ())
    read = {placeholder.code for placeholder in placeholders(*texts)}
    if node.id in blueprint.loops:
        over = blueprint.loops[node.id].loop.over or ""
        read = {over, over.partition(".")[0]}
    if any(name in read for name in blueprint.given if not is_name(name)):
        return False
    may_be_a_name = problem.code == "unknown_reference" or (
        problem.code == "bad_template" and any(map(_IN_WORDS.fullmatch, read))
    )
    return not (may_be_a_name and _may_follow_a_function(node, plan))


def _may_follow_a_function(node: PlanNode, plan: Plan) -> bool:
    *_, outermost = node, *plan.loops_around(node)
    return any(inner.is_a(Function) for top in plan.top.nodes[: outermost.position + 1] for inner in top.walk())
