"""A question's Approve and Reject exits: what it gives, and keeping a rejected row from passing for an approved one."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from graph.names import providers
from graph.plan import Plan, PlanNode
from graph.possible import ANYTHING, alternatives, values_at
from graph.problems import Problem
from graph.templates import FillError
from graph.templates.paths import KeyPath
from graph.values import as_text, quote
from graph.wiring import element_name

APPROVE, REJECT = EXITS = ("approve", "reject")
DECISION, APPROVED, REJECTED = "decision", "approved", "rejected"
WRITTEN = "text"
"""The field that holds a written answer beside its decision."""
_ALTERNATIVES_SEEN = 100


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


def written_whole(value: Any, node: PlanNode, setting: str, *, is_alone: bool, is_sure: bool) -> Iterator[Problem]:
    """Where a text is meant, an answer's decision would be sent along with it, and a rejection in its place.

    `value` is what one expression of the setting may give. With `is_sure` it is worked out for every row.
    """
    values = list(islice(alternatives(value), _ALTERNATIVES_SEEN))
    question = next((each.question for each in values if isinstance(each, Decided)), None)
    if not question or not node.kind or setting == "inputs":
        return
    if is_alone and not node.kind.recorded and node.kind.fillings().get(setting) != "text":
        return
    writes = f"{quote(node.id)} writes out the whole answer of {quote(question.id)}"
    if any(isinstance(each, str) for each in values):
        if is_sure:
            message = f"{writes} where it was rejected. Have the loop collect rows. {filter_advice(question)}"
            yield Problem("missing_field", node.id, message)
    elif not question.config.get("schema"):
        message = f"{writes}, with its decision. Read its field {quote(WRITTEN)}, as in {question.id}.{WRITTEN}."
        yield Problem("missing_field", node.id, message)


def reads_of_rejected(value: Any, keys: KeyPath, written: str, node: PlanNode) -> Iterator[Problem]:
    """For a read that is worked out for every row: a rejection has no field but its decision."""
    for length, key in enumerate(keys):
        holder = _first_at(value, keys[:length])
        if isinstance(holder, Decided) and key != DECISION and holder.question is not node:
            question = holder.question
            is_beside = node.parent == question.parent
            advice = f"Wire it from the exit {quote(APPROVE)} alone." if is_beside else filter_advice(question)
            message = f"{quote(node.id)} reads {written}, and so fails where that was rejected. {advice}"
            yield Problem("likely_mistake", node.id, message)


def reads_of_drafts(
    plan: Plan,
    reviews: Iterable[tuple[PlanNode, PlanNode]],
    outputs: Mapping[PlanNode, Any],
    value: Any,
    keys: KeyPath,
    written: str,
    node: PlanNode,
) -> Iterator[Problem]:
    """For a step that sends: a draft lacks its reviewer's edits. `outputs` are the steps' possible values."""
    holder = _first_at(value, keys[:-1])
    for question, draft in reviews:
        is_later = node.parent != question.parent or node.upstream >> question.position & 1
        is_draft = isinstance(holder, dict) and holder is outputs.get(draft)
        # Without a file the rows' columns are not known, and so only the key tells.
        if holder is ANYTHING and draft.id in keys and node.parent != question.parent:
            is_draft = draft in providers(plan, node)
        if is_later and is_draft:
            message = (
                f"{quote(node.id)} reads {written}, which lacks the edits made at {quote(question.id)}. "
                f"To send what was reviewed, read it from {quote(question.id)}."
            )
            yield Problem("likely_mistake", node.id, message)


def _first_at(value: Any, keys: KeyPath) -> Any:
    return next(alternatives(next(values_at(value, keys), None)))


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
