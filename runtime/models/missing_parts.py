"""Keeps a model from answering from a text that lacks a part of its document, such as a scanned page."""

from collections.abc import Iterator, Sequence
from typing import Any

from graph.files import FILE_KEY, is_file
from graph.names import viewpoints
from graph.templates import Reference
from runtime.context import Attempt
from runtime.documents.pages import LOST_DOCUMENT, missing_part_named_in
from runtime.errors import StepError

ALLOWING = 'add {{ item.problem | default("") }} to the prompt'

_PROMPTS = ("prompt", "instructions", "expected_output")


def check_no_part_is_missed(attempt: Attempt, prompts: Sequence[str], attached: list[dict[str, Any]]) -> None:
    """`prompts` are filled in. They show a text that came by way of other steps, but not one that was cut short."""
    hashes = {file[FILE_KEY] for file in attached}
    texts = [each["text"] for each in _documents_read(attempt) if each["file"][FILE_KEY] not in hashes]
    gap = next(filter(None, map(missing_part_named_in, [*texts, *([] if attached else prompts)])), None)
    if gap and not _allows_for_gaps(attempt):
        advice = 'Its "problem" says why.' if gap == LOST_DOCUMENT else "Choose its file under Attachments."
        message = f"The model would see only a part of the document. {gap} {advice} If its text is enough, {ALLOWING}."
        raise StepError(message, cause="a part of the document is not in its text", retry=False)


def _documents_read(attempt: Attempt) -> Iterator[dict[str, Any]]:
    """The items whose `text` a prompt names."""
    if "texts read" not in attempt.cache:
        templates = (attempt.node.templates.get(setting) for setting in _PROMPTS)
        reads = (read for template in templates if template for read in template.references)
        attempt.cache["texts read"] = {read.name for read in reads if _spells(read, "text")}
    for value in map(attempt.lookup, attempt.cache["texts read"]):
        if isinstance(value, dict) and is_file(value.get("file")) and isinstance(value.get("text"), str):
            yield value


def _allows_for_gaps(attempt: Attempt) -> bool:
    """Whether the step reads `problem`, or one before it does. Another Model step reads it only for its own call."""
    node = attempt.node
    before = (each for view in viewpoints(attempt.plan, node) for each in view.level.among(view.upstream))
    steps = [node, *(each for each in before if each.kind is not node.kind)]
    return any(_spells(read, "problem") for step in steps for read in step.references())


def _spells(read: Reference, key: str) -> bool:
    return any(spelt and spelt.lower() == key for spelt, _ in read.keys)
