"""Erasing a run: one short transaction takes it out of sight, and its rows and files follow a few at a time."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import ManyToOneRel, Max, QuerySet

from studio.flows.models import Flow
from studio.operations.retention.results import keep_needed_calls
from studio.operations.rows import ROWS_AT_ONCE, delete_gently, taking_turns
from studio.runs.models import ENDED, ERASED, Run
from studio.runs.provider_waits import needed_runs
from studio.storage.folders import delete_folder, run_folder, saved_folder


def ended_before(cutoff: datetime) -> Iterator[Run]:
    """Runs without a parent. A run goes with its whole family, whatever other runs there are."""
    old = Run.objects.filter(ancestry="", status__in=ENDED, finished_at__lt=cutoff).exclude(needed_runs())
    rest = old = old.only("flow", "ancestry", "created_at").order_by("-created_at", "-pk")
    while page := list(rest[:ROWS_AT_ONCE]):
        yield from page
        last = page[-1]
        rest = old.filter(created_at__lte=last.created_at).exclude(created_at=last.created_at, pk__gte=last.pk)


def give_up(run: Run) -> None:
    """Recording a retry takes the same two locks, so none begins from a run that is half gone."""
    with taking_turns(), transaction.atomic():
        Flow.with_deleted().select_for_update().values("pk").get(pk=run.flow_id)
        row = Run.objects.filter(pk=run.pk)
        row.select_for_update().values("pk").get()
        _hide(row)
    _hide_family(run)


def erase_given_up() -> None:
    """Also those that an interrupted process has left."""
    hidden = Run._base_manager.filter(status=ERASED)
    for root in hidden.filter(ancestry="").only("ancestry"):
        _hide_family(root)
    while deepest := list(hidden.order_by("-ancestry").values_list("pk", flat=True)[:ROWS_AT_ONCE]):
        for run_id in deepest:
            delete_folder(run_folder(run_id))
            delete_folder(saved_folder(run_id))
        for part in _parts():
            delete_gently(part.filter(run__in=deepest))
        delete_gently(hidden.filter(pk__in=deepest))


def _hide_family(root: Run) -> None:
    children = root.family()
    # While the children are still in sight, since their results are read from them.
    keep_needed_calls(Run._base_manager.filter(pk=root.pk))
    keep_needed_calls(children)
    while some := list(children.order_by().values_list("pk", flat=True)[:ROWS_AT_ONCE]):
        with taking_turns(), transaction.atomic():
            _hide(Run.objects.filter(pk__in=some))


def _hide(runs: QuerySet[Run]) -> None:
    for flow, number in runs.order_by("flow_id").values_list("flow").annotate(Max("number")):
        Flow.with_deleted().filter(pk=flow, last_erased_run__lt=number).update(last_erased_run=number)
    # Without its trigger it frees its idempotency key.
    runs.update(status=ERASED, trigger=None)


def _parts() -> list[QuerySet[Any]]:
    """Every table whose rows belong to a run."""
    links = [link for link in Run._meta.get_fields(include_hidden=True) if isinstance(link, ManyToOneRel)]
    return [link.related_model._base_manager.all() for link in links if link.field.name == "run"]
