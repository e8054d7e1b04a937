"""The copies of a question: those that other runs of the flow have asked about the same row."""

from collections.abc import Collection
from typing import Any, TypedDict

from django.db.models import Q, QuerySet

from graph.approvals import DECISION, REJECTED, WRITTEN, decision_in
from studio.asks.models import Ask
from studio.results.models import Result
from studio.runs.models import PendingCallRow, Run

# A row that a schedule asks about every day has a copy for each, and only the latest matter.
LATEST_COPIES = 20


class EarlierAnswer(TypedDict):
    run_number: int
    in_trial: bool
    answered_by: str
    is_rejected: bool
    is_edited: bool
    """The question's suggestion is that answer, in place of `draft`."""
    draft: Any


def begin_with_earlier_answer(ask: Ask, rows: Collection[str], result_id: str) -> None:
    """Puts what was last written on the same draft into a question that is not yet saved.

    `rows` has its row's digest, and those that the row had before it was edited. Outside a list it is empty.
    """
    run, key = ask.run, Result.objects.filter(pk=result_id).values_list("key", flat=True).first()
    copies = _answered(run).filter(Q(item__in=rows) if rows else Q(result__key=key))
    for copy in (copies if run.reuse else copies.filter(run__chain=run.chain))[:LATEST_COPIES]:
        assert copy.ask and copy.result
        earlier, in_trial = copy.ask, copy.run.as_trial is not None
        draft = earlier.earlier["draft"] if earlier.earlier else earlier.suggestion
        # Without a draft, only the very same question is known to be about the same thing.
        is_same = copy.result.key == key or (copy.node == ask.node and draft is not None and draft == ask.suggestion)
        has_same_form = (earlier.schema, earlier.options, earlier.has_exits) == (ask.schema, ask.options, ask.has_exits)
        is_same_job = rows or in_trial or copy.run.chain == run.chain
        if is_same and has_same_form and is_same_job and copy.run.owner == run.owner:
            written = _written(earlier)
            ask.earlier = EarlierAnswer(
                run_number=copy.run.number,
                in_trial=in_trial,
                answered_by=earlier.answered_by,
                is_rejected=_is_rejected(earlier),
                is_edited=bool(written) and written != ask.suggestion,
                draft=ask.suggestion,
            )
            ask.suggestion = written or ask.suggestion
            return


def later_rejection(ask: Ask) -> Ask | None:
    """The last word on its row in a later run, if that is a rejection. A trial has no say, and needs none.

    A later run that reuses is the same job, whatever its draft. Any other counts only with the very same question.
    """
    run = ask.run
    if not ask.has_exits or run.as_trial:
        return None
    place = PendingCallRow.objects.filter(run=run, node=ask.node, path=ask.path, ask=ask).exclude(item="")
    if not (own := place.values_list("item", "result__key").first()):
        return None
    is_copy = Q(result__key=own[1]) | Q(node=ask.node, run__reuse=True)
    copies = _answered(run).filter(is_copy, item=own[0], run__stamp__gt=run.stamp)[:LATEST_COPIES]
    last = next((each.ask for each in copies if not each.run.as_trial and each.run.owner == run.owner), None)
    return last if last and _is_rejected(last) else None


def _answered(run: Run) -> QuerySet[PendingCallRow]:
    """In the flow's other runs, the latest answer first. Each person's runs of a form are apart from all others."""
    rows = PendingCallRow.objects.filter(
        run__flow=run.flow_id, run__runner=run.runner, ask__status=Ask.Status.ANSWERED
    ).exclude(run=run)
    large = ("inputs", "edits", "steps", "output", "variables", "in_flight")
    unread = ("ask__item", "ask__drafts", "result__output", *(f"run__{name}" for name in large))
    return rows.select_related("ask", "run", "result").defer(*unread).order_by("-ask__answered_at")


def _is_rejected(ask: Ask) -> bool:
    return bool(ask.has_exits and decision_in(ask.answer) == REJECTED)


def _written(ask: Ask) -> Any:
    """Its answer, in the shape of a suggestion. Empty for a rejection."""
    if not ask.has_exits:
        return ask.answer
    fields = {name: value for name, value in ask.answer.items() if name != DECISION}
    return fields if ask.schema else fields.get(WRITTEN)
