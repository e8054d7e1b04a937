"""Answering a question, which lets its run go on."""

import uuid

from django.db import transaction
from django.utils import timezone

from graph.approvals import decision_in
from graph.problems import Refusal
from graph.values import as_text, quote
from runtime.review_forms import Answer
from studio.asks.models import Ask
from studio.execution import lifecycle


class TooLate(Refusal):
    pass


@transaction.atomic
def answer(ask_id: uuid.UUID, given: Answer | None, by: str, exit: str | None = None) -> Ask:
    """Of two people who answer at once, one wins and the other gets TooLate."""
    # Whoever answers or withdraws a question holds its run.
    with lifecycle.holding(Ask.objects.values_list("run", flat=True).get(pk=ask_id)):
        ask = Ask.objects.get(pk=ask_id)
    if ask.status == Ask.Status.ANSWERED:
        if ask.has_exits:
            raise TooLate(f"{ask.answered_by} has already answered this question, and {decision_in(ask.answer)} it.")
        raise TooLate(f"{ask.answered_by} has already answered this question, with {quote(as_text(ask.answer))}.")
    if ask.status == Ask.Status.WITHDRAWN:
        raise TooLate("This question was withdrawn: its item or its run has ended without it.")
    output = ask.form.output(given, exit)
    ask.status, ask.answer, ask.answered_by, ask.answered_at = Ask.Status.ANSWERED, output, by, timezone.now()
    ask.save(update_fields=["status", "answer", "answered_by", "answered_at"])
    lifecycle.signal(ask.run_id, ask.node, ask.path)
    return ask
