"""Answering a question, which lets its run go on."""

import uuid

from django.db import transaction
from django.utils import timezone

from graph.approvals import REJECT, decision_in
from graph.problems import Refusal
from graph.values import as_text, quote
from runtime.review_forms import Answer
from studio.asks.copies import later_rejection
from studio.asks.models import Ask
from studio.execution import lifecycle
from studio.runs.models import Run


class TooLate(Refusal):
    pass


def why_not_approved(ask: Ask) -> str | None:
    if not (later := later_rejection(ask)):
        return None
    number = Run.objects.values_list("number", flat=True).get(pk=later.run_id)
    return f"{later.answered_by} has rejected this row in the later run {number}, so this copy can only be rejected."


@transaction.atomic
def answer(ask_id: uuid.UUID, given: Answer | None, by: str, exit: str | None = None) -> Ask:
    """Of two people who answer at once, one wins and the other gets TooLate."""
    # Whoever answers or withdraws a question holds its run.
    with lifecycle.holding(Ask.objects.values_list("run", flat=True).get(pk=ask_id)) as run:
        ask = Ask.objects.get(pk=ask_id)
        ask.run = run
    if ask.status == Ask.Status.ANSWERED:
        if ask.has_exits:
            raise TooLate(f"{ask.answered_by} has already answered this question, and {decision_in(ask.answer)} it.")
        raise TooLate(f"{ask.answered_by} has already answered this question, with {quote(as_text(ask.answer))}.")
    if ask.status == Ask.Status.WITHDRAWN:
        raise TooLate("This question was withdrawn: its item or its run has ended without it.")
    output = ask.form.output(given, exit)
    if exit != REJECT and (obstacle := why_not_approved(ask)):
        raise Refusal(obstacle)
    if exit != REJECT and given is None and ask.earlier and ask.earlier["in_trial"] and ask.earlier["is_edited"]:
        raise Refusal("Its suggestion is what was written in a trial. Read it, and give it or another as the answer.")
    ask.status, ask.answer, ask.answered_by, ask.answered_at = Ask.Status.ANSWERED, output, by, timezone.now()
    ask.save(update_fields=["status", "answer", "answered_by", "answered_at"])
    lifecycle.signal(ask.run_id, ask.node, ask.path)
    return ask
