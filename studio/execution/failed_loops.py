"""Reads back in which loops rows have failed: for a run that resumes, and between a run and its children."""

from collections.abc import Iterator

from django.db.models import Min

from graph.validator import draft_plan
from runtime.catalogue import catalogue
from runtime.engine.failed_rows import FailedRows
from runtime.records import FailedLoop
from studio.runs.models import Call, Run, Status
from studio.runs.packing import unpack_lacks


def restore(failed_rows: FailedRows, run: Run, *, resuming: bool) -> None:
    if resuming:
        failed_rows.loops.update(_with_failures(run))
        for node, failed in _in_children(run):
            failed_rows.note_child(node, failed)
    if run.parent_id:
        # The parent's step is written down before its child is started.
        sent = Call.objects.filter(run=run.parent_id, node=run.parent_node, path=run.parent_path)
        failed_rows.in_inputs = frozenset(unpack_lacks(sent.values_list("record", flat=True).first() or {}))


def failed_loops(run: Run) -> list[FailedLoop]:
    """Its own, and those of its children."""
    ids = _with_failures(run)
    nodes = draft_plan(run.version.document, catalogue())[0].nodes if ids else {}
    own = [FailedLoop.of(loop) for loop in nodes.values() if loop.id in ids]
    return own + [each for _, failed in _in_children(run) for each in failed]


def _with_failures(run: Run) -> list[str]:
    return [loop for loop, counts in run.loops.items() if counts["failed"]]


def _in_children(run: Run) -> Iterator[tuple[str, list[FailedLoop]]]:
    """One child stands for all those of a step, of which there may be a million."""
    partial = Run.objects.filter(parent=run, status=Status.PARTIAL).defer("inputs", "steps", "variables")
    for node, path in partial.values_list("parent_node").annotate(Min("parent_path")).order_by():
        if child := partial.filter(parent_node=node, parent_path=path).first():
            yield node, failed_loops(child)
