"""Finds a value that one step passes through `urlencode` and that a later request would encode again.

A URL encodes whatever it is given, since a cell may really hold "50%20". It cannot tell the two apart by looking, so
the mistake is found here, before a run.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from jinja2 import nodes

from graph.names import viewpoints
from graph.plan import Plan, PlanNode
from graph.problems import Problem
from graph.templates import TemplateError
from graph.templates.paths import fixed_keys
from graph.templates.syntax import Expression, parse, split
from graph.templates.urls import encodes, passed_on, uses_urlencode, values_to_encode
from graph.values import quote
from graph.wiring import element_name

# Steps may pass a value on through any number of others, and the search for its origin is recursive.
MOST_STEPS_BACK = 20

Setting = tuple[PlanNode, Any]
"""A step, and what is written in the setting from which it makes a value."""


def double_encodings(plan: Plan) -> list[Problem]:
    if not any("urlencode" in str(node.config) for node in plan.nodes.values()):
        return []
    search, problems = Search(plan), []
    for node in plan.nodes.values():
        with suppress(TemplateError):
            for value, is_parameter in _encoded_by(node) if node.reachable else ():
                origin = search.encoder_of(parse(value.code), node, MOST_STEPS_BACK)
                # A whole address or query as one parameter, as in ?redirect=…, is meant to be encoded again.
                if origin and not (is_parameter and _writes_address(origin[1])):
                    problems.append(Problem("bad_config", node.id, _advice(node, value, origin[0])))
    return problems


def _encoded_by(node: PlanNode) -> Iterator[tuple[Expression, bool]]:
    """The values that the step encodes, and whether each is one parameter of a query."""
    fillings = node.kind.fillings() if node.kind else {}
    urls = [url for name in fillings if fillings[name] == "url" and isinstance(url := node.config.get(name), str)]
    for url in urls:
        yield from ((value, before.endswith("=")) for value, before in values_to_encode(url))
    if urls and isinstance(query := node.config.get("query"), dict):
        for written in query.values():
            texts = [each for each in (written if isinstance(written, list) else [written]) if isinstance(each, str)]
            if not any(map(uses_urlencode, texts)):
                yield from ((value, True) for text in texts for value in _expressions(text))


class Search:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._known: dict[tuple[PlanNode, str], Setting | None] = {}

    def encoder_of(self, tree: nodes.Node, reader: PlanNode, steps_left: int) -> Setting | None:
        """The earlier setting whose `urlencode` has surely encoded some of what the expression gives."""
        for part in passed_on(tree):
            start, keys = fixed_keys(part)
            if isinstance(start, nodes.Name) and steps_left:
                settings = self._settings_behind(start.name, keys[0] if keys else None, reader)
                found = [self._encoder_in(setting, steps_left - 1) for setting in settings]
                if found and all(found):
                    return found[0]
        return None

    def _encoder_in(self, setting: Setting, steps_left: int) -> Setting | None:
        node, written = setting
        if not isinstance(written, str):
            return None
        if (node, written) not in self._known:
            trees = [parse(each.code) for each in _expressions(written)]
            if any(encodes(part) for tree in trees for part in passed_on(tree)):
                self._known[node, written] = setting
            else:
                origin = next(filter(None, (self.encoder_of(tree, node, steps_left) for tree in trees)), None)
                self._known[node, written] = (origin[0], written) if origin and _writes_address(written) else origin
        return self._known[node, written]

    def _settings_behind(self, name: str, key: str | int | None, reader: PlanNode) -> list[Setting]:
        """Each that may have made the value of this name."""
        settings: list[Setting] = []
        for view in viewpoints(self.plan, reader):
            if view.loop and element_name(view.loop) == name:
                return [(view.loop, view.loop.config.get("items"))] if key is None else []
            for node in view.level.among(view.upstream):
                if name in (node.id, node.policies.output_variable):
                    settings += [(giver, _written(giver, key)) for giver in _givers(node)]
                elif name in node.variables:
                    settings.append((node, _written(node, name) if key is None else None))
        return settings


def _givers(node: PlanNode) -> list[PlanNode]:
    """The step itself, or for a loop whose entries are each one step's output, the steps at the end of its body."""
    collect = node.config.get("collect")
    if node.body and collect != "row" and (len(node.body.nodes) == 1 or collect == "last"):
        return [member for member in node.body.nodes if member.back_ports]
    return [node]


def _written(node: PlanNode, key: str | int | None) -> Any:
    """What a Text step gives, or a Set variable step under that key. What other kinds give is not known."""
    match node.kind and node.kind.info.name, node.config:
        case "template", {"text": text} if key is None:
            return text
        case "set", {"values": dict() as values}:
            return values.get(key)
    return None


def _expressions(text: str) -> list[Expression]:
    return [part for part in split(text) if isinstance(part, Expression)]


def _writes_address(written: str) -> bool:
    return any(sign in part for part in split(written) if isinstance(part, str) for sign in "/?=")


def _advice(node: PlanNode, value: Expression, encoder: PlanNode) -> str:
    return (
        f"In {quote(node.id)}, {{{{ {value.code.strip()} }}}} would be encoded twice, since {quote(encoder.id)} has "
        f"passed it through urlencode. Move urlencode from {quote(encoder.id)} into this step, which encodes it once. "
        "If the service wants it twice, write urlencode in both."
    )
