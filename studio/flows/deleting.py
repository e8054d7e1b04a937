"""Deleting a flow, which only marks it, and undoing that."""

from collections.abc import Iterator

from django.db import transaction
from django.utils import timezone

from graph.values import quote
from graph.wording import some_of
from studio.execution import lifecycle
from studio.execution.services import published_flows
from studio.execution.uses import runs_needing
from studio.flows.callers import keep_name, steps_running
from studio.flows.copying import marked_name
from studio.flows.models import Flow
from studio.runs.models import ENDED


class InUse(Exception):
    """Says what else deleting the flow would stop."""


@transaction.atomic
def delete(flow: Flow, *, force: bool = False) -> None:
    flow.lock()
    unfinished = list(flow.runs.exclude(status__in=ENDED).order_by("number").values_list("pk", "number"))
    if not force and (uses := " ".join(_uses(flow, [number for _, number in unfinished]))):
        raise InUse(uses)
    Flow.objects.filter(pk=flow.pk).update(deleted_at=timezone.now())
    for run_id, _ in unfinished:
        lifecycle.cancel_if_unfinished(run_id)


@transaction.atomic
def restore(flow: Flow) -> Flow:
    """Of two flows with one name the older has it, so one that comes back must not take it from a successor."""
    if flow.deleted_at is None:
        return flow
    is_replaced = flow.workspace.flows.filter(name=flow.name, created_at__gt=flow.deleted_at).exists()
    keep_name(flow.workspace, flow.name)
    taken = published_flows(flow.workspace)
    flow.deleted_at, flow.kept_names = None, [name for name in flow.kept_names if name not in taken]
    flow.save(update_fields=["deleted_at", "kept_names"])
    if is_replaced:
        flow.save_draft(flow.draft | {"name": marked_name(flow.workspace, flow.name, "restored")}, flow.revision)
    return flow


def _uses(flow: Flow, unfinished: list[int]) -> Iterator[str]:
    if unfinished:
        runs = some_of([str(number) for number in unfinished])
        subject = f"Run {runs} has" if len(unfinished) == 1 else f"Runs {runs} have"
        yield f"{subject} not ended, and would be cancelled."
    versions = set(flow.versions.values_list("pk", flat=True))
    yield from runs_needing(flow.workspace, lambda pins: not versions.isdisjoint(pins["flows"].values()), but_of=flow)
    if callers := [quote(caller.name) for caller in dict.fromkeys(caller for caller, _ in steps_running(flow))]:
        yield f"It is run by a step of {some_of(callers)}."
