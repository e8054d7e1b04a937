"""A question's Approve and Reject exits: what it gives, and keeping a rejected row from passing for an approved one."""

from collections.abc import Callable, Iterator
from typing import Any

from graph.names import providers
from graph.plan import Plan, PlanNode
from graph.templates import FillError
from graph.values import as_text, quote
from graph.wiring import element_name

APPROVE, REJECT = EXITS = ("approve", "reject")
DECISION, APPROVED, REJECTED = "decision", "approved", "rejected"
WRITTEN = "text"
"""The field that holds a written answer beside its decision."""


class Decided(dict[str, Any]):
    """Among possible values (graph.possible), the output of a question with exits."""

    question: PlanNode


def has_exits(node: PlanNode) -> bool:
    return node.kind is not None and node.kind.info.name == "ask" and bool(node.ports)


def reviews_in(plan: Plan) -> Iterator[tuple[PlanNode, PlanNode]]:
    """Each question with a form, and the step whose whole output it suggests."""
    for node in plan.nodes.values():
        suggestion = node.templates.get("suggestion") if node.config.get("schema") else None
        if suggestion and suggestion.path and len(suggestion.path) == 1 and suggestion.path[0] in plan.nodes:
            yield node, plan.nodes[str(suggestion.path[0])]


def decision_in(output: Any) -> Any:
    return output.get(DECISION) if isinstance(output, dict) else None


def filter_advice(question: PlanNode) -> str:
    return f'Keep only the rows whose {question.id}.{DECISION} is "{APPROVED}", with a Filter or a Branch.'


def lack_check(plan: Plan, node: PlanNode) -> Callable[[Callable[[str], Any]], None] | None:
    """For a step in a later loop: raises FillError if its row was rejected, and so lacks what the step reads.

    The steps that a rejection skipped have left null in the row, which a text would take for nothing. Code, and a step
    that reads the decision or only chooses an exit, may be telling the rows apart itself.
    """
    if not node.kind or (node.ports and not node.kind.recorded) or "inputs" in node.templates:
        return None
    if f".{DECISION}" in as_text(node.config) or not any(map(has_exits, plan.nodes.values())):
        return None
    needed: list[tuple[str, PlanNode, str]] = []
    for loop in plan.loops_around(node):
        element = element_name(loop) or ""
        reads = (read for template in node.templates.values() for read in template.references if read.name == element)
        keys = {key.lower() for read in reads for key, is_covered in read.keys if key and not is_covered}
        sources = providers(plan, loop, rows_only=True) if keys else ()
        for question in filter(has_exits, (inner for source in sources for inner in source.walk())):
            level = plan.level_of(question)
            following = (each for each in level.nodes if each is question or each.upstream >> question.position & 1)
            needed += ((element, question, each.id) for each in following if each.id.lower() in keys)

    def check(lookup: Callable[[str], Any]) -> None:
        for element, question, step in needed:
            row = lookup(element)
            is_rejected = isinstance(row, dict) and decision_in(row.get(question.id)) == REJECTED
            if is_rejected and (step == question.id or row.get(step) is None):
                lack = f"This row was rejected at {quote(question.id)}, so {element}.{step} holds no answer."
                raise FillError(f"{lack} {filter_advice(question)}")

    return check if needed else None
