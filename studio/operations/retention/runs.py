"""Erasing a run: one short transaction takes it out of sight, and its rows and files follow a few at a time."""

from typing import Any

from django.db import transaction
from django.db.models import ManyToOneRel, Max, QuerySet

from studio.flows.models import Flow
from studio.operations.retention.choosing import needed_by
from studio.operations.rows import ROWS_AT_ONCE, delete_gently, taking_turns
from studio.runs.models import ERASED, Run
from studio.storage.folders import delete_folder, run_folder, saved_folder


def give_up(run: Run) -> bool:
    """False if it is needed. Recording a run takes the same two locks, so nothing comes to need it meanwhile."""
    with taking_turns(), transaction.atomic():
        Flow.with_deleted().select_for_update().values("pk").get(pk=run.flow_id)
        row = Run.objects.filter(pk=run.pk)
        row.select_for_update().values("pk").get()
        if any(needed_by(run)):
            return False
        _hide(row)
    # Before the next run is decided, since they may look back to its children.
    _hide_children(run.family())
    return True


def erase_given_up() -> None:
    """Also those that an interrupted process has left."""
    hidden = Run._base_manager.filter(status=ERASED)
    _hide_children(Run.objects.filter(parent__in=hidden.values("pk")))
    while deepest := list(hidden.order_by("-ancestry").values_list("pk", flat=True)[:ROWS_AT_ONCE]):
        for run_id in deepest:
            delete_folder(run_folder(run_id))
            delete_folder(saved_folder(run_id))
        for part in _parts():
            delete_gently(part.filter(run__in=deepest))
        delete_gently(hidden.filter(pk__in=deepest))


def _hide_children(children: QuerySet[Run]) -> None:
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
