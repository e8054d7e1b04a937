"""Keeps a model from answering from a text that lacks a part of its document, such as a scanned page."""

from collections.abc import Iterator, Sequence
from typing import Any

from graph.files import FILE_KEY, is_file
from graph.names import viewpoints
from graph.plan import PlanNode
from graph.templates import Reference
from runtime.context import Attempt
from runtime.documents.pages import LOST_DOCUMENT, missing_part_named_in
from runtime.errors import StepError
from runtime.step import Step

ALLOWING = 'add {{ item.problem | default("") }} to the prompt'

_PROMPTS = ("prompt", "instructions", "expected_output")


def check_no_part_is_missed(attempt: Attempt, prompts: Sequence[str], attached: list[dict[str, Any]]) -> None:
    """`prompts` are filled in. They show a text from anywhere, but only if its last line is still there."""
    hashes = {file[FILE_KEY] for file in attached}
    texts = [each["text"] for each in _documents_read(attempt) if each["file"][FILE_KEY] not in hashes]
    gap = next(filter(None, map(missing_part_named_in, [*texts, *([] if attached else prompts)])), None)
    if gap and not _allows_for_gaps(attempt):
        advice = 'Its "problem" says why.' if gap == LOST_DOCUMENT else "Choose its file under Attachments."
        message = f"The model would see only a part of the document. {gap} {advice} If its text is enough, {ALLOWING}."
        raise StepError(message, cause="a part of the document is not in its text", retry=False)


def _documents_read(attempt: Attempt) -> Iterator[dict[str, Any]]:
    """The items whose `text` a prompt names, or a step whose output it takes."""
    if "texts read" not in attempt.cache:
        attempt.cache["texts read"] = {read.name for read in _reads_behind(attempt) if _spells(read, "text")}
    for value in map(attempt.lookup, attempt.cache["texts read"]):
        if isinstance(value, dict) and is_file(value.get("file")) and isinstance(value.get("text"), str):
            yield value


def _reads_behind(attempt: Attempt) -> list[Reference]:
    """Those of the prompts, and of the steps that pass a text on to them, also as a column of an earlier loop's rows.

    What a model, a person or a service has answered is no longer the document's text.
    """
    templates = (attempt.node.templates.get(setting) for setting in _PROMPTS)
    reads = [read for template in templates if template for read in template.references]
    unread = [node for node in attempt.plan.nodes.values() if _passes_text_on(node)]
    for read in reads:
        for node in [each for each in unread if read.name in (each.id, *each.variables) or _spells(read, each.id)]:
            unread.remove(node)
            reads += node.references()
    return reads


def _passes_text_on(node: PlanNode) -> bool:
    step = node.settings
    return isinstance(step, Step) and not (node.body or node.ports) and (step.local or not step.recorded)


def _allows_for_gaps(attempt: Attempt) -> bool:
    """Whether the step reads `problem`, or one before it does. Another Model step reads it only for its own call."""
    node = attempt.node
    before = (each for view in viewpoints(attempt.plan, node) for each in view.level.among(view.upstream))
    steps = [node, *(each for each in before if each.kind is not node.kind)]
    return any(_spells(read, "problem") for step in steps for read in step.references())


def _spells(read: Reference, key: str) -> bool:
    return any(spelt and spelt.lower() == key.lower() for spelt, _ in read.keys)
