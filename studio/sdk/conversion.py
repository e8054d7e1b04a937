"""A script's flow as a document that runs without the script, if there is one."""

import copy
from typing import Any

from graph.problems import Refusal
from graph.validator import compile_plan
from graph.values import check_json, quote
from runtime.errors import StepError
from studio.sdk.blueprint import Blueprint, is_name
from studio.sdk.kinds import KINDS
from studio.sdk.planning import inputs_of
from studio.sdk.script import Script


def document_of(script: Script) -> dict[str, Any]:
    blueprint = Blueprint(script)
    try:
        inputs = portable_inputs(blueprint)
    except Refusal as refusal:
        raise ValueError(f"The flow cannot become a document. {refusal}") from None
    document = blueprint.document()
    for name, declared in document["nodes"][0]["config"]["inputs"].items():
        declared["default"] = copy.deepcopy(inputs[name])
    return document


def portable_inputs(blueprint: Blueprint) -> dict[str, Any]:
    """The inputs with which the blueprint's document does what the script does. Raises Refusal if there are none."""
    for node in blueprint.nodes[1:]:
        if obstacle := _python_in(blueprint, node["id"]):
            raise Refusal(f"Step {quote(node['title'])} {obstacle}, which only the script can run.")
    inputs = {
        name: list(value) if isinstance(value, tuple | range) else value for name, value in inputs_of(blueprint).items()
    }
    for name, value in inputs.items():
        if not is_name(name):
            raise Refusal(f"Variable {quote(name)} needs a name made of letters, digits and _.")
        try:
            check_json(value)
        except ValueError as error:
            raise Refusal(f"Variable {quote(name)} is not JSON. {error}") from None
    compile_plan(blueprint.document(), KINDS)
    try:
        files = [(each.input, each.file) for each in blueprint.loops.values() if each.input and each.file]
        return inputs | {name: file.read(blueprint.script.warn) for name, file in files}
    except StepError as error:
        raise Refusal(str(error)) from None


def _python_in(blueprint: Blueprint, node: str) -> str | None:
    step = blueprint.tasks.get(node) or blueprint.loops[node].loop
    if getattr(step, "handler", None) is not None:
        return "is a Python function"
    if getattr(step, "attached", None):
        return "attaches files by their paths"
    callbacks = ("guardrails", "on_task_complete", "on_iteration", "on_error")
    return next((f"has a Python function as {name}" for name in callbacks if getattr(step, name, None)), None)
