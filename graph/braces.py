"""Braces that were meant as an expression and are never filled in: `{name}`, and `{{ name }}` in a schema."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from graph.cells import CellError, find_column
from graph.choices import with_any_choices
from graph.plan import Plan, PlanNode
from graph.problems import Problem
from graph.shapes import Shape, Shapes
from graph.templates import FillError, TemplateError
from graph.templates.keys import extend_path
from graph.templates.syntax import split
from graph.values import MISSING, quote
from graph.wiring import element_name
from graph.wording import setting_name

# Without spaces inside the braces, which would take in code such as GraphQL's { name }.
_BRACED = re.compile(r"\{(?P<words>(?P<root>[^\W\d]\w{0,99})(?:[ .-]\w{1,100}){0,5})\}(?!\})")
_MOST_BRACED = 20
# JSON itself never has two opening braces in a row, so these are inside a text.
_IN_SCHEMA = re.compile(r'\{\{[\s(]{0,9}(?P<root>\w*)[^"}]{0,200}\}{0,2}')


@dataclass(frozen=True)
class Braced:
    """Words in single braces."""

    setting: str
    """As a message names it."""
    words: str
    root: str

    def meant(self, is_name: Callable[[str], bool], columns: Mapping[str, Collection[str]]) -> str | None:
        """The expression that the words stand for, if any. `columns` has those of each loop's element."""
        for element, names in columns.items():
            with suppress(CellError):
                if column := find_column(self.words, names):
                    return extend_path(element, column)
        is_path = all(part.isidentifier() for part in self.words.split("."))
        return self.words if is_path and is_name(self.root) else None

    def advice(self, meant: str) -> str:
        written = "{" + self.words + "}"
        return (
            f"{written} in {self.setting} is not filled in, since its braces are single. "
            f"Write {{{{ {meant} }}}}, or {{{{ '{written}' }}}} to keep the braces as text."
        )


def braced_in(node: PlanNode) -> list[Braced]:
    found: dict[Braced, None] = {}
    if node.kind is None:
        return []
    for setting, filling in node.kind.fillings().items():
        if filling in ("text", "suggestion", "url", "recipients") and isinstance(text := node.config.get(setting), str):
            with suppress(TemplateError):
                literals = [piece for piece in split(text) if isinstance(piece, str)]
                matches = (match for piece in literals for match in _BRACED.finditer(piece))
                found |= dict.fromkeys(
                    Braced(setting_name(node.kind, setting), match["words"], match["root"]) for match in matches
                )
    return list(found)[:_MOST_BRACED]


def _elements(plan: Plan, node: PlanNode) -> dict[str, PlanNode]:
    """The loops around the node by their elements' names, innermost first."""
    loops: dict[str, PlanNode] = {}
    for loop in plan.loops_around(node):
        if name := element_name(loop):
            loops.setdefault(name, loop)
    return loops


def brace_check(plan: Plan, node: PlanNode) -> Callable[[Callable[[str], Any]], None] | None:
    """For a step with words in single braces: raises FillError if the values at hand show that one is a mistake."""
    candidates, elements = braced_in(node), list(_elements(plan, node))

    def check(lookup: Callable[[str], Any]) -> None:
        columns = {name: row for name in elements if isinstance(row := lookup(name), dict)}
        for braced in candidates:
            if meant := braced.meant(lambda name: lookup(name) is not MISSING, columns):
                raise FillError(braced.advice(meant))

    return check if candidates else None


def brace_problems(plan: Plan, attached: Mapping[str, Shape]) -> Iterator[Problem]:
    shapes = None
    for node in plan.nodes.values():
        if candidates := braced_in(node):
            shapes = shapes or Shapes(plan, attached)
            yield from _single_braces(plan, node, candidates, shapes)


def _single_braces(plan: Plan, node: PlanNode, candidates: list[Braced], shapes: Shapes) -> Iterator[Problem]:
    elements = {name: shapes.elements.get(loop, Shape()) for name, loop in _elements(plan, node).items()}
    columns, names = {name: shape.fields for name, shape in elements.items()}, shapes.root_names(node)
    unseen = next((name for name, shape in elements.items() if shape.type == "any"), None)
    for braced in candidates:
        if meant := braced.meant(names.__contains__, columns):
            yield Problem("likely_mistake", node.id, f"In {quote(node.id)}, {braced.advice(meant)}")
        elif unseen and node.kind and node.kind.recorded:
            advice = braced.advice(extend_path(unseen, braced.words))
            yield Problem(
                "likely_mistake", node.id, f"In {quote(node.id)}, if {quote(braced.words)} is a column: {advice}"
            )


def schema_problems(plan: Plan) -> Iterator[Problem]:
    """An error if it reads a name of the flow. Otherwise it may describe a placeholder that the answer is to hold."""
    names: set[str] = set()
    for node in plan.nodes.values():
        if not (node.kind and "schema" in node.config) or node.kind.fillings().get("schema", "choices") != "choices":
            continue
        schema = with_any_choices(node.config["schema"]) if "schema" in node.kind.fillings() else node.config["schema"]
        if not (found := list(_IN_SCHEMA.finditer(json.dumps(schema, ensure_ascii=False)))):
            continue
        names = names or _all_names(plan)
        meant = next((each for each in found if each["root"] in names), None)
        message = (
            f'In {quote(node.id)}, "schema" holds {quote((meant or found[0])[0])}, but expressions are not filled in '
            'there. Only a whole list of choices is, as in "enum": "{{ topics }}". Put anything else that differs '
            "from item to item into the prompt, and check it with a guardrail."
        )
        yield Problem("bad_config" if meant else "likely_mistake", node.id, message)


def _all_names(plan: Plan) -> set[str]:
    nodes = plan.nodes.values()
    return {
        *plan.inputs,
        *(name for node in nodes for name in (node.id, *node.variables, *plan.level_of(node).loop_names)),
    }
