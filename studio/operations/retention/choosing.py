"""Which runs may go. A run goes with its whole family, and only if no run that stays looks back to any of them."""

import uuid
from collections.abc import Iterator
from datetime import datetime

from django.db.models import Q, QuerySet

from studio.operations.rows import ROWS_AT_ONCE
from studio.runs.models import ENDED, PendingCallRow, Run

PLACE = ("flow", "number", "ancestry", "trial", "batch", "created_at")


def ended_before(cutoff: datetime) -> Iterator[Run]:
    """Runs without a parent. Latest first, so that each is decided before those that it looks back to."""
    old = Run.objects.filter(ancestry="", status__in=ENDED, finished_at__lt=cutoff)
    rest = old = old.only(*PLACE).order_by("-created_at", "-pk")
    while page := list(rest[:ROWS_AT_ONCE]):
        yield from page
        last = page[-1]
        rest = old.filter(created_at__lte=last.created_at).exclude(created_at=last.created_at, pk__gte=last.pk)


def needed_by(run: Run) -> Iterator[uuid.UUID]:
    """The families of the runs that retry or reuse one of this family, or took over its children or questions."""
    family = run.family().values("pk")
    taken_over = PendingCallRow.objects.filter(reused=True).values("run")
    for later in (
        Q(retry_of__in=family),
        Q(pk__in=taken_over.filter(child__in=family)),
        Q(pk__in=taken_over.filter(ask__run__in=family)),
    ):
        yield from _other_families(Run.objects.filter(later), run)
    # The other way round from `Run.reused_runs`.
    reach = Q(reuses_from__lte=run.number) if run.trial is not None and not run.batch else Q(reuses_from=run.number)
    yield from _other_families(Run.objects.filter(reach, flow=run.flow_id, number__gt=run.number), run)


def _other_families(runs: QuerySet[Run], root: Run) -> set[uuid.UUID]:
    return {each.root_id for each in runs.order_by().only("ancestry").iterator()} - {root.pk}
