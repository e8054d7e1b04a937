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


def keep_for_unfinished_runs(erased: QuerySet[Run]) -> None:
    """A paused retry has yet to reach some rows, and must still find what was paid for, and sent, for them."""
    latest: dict[tuple[str, int], int | None] = {}
    for run in erased.only("workspace", "flow", "chain", "within"):
        if (place := (run.owner, run.chain)) not in latest:
            takers = _unfinished().filter(Q(reuse=True, flow=uuid.UUID(run.owner)) | Q(chain=run.chain))
            latest[place] = takers.aggregate(stamp=Max("stamp"))["stamp"]
        if stamp := latest[place]:
            _keep_calls(run, stamp)


def erase_unused_results() -> None:
    may_take = Q(flow=OuterRef("result__flow")) | Q(chain=OuterRef("chain"))
    takers = _unfinished().filter(may_take, stamp__lte=OuterRef("kept_for"))
    delete_gently(Call.objects.filter(~Exists(takers), run=None))
    calls, pending = (~Exists(model.objects.filter(result=OuterRef("pk"))) for model in (Call, PendingCallRow))
    unused = Result.objects.filter(calls, pending)
    for some in pages_of(unused, "id"):
        with taking_turns(), transaction.atomic():
            # A run that takes one of them writes it again, and so either has its lock now or makes it anew.
            list(Result.objects.filter(pk__in=some).order_by("pk").select_for_update().values_list("pk"))
            unused.filter(pk__in=some).only("pk").delete()


def _keep_calls(run: Run, latest_taker: int) -> None:
    calls = Call.objects.filter(run=run.pk).exclude(result=None)
    while some := list(calls.values_list("pk", "result")[:ROWS_AT_ONCE]):
        with taking_turns(), transaction.atomic():
            _settle([result for _, result in some], run.workspace_id)
            Call.objects.filter(pk__in=[pk for pk, _ in some]).update(run=None, record={}, kept_for=latest_taker)


def _settle(ids: Collection[str], workspace_id: int) -> None:
    """Their questions and child runs are about to go."""
    for row in Result.objects.filter(pk__in=ids, is_pending=True).values_list(*RESULT_COLUMNS):
        if result := settled(unpack_result(row)):
            columns = dict(zip(RESULT_COLUMNS, pack_result(result), strict=True))
            Result.objects.filter(pk=result.id).update(**columns | {"output": json.loads(columns["output"])})
            keep_blobs(Result(pk=result.id), blobs_named(workspace_id, columns["output"]))


def _unfinished() -> QuerySet[Run]:
    return Run.objects.filter(ancestry="").exclude(status__in=ENDED).order_by()
