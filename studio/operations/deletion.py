"""Deleting a flow, which only marks it, and what deleting a flow, a connection or a secret would stop."""

from collections.abc import Callable, Iterator

from django.db import transaction
from django.utils import timezone

from graph.values import quote
from graph.wording import some_of
from studio.connections.models import StoredConnection
from studio.execution import lifecycle
from studio.execution.pins import Pins, pin
from studio.flows.callers import keep_name, published_flows, steps_running
from studio.flows.copying import marked_name
from studio.flows.models import Flow
from studio.mail.models import StoredMailConnection
from studio.runs.models import ENDED, ProviderBatch, Run
from studio.secrets.models import StoredSecret
from studio.workspaces.models import Workspace

AT_PROVIDER = "Its provider still has a batch, whose results cannot be collected, nor its files deleted, without it."


class InUse(Exception):
    """Says what else deleting the flow would stop."""


@transaction.atomic
def delete(flow: Flow, *, force: bool = False) -> None:
    flow.lock()
    unfinished = list(flow.runs.exclude(status__in=ENDED).order_by("number").values_list("pk", "number"))
    if not force and (uses := " ".join(_flow_uses(flow, [number for _, number in unfinished]))):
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


def _flow_uses(flow: Flow, unfinished: list[int]) -> Iterator[str]:
    if unfinished:
        runs = some_of([str(number) for number in unfinished])
        subject = f"Run {runs} has" if len(unfinished) == 1 else f"Runs {runs} have"
        yield f"{subject} not ended, and would be cancelled."
    versions = set(flow.versions.values_list("pk", flat=True))
    yield from runs_needing(flow.workspace, lambda pins: not versions.isdisjoint(pins["flows"].values()), but_of=flow)
    if callers := [quote(caller.name) for caller in dict.fromkeys(caller for caller, _ in steps_running(flow))]:
        yield f"It is run by a step of {some_of(callers)}."


def connection_uses(stored: StoredConnection) -> str:
    key = str(stored.pk)
    uses = _uses(stored.workspace, lambda pins: any(each["id"] == key for each in pins["connections"].values()))
    batches = ProviderBatch.objects.filter(connection_id=key).exclude(stage=ProviderBatch.Stage.CLOSED)
    return f"{uses} {AT_PROVIDER}".strip() if batches.exists() else uses


def mail_uses(stored: StoredMailConnection) -> str:
    return _uses(stored.workspace, lambda pins: "mail" in pins)


def secret_uses(stored: StoredSecret) -> str:
    return _uses(stored.workspace, lambda pins: stored.name in pins["secrets"])


def _uses(workspace: Workspace, holds: Callable[[Pins], bool]) -> str:
    """In sentences. Empty if nothing uses it."""
    sentences = list(runs_needing(workspace, holds))
    published = workspace.flows.exclude(published=None).select_related("published").defer("draft").order_by("name")
    flows = [
        quote(flow.name)
        for flow in published.iterator(chunk_size=20)
        if flow.published and holds(pin(flow.published.document, workspace, with_children=False))
    ]
    if flows:
        sentences.append(f"It is used by the published version of {some_of(flows)}.")
    return " ".join(sentences)


def runs_needing(workspace: Workspace, holds: Callable[[Pins], bool], *, but_of: Flow | None = None) -> Iterator[str]:
    """A sentence, if there are any."""
    unfinished = Run.objects.filter(workspace=workspace, ancestry="").exclude(status__in=ENDED).exclude(flow=but_of)
    runs = [
        f"run {run.number} of {quote(run.flow.name)}"
        for run in unfinished.select_related("flow").only("pins", "number", "flow__name").reverse().iterator()
        if holds(run.pins or pin(run.version.document, workspace))
    ]
    if runs:
        verb = "has not ended, and needs" if len(runs) == 1 else "have not ended, and need"
        yield f"R{some_of(runs)[1:]} {verb} it to go on."
