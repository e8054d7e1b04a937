"""Checks and compiles each node on its own: its id, its settings and its templates."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from graph.document import Node
from graph.kinds import COMPILERS, Catalogue, Filling, Kind, Policies, Settings, check_name
from graph.plan import PlanNode
from graph.problems import Problem
from graph.row_keys import RowKey
from graph.structural import DEFAULT_LOOP_VAR
from graph.templates import Template, TemplateError
from graph.values import quote
from graph.wording import explain, listed, setting_name, suggestion

S = TypeVar("S", bound=Settings)

# A setting of another type is either a plain value or already reported as bad_config.
FILLABLE: Mapping[Filling, tuple[type, ...]] = {
    "text": (str,),
    "suggestion": (str, dict),
    "number": (str,),
    "url": (str,),
    "condition": (str, bool),
    "value": (str, list, dict),
    "passed": (str, list, dict),
    "variables": (dict,),
    "checked": (str, list, dict),
    "inputs": (str, list, dict),
    "choices": (dict,),
    "recipients": (str, list),
}


def compile_node(node: Node, catalogue: Catalogue, problems: list[Problem]) -> PlanNode:
    kind = catalogue.get(node.kind)
    # As the canvas shows it: "text_2" is "Text 2", and "http_request" is "HTTP request".
    capitals = 4 if node.id.startswith("http_") else 1
    title = node.title or node.id[:capitals].upper() + node.id[capitals:].replace("_", " ")
    compiled = PlanNode(node.id, title, kind, dict(node.config), node, node.parent)
    try:
        check_name(node.id)
    except ValueError as error:
        problems.append(Problem("bad_document", node.id, f"Rename node {quote(node.id)}: {error}"))

    for typed in (node.unfinished or {}).values():
        message = f"In {quote(node.id)}, {quote(typed.label)} cannot take {quote(typed.text)}. {typed.message}"
        problems.append(Problem("unfinished", node.id, message))

    extras = node.model_extra or {}
    compiled.policies = _validated(Policies, extras, node.id, problems) or Policies()
    policies = _templates(Policies, extras, node.id, problems)
    compiled.guardrail, compiled.output_file = policies.get("guardrail"), policies.get("output_file")
    if "fallback" in compiled.policies.model_fields_set:
        # A number or null is no template, and yet is a fallback.
        compiled.fallback = policies.get("fallback") or Template(lambda lookup: extras["fallback"], constant=True)

    if kind is None:
        advice = suggestion(node.kind, catalogue) or f" The kinds are {listed(catalogue)}."
        message = f"Node {quote(node.id)} has the unknown kind {quote(node.kind)}.{advice}"
        problems.append(Problem("bad_document", node.id, message))
    else:
        _compile_config(compiled, kind, problems)

    written = [extras.get("output_variable"), *(kind.variables(node.config) if kind else ())]
    compiled.variables = frozenset(name for name in written if isinstance(name, str))
    return compiled


def _compile_config(node: PlanNode, kind: type[Kind], problems: list[Problem]) -> None:
    if node.is_loop:
        _check_source(node, problems)
    node.settings = _validated(kind, node.config, node.id, problems)
    if node.settings:
        problems += (_bad_config(node.id, fault) for fault in node.settings.faults())
        problems += (
            Problem("likely_mistake", node.id, f"In {quote(node.id)}, {it}") for it in node.settings.warnings()
        )
    templates = _templates(kind, node.config, node.id, problems)
    if node.is_loop:
        node.until = templates.pop("until", None)
        if templates.pop("key", None) and node.config["key"].strip():
            _compile_key(node, problems)
    node.local_templates = {key: templates.pop(key) for key in kind.locals() if key in templates}
    node.templates = templates


def _compile_key(loop: PlanNode, problems: list[Problem]) -> None:
    element = str(loop.config.get("loop_var", DEFAULT_LOOP_VAR))
    loop.key = RowKey(loop.config["key"], element)
    setting, example = '"key" (Identify rows by)', f"{{{{ {element}.order }}}}"
    if not loop.key.references:
        problems.append(_bad_config(loop.id, f"{setting} is the same for every row. Write it like {example}."))
    for read in loop.key.references:
        if read.name != element:
            advice = f"Write it like {{{{ {read.hyphenated or f'{element}.order'} }}}}."
            message = f"In {quote(loop.id)}, {setting} reads {quote(read.name)}, but may read only the row. {advice}"
            problems.append(Problem("unknown_reference", loop.id, message))


def _check_source(loop: PlanNode, problems: list[Problem]) -> None:
    mode, items = loop.config.get("mode"), loop.config.get("items")
    if mode == "linked" and (items is None or (isinstance(items, str) and not items.strip())):
        message = f'Loop {quote(loop.id)} has no list to go through. Pick one as its "items" (List), or use Count mode.'
        problems.append(Problem("missing_source", loop.id, message))
    if mode == "count":
        # The editor keeps the list when the mode is switched, so that switching back loses nothing.
        loop.config.pop("items", None)
        loop.config.pop("key", None)


def _validated(model: type[S], config: Mapping[str, Any], node: str, problems: list[Problem]) -> S | None:
    # What an expression gives is checked when it has been filled in.
    later = {
        key
        for key, filling in model.fillings().items()
        if filling in ("number", "checked", "inputs") and isinstance(config.get(key), str) and "{{" in config[key]
    }
    try:
        return model.model_validate({key: value for key, value in config.items() if key not in later})
    except ValidationError as error:
        problems += (_bad_config(node, fault) for fault in explain(error, model))
        return None


def _templates(
    model: type[Settings], config: Mapping[str, Any], node: str, problems: list[Problem]
) -> dict[str, Template]:
    templates = {}
    for key, filling in model.fillings().items():
        value = config.get(key)
        if not isinstance(value, FILLABLE[filling]):
            continue
        try:
            template = COMPILERS[filling](value)
        except TemplateError as error:
            problems.append(Problem("bad_template", node, f"In {setting_name(model, key)} of {quote(node)}: {error}"))
            continue
        # A schema that is the same for every item stays out of the items' records.
        if not (filling == "choices" and template.constant):
            templates[key] = template
    return templates


def _bad_config(node: str, fault: str) -> Problem:
    return Problem("bad_config", node, f"In {quote(node)}, {fault}")
