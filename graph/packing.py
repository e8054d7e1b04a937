"""Several rows to a model call: where that can work, and which parts of a prompt are a row's own."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, pairwise
from typing import Any

from graph.names import is_flows_own
from graph.plan import Plan, PlanNode
from graph.problems import Problem
from graph.structural import LOOP_INDEX
from graph.templates import Template
from graph.templates.template import compile_pieces
from graph.values import quote
from graph.wiring import element_name

MOST_ROWS_PER_CALL = 1000
TEXTS = ("instructions", "expected_output", "prompt")
# These mean something else in a row, or in the reply.
RESERVED = frozenset({"id", "answer", "answers", "rows", "rejected"})
LONGEST_NAME = 40
NEUTRAL_NAME = "value"


def rows_per_call(node: PlanNode) -> int:
    """1 for a step whose rows each have a call of their own."""
    size = node.config.get("rows_per_call")
    return size if type(size) is int and size > 1 else 1


def packing_problems(plan: Plan) -> Iterator[Problem]:
    for node in plan.running():
        if rows_per_call(node) > 1 and node.settings and (fault := packing_fault(plan, node)):
            yield Problem("bad_config", node.id, f'In {quote(node.id)}, "rows_per_call" (Rows per call) {fault}')


def packing_fault(plan: Plan, node: PlanNode) -> str | None:
    """Why the rows of a Model step could not share calls, as a clause that follows the setting's name."""
    loop = plan.nodes[node.parent] if node.parent else None
    if loop is None:
        return "needs rows, and the step is in no loop. Move it into one, or clear the setting."
    if loop.config.get("until") is not None:
        return f'cannot work in {quote(loop.id)}, whose "until" needs one item at a time. Remove one of the two.'
    if loop.config.get("concurrency", 1) == 1:
        return (
            f"cannot work in {quote(loop.id)}, which is sequential: each item ends before the next begins. "
            'Set its "concurrency" (Items at once) to 2 or more, or clear the setting.'
        )
    if node.config.get("attachments"):
        return "cannot work with attachments, since a shared call holds only text. Clear one of the two."
    own = _own_names(plan, node)
    is_compiled = all(key in node.templates for key in TEXTS if isinstance(node.config.get(key), str))
    if is_compiled and not any(_reads(node.templates[key], own) for key in TEXTS if key in node.templates):
        if outer := _outer_loop_read(plan, node):
            rows = "items" if element_name(loop) else "passes"
            return (
                f"cannot work in {quote(loop.id)}, whose {rows} all have the same prompt. A call holds only {rows} of "
                f"the innermost loop, and the prompt changes only with those of {quote(outer.id)}. "
                f"Move the step out of {quote(loop.id)}, or clear the setting."
            )
        return (
            "has nothing to send for each row, since the prompt reads nothing of it. "
            f"Add {{{{ {element_name(loop) or LOOP_INDEX} }}}} to the prompt, or clear the setting."
        )
    return None


def _outer_loop_read(plan: Plan, node: PlanNode) -> PlanNode | None:
    """The nearest loop around the step's own whose row it reads, itself or through the steps before it."""
    read = set[str]()
    for inner, loop in pairwise([node, *plan.loops_around(node)]):
        if inner is not node and not read.isdisjoint(_own_names(plan, inner)):
            return loop
        for step in [node] * (inner is node) + list(plan.level_of(inner).among(inner.upstream))[::-1]:
            if step is node or not read.isdisjoint({step.id, *step.variables}):
                read.update(each.name for each in step.references())
    return None


class RowWording:
    """A Model step's texts, with a placeholder such as {text} for each expression that reads the row."""

    def __init__(self, plan: Plan, node: PlanNode) -> None:
        self._own: dict[str, Template] = {}
        """By the expression's code."""
        self._texts: dict[str, Sequence[str | tuple[str, Template]]] = {}
        own = _own_names(plan, node)
        for key in TEXTS:
            if text := node.config.get(key):
                pieces = node.templates[key].pieces or compile_pieces(text, lambda template: _reads(template, own))
                self._texts[key] = pieces
                self._own |= (piece for piece in pieces if not isinstance(piece, str) and _reads(piece[1], own))
        stems = ((code, _name_for(template)) for code, template in self._own.items())
        self._names = dict(sorted(stems, key=lambda each: not each[1]))
        """Plain reads come first, so that no neutral name takes a column's."""

    def fill(self, lookup: Callable[[str], Any]) -> tuple[dict[str, str], dict[str, Any]]:
        """The texts by their settings, and the row's values by their placeholders' names. Raises FillError."""
        texts = {key: [self._shared(piece, lookup) for piece in pieces] for key, pieces in self._texts.items()}
        said = "".join(piece for pieces in texts.values() for piece in pieces if isinstance(piece, str))
        names: dict[str, str] = {}
        for code, stem in self._names.items():
            free = (name for name in _names_from(stem) if name not in names.values() and f"{{{name}}}" not in said)
            names[code] = next(free)
        worded = {
            key: "".join(piece if isinstance(piece, str) else f"{{{names[piece[0]]}}}" for piece in pieces)
            for key, pieces in texts.items()
        }
        return worded, {names[code]: template.fill(lookup) for code, template in self._own.items()}

    def _shared(self, piece: str | tuple[str, Template], lookup: Callable[[str], Any]) -> str | tuple[str, Template]:
        return piece if isinstance(piece, str) or piece[0] in self._own else piece[1].fill(lookup)


def _own_names(plan: Plan, node: PlanNode) -> set[str]:
    """Those that may differ from row to row. One that is missed only parts the rows, whose wording then differs."""
    assert node.parent
    own, decided = {LOOP_INDEX, element_name(plan.nodes[node.parent]) or LOOP_INDEX}, 0
    # A script's functions write variables that no document declares.
    pieces = (piece[1] for text in node.templates.values() for piece in text.pieces or () if isinstance(piece, tuple))
    reads = [*node.references(), *(read for piece in pieces for read in piece.references)]
    own.update(read.name for read in reads if not is_flows_own(plan, node, read.name))
    for step in plan.level_of(node).among(node.upstream):
        is_pure = step.templates and step.kind and not (step.kind.recorded or step.body)
        if not is_pure or step.upstream & decided or any(read.name in own for read in step.references()):
            own |= {step.id, *step.variables}
            decided |= bool(step.ports) << step.position
    return own


def _reads(template: Template, names: set[str]) -> bool:
    return any(read.name in names for read in template.references)


def _name_for(template: Template) -> str:
    """The column or step that it plainly reads. A name on what is worked out would tell the model something false."""
    if not template.path or not isinstance(last := template.path[-1], str):
        return ""
    name = "".join(char if char.isalnum() else "_" for char in last)[:LONGEST_NAME].strip("_")
    return f"its_{name}" if name.lower() in RESERVED else name


def _names_from(stem: str) -> Iterator[str]:
    return (stem if stem and number == 1 else f"{stem or NEUTRAL_NAME}_{number}" for number in count(1))
