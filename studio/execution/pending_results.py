"""Reads what has become of pending calls: a run's own, and those of the runs that it reuses."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import replace

from django.db.models import QuerySet

from runtime.calls.pending import PendingCall, PendingResult
from runtime.usage import NO_USAGE
from studio.asks.models import Ask
from studio.fields import dump_json
from studio.runs import slots
from studio.runs.models import ItemEdit, PendingCallRow, Run, Status
from studio.runs.paths import path_of


def earlier_pending_calls(runs: Sequence[uuid.UUID], pending: PendingCall) -> list[PendingResult]:
    """Latest first. A child is preceded by the retries that it was given by itself."""
    rows = PendingCallRow.objects.filter(item=pending.item, node=pending.node, run__in=runs).order_by("-pk")
    results, is_edited = [], False
    for row in with_results(rows):
        if not (first := row.child):
            results.append(result_of(row))
            continue
        for run in [*own_retries(first), first]:
            row.child = run
            # Without its key it is retried, and not taken as it is.
            is_edited = is_edited or ItemEdit.objects.filter(run=run).exists()
            results.append(
                result_of(row) if _does_the_same(run, first) and not is_edited else replace(result_of(row), key="")
            )
    return results


def own_retries(child: Run) -> list[Run]:
    """Latest first. Those that a parent's retry made are left out, since it has pending calls for them."""
    found, newest = list[Run](), [child]
    while newest := [
        run for run in Run.objects.filter(retry_of__in=newest).defer("steps", "variables") if not run.parent_id
    ]:
        found += newest
    return sorted(found, key=lambda run: -run.number)


def _does_the_same(retry: Run, child: Run) -> bool:
    def job(run: Run) -> str:
        # A retry of a version that is not the latest gets a copy of it.
        return dump_json([run.version.document, run.inputs, run.notation.as_json(), run.trial])

    return retry == child or job(retry) == job(child)


def with_results(rows: QuerySet[PendingCallRow]) -> QuerySet[PendingCallRow]:
    unread = ("ask__item", "ask__drafts", "child__inputs", "child__steps", "child__variables")
    return rows.select_related("ask", "child").defer(*unread)


def results_of(rows: QuerySet[PendingCallRow]) -> list[PendingResult]:
    return [result_of(row) for row in with_results(rows)]


def result_of(row: PendingCallRow, *, with_output: bool = True) -> PendingResult:
    place = row.pk, row.node, path_of(row.path), row.key
    if ask := row.ask:
        if ask.status == Ask.Status.ANSWERED:
            return PendingResult(*place, "succeeded", ask.answer, reused=row.reused, answered_by=ask.answered_by)
        return (
            PendingResult(*place, "open")
            if ask.status == Ask.Status.OPEN
            else PendingResult(*place, "failed", error="It was withdrawn.")
        )
    child = row.child
    assert child
    if not child.has_ended:
        return PendingResult(*place, "open", child=str(child.pk))
    usage = NO_USAGE if row.reused else child.usage
    if child.status in (Status.FAILED, Status.CANCELLED):
        error = f"Its child run failed: {child.error}" if child.error else "Its child run was cancelled."
        return PendingResult(*place, "failed", error=error, usage=usage, child=str(child.pk))
    output = json.loads(b"".join(slots.stream(child, child.output))) if with_output else None
    status = "partial" if child.status == Status.PARTIAL else "succeeded"
    return PendingResult(*place, status, output, reused=row.reused, usage=usage, child=str(child.pk))  # type: ignore[arg-type]
