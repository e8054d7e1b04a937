"""Reads what has become of pending calls, from their questions and child runs."""

import json
from dataclasses import replace

from django.db.models import QuerySet

from runtime.calls.pending import PendingResult, reused
from runtime.calls.results import Result
from runtime.records import ItemPath
from runtime.tally import Tally
from studio.asks.models import Ask
from studio.execution.failed_loops import failed_loops
from studio.execution.rejections import has_rejections
from studio.fields import dump_json
from studio.results.packing import RESULT_COLUMNS, unpack_result
from studio.runs import slots
from studio.runs.models import ItemEdit, PendingCallRow, Run, Status
from studio.runs.paths import path_of


def settled(result: Result) -> Result | None:
    """A pending call's result as it stands now, if it has succeeded."""
    row = None if result.made else with_results(PendingCallRow.objects.filter(result=result.id, reused=False)).first()
    child = Run.objects.filter(pk=result.child).first() if result.child else row and row.child
    if row and row.ask:
        state = _of_ask(row.node, (), row.ask)
    elif isinstance(child, Run):
        # People go on from a child's own retry, and what they edited in it is still to be run.
        line = [child, *child.retries_by_hand()]
        if ItemEdit.objects.filter(run=line[-1]).exists() or not _does_the_same(line[-1], child):
            return None
        # A new child takes all its results, and so the rejection is in the run whose later steps must know of it.
        if (not result.made or line[1:]) and has_rejections(line[-1]):
            return None
        state = _of_child("", (), line[-1])
    else:
        return result if result.made else None
    if state.status != "succeeded":
        return None
    return replace(result, output=state.output, made=state.made, child=state.child, answered_by=state.answered_by)


def _does_the_same(retry: Run, child: Run) -> bool:
    def job(run: Run) -> str:
        # A retry of a version that is not the latest gets a copy of it.
        return dump_json([run.version.document, run.inputs, run.edits, run.notation.as_json(), run.trial, run.sample])

    return retry == child or job(retry) == job(child)


def with_results(rows: QuerySet[PendingCallRow]) -> QuerySet[PendingCallRow]:
    unread = ("ask__item", "ask__drafts", "ask__schema", "child__inputs", "child__steps", "child__variables")
    return rows.select_related("ask", "child", "result").defer(*unread)


def results_of(rows: QuerySet[PendingCallRow]) -> list[PendingResult]:
    return [result_of(row) for row in with_results(rows)]


def result_of(row: PendingCallRow, *, with_output: bool = True) -> PendingResult:
    path = path_of(row.path)
    if row.reused and row.result:
        return reused(row.node, path, unpack_result([getattr(row.result, name) for name in RESULT_COLUMNS]))
    if row.ask:
        return _of_ask(row.node, path, row.ask)
    assert row.child
    return _of_child(row.node, path, row.child, with_output=with_output)


def _of_ask(node: str, path: ItemPath, ask: Ask) -> PendingResult:
    if ask.status == Ask.Status.ANSWERED:
        return PendingResult(node, path, "succeeded", ask.answer, answered_by=ask.answered_by)
    if ask.status == Ask.Status.OPEN:
        return PendingResult(node, path, "open")
    return PendingResult(node, path, "failed", error="It was withdrawn.")


def _of_child(node: str, path: ItemPath, child: Run, *, with_output: bool = True) -> PendingResult:
    state = PendingResult(node, path, "open", child=str(child.pk))
    if not child.has_ended:
        return state
    state = replace(state, usage=child.usage, saved=child.saved)
    if child.status in (Status.FAILED, Status.CANCELLED):
        error = f"Its child run failed: {child.error}" if child.error else "Its child run was cancelled."
        return replace(state, status="failed", error=error)
    output = json.loads(b"".join(slots.stream(child, child.output))) if with_output else None
    state = replace(state, output=output, made=child.made, inner_calls=Tally(*child.tally))
    if child.status == Status.PARTIAL:
        return replace(state, status="partial", failed_loops=failed_loops(child) if with_output else ())
    return replace(state, status="succeeded")
