"""What a deletion would stop: unfinished runs, and published flows, which run unattended."""

from collections.abc import Callable, Iterator

from graph.values import quote
from graph.wording import some_of
from studio.connections.models import StoredConnection
from studio.execution.pins import Pins, pin
from studio.flows.models import Flow
from studio.runs.models import ENDED, Run
from studio.secrets.models import StoredSecret
from studio.workspaces.models import Workspace


def connection_uses(stored: StoredConnection) -> str:
    key = str(stored.pk)
    return _uses(stored.workspace, lambda pins: any(each["id"] == key for each in pins["connections"].values()))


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
