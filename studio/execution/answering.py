"""Answering a question, which lets its run go on."""

import uuid

from django.db import transaction
from django.utils import timezone

from graph.problems import Refusal
from graph.values import quote
from graph.wording import listed
from studio.asks.models import Ask
from studio.execution import lifecycle

LONGEST_ANSWER = 100_000


class TooLate(Refusal):
    pass


@transaction.atomic
def answer(ask_id: uuid.UUID, text: str, by: str) -> Ask:
    """Of two people who answer at once, one wins and the other gets TooLate."""
    # Whoever answers or withdraws a question holds its run.
    with lifecycle.holding(Ask.objects.values_list("run", flat=True).get(pk=ask_id)):
        ask = Ask.objects.get(pk=ask_id)
    if ask.status == Ask.Status.ANSWERED:
        raise TooLate(f"{ask.answered_by} has already answered this question, with {quote(ask.answer)}.")
    if ask.status == Ask.Status.WITHDRAWN:
        raise TooLate("This question was withdrawn: its item or its run has ended without it.")
    if ask.options and text not in ask.options:
        raise Refusal(f"{quote(text)} is not one of this question's options: {listed(ask.options)}.")
    if len(text) > LONGEST_ANSWER:
        raise Refusal(f"An answer holds at most {LONGEST_ANSWER:,} characters.")
    ask.status, ask.answer, ask.answered_by, ask.answered_at = Ask.Status.ANSWERED, text, by, timezone.now()
    ask.save(update_fields=["status", "answer", "answered_by", "answered_at"])
    lifecycle.signal(ask.run_id, ask.node, ask.path)
    return ask
