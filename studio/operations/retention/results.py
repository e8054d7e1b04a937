"""Erasing results. One stays for as long as a run that made it or took it does, whichever run was first."""

import json
import uuid
from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from studio.execution.pending_results import settled
from studio.operations.rows import ROWS_AT_ONCE, delete_gently, pages_of, taking_turns
from studio.results.models import Result
from studio.results.packing import RESULT_COLUMNS, pack_result, unpack_result
from studio.runs.models import ENDED, Call, PendingCallRow, Run
from studio.storage.references import blobs_named, keep_blobs


def keep_needed_calls(erased: QuerySet[Run]) -> None:
    """A paused retry has yet to reach some rows, and must still find what was paid for, and sent, for them.

    A run that took a child's result took the child's calls with it, and needs them once that flow is edited.
    """
    latest: dict[tuple[str, int], int | None] = {}
    for run in erased.only("workspace", "flow", "chain", "within", "parent").order_by("ancestry"):
        if (place := (run.owner, run.chain)) not in latest:
            takers = _unfinished().filter(Q(reuse=True, flow=uuid.UUID(run.owner)) | Q(chain=run.chain))
            latest[place] = takers.aggregate(stamp=Max("stamp"))["stamp"]
        whole = _taken_result(run) if run.parent_id else None
        if latest[place] or whole:
            _keep_calls(run, latest[place], whole)


def erase_unused_results() -> None:
    may_take = Q(flow=OuterRef("result__flow")) | Q(chain=OuterRef("chain"))
    takers = _unfinished().filter(may_take, stamp__lte=OuterRef("kept_for"))
    is_part = Exists(Call.objects.filter(result=OuterRef("part_of")))
    delete_gently(Call.objects.filter(~Exists(takers), ~is_part, run=None))
    calls, pending = (~Exists(model.objects.filter(result=OuterRef("pk"))) for model in (Call, PendingCallRow))
    unused = Result.objects.filter(calls, pending)
    for some in pages_of(unused, "id"):
        with taking_turns(), transaction.atomic():
            # A run that takes one of them writes it again, and so either has its lock now or makes it anew.
            list(Result.objects.filter(pk__in=some).order_by("pk").select_for_update().values_list("pk"))
            unused.filter(pk__in=some).only("pk").delete()


def _taken_result(child: Run) -> str | None:
    """The id of the child's result, if a call that outlasts its parent has it."""
    others = Call.objects.filter(result=OuterRef("result")).exclude(run=child.parent_id)
    return PendingCallRow.objects.filter(Exists(others), child=child.pk).values_list("result", flat=True).first()


def _keep_calls(run: Run, latest_taker: int | None, whole: str | None) -> None:
    calls = Call.objects.filter(run=run.pk).exclude(result=None)
    while some := list(calls.values_list("pk", "result")[:ROWS_AT_ONCE]):
        with taking_turns(), transaction.atomic():
            _settle([result for _, result in some], run.workspace_id)
            kept = Call.objects.filter(pk__in=[pk for pk, _ in some])
            kept.update(run=None, record={}, kept_for=latest_taker, part_of=whole)


def _settle(ids: Collection[str], workspace_id: int) -> None:
    """Their questions and child runs are about to go."""
    for row in Result.objects.filter(pk__in=ids, is_pending=True).values_list(*RESULT_COLUMNS):
        if result := settled(unpack_result(row)):
            columns = dict(zip(RESULT_COLUMNS, pack_result(result), strict=True))
            Result.objects.filter(pk=result.id).update(**columns | {"output": json.loads(columns["output"])})
            keep_blobs(Result(pk=result.id), blobs_named(workspace_id, columns["output"]))


def _unfinished() -> QuerySet[Run]:
    return Run.objects.filter(ancestry="").exclude(status__in=ENDED).order_by()
