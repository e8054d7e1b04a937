"""The steps that run a published flow, and keeping them on that flow when names change."""

from collections.abc import Collection, Iterator
from typing import Any

from django.db import transaction

from studio.flows.models import Flow, name_of
from studio.workspaces.models import Workspace


def steps_naming(workspace: Workspace, references: Collection[str]) -> Iterator[tuple[Flow, dict[str, Any]]]:
    """The settings of each step, in a draft or a published version, that runs a flow by one of these names or ids."""
    flows = workspace.flows.select_related("published").order_by("name")
    for flow in flows.iterator(chunk_size=20) if references else ():
        for document in (flow.draft, *([flow.published.document] if flow.published else [])):
            steps = (node.get("config", {}) for node in document["nodes"] if node["kind"] == "subflow")
            yield from ((flow, step) for step in steps if isinstance(it := step.get("flow"), str) and it in references)


def steps_running(flow: Flow) -> Iterator[tuple[Flow, dict[str, Any]]]:
    """Those of other flows that run this one."""
    references = [name for name, version in published_flows(flow.workspace).items() if version == flow.published_id]
    return ((caller, step) for caller, step in steps_naming(flow.workspace, references) if caller != flow)


def holder_of(workspace: Workspace, name: str) -> Flow | None:
    """The flow that a step runs by this name."""
    version = published_flows(workspace).get(name)
    return workspace.flows.filter(published=version).first() if version else None


def before_renaming(flow: Flow, document: Any) -> None:
    if flow.published_id and (name := name_of(document)) != flow.name:
        keep_name(flow.workspace, flow.name)
        keep_name(flow.workspace, name)
        flow.refresh_from_db(fields=["kept_names"])


def keep_name(workspace: Workspace, name: str) -> None:
    """The flow that steps may know by this name keeps it, whatever is renamed."""
    holder = holder_of(workspace, name)
    if holder is None or holder.published is None or name in holder.kept_names:
        return
    # The editor saves a name many times while it is typed, and nothing knows the flow by those.
    if name == name_of(holder.published.document) or any(steps_naming(workspace, [name])):
        _set_kept(holder, name, is_kept=True)


def take_name(flow: Flow, holder: Flow) -> None:
    _set_kept(holder, flow.name, is_kept=False)
    _set_kept(flow, flow.name, is_kept=True)


@transaction.atomic
def _set_kept(flow: Flow, name: str, *, is_kept: bool) -> None:
    row = Flow.with_deleted().filter(pk=flow.pk)
    others = [kept for kept in row.select_for_update(no_key=True).only("kept_names").get().kept_names if kept != name]
    flow.kept_names = [*others, name] if is_kept else others
    row.update(kept_names=flow.kept_names)


def published_flows(workspace: Workspace) -> dict[str, int]:
    """A name is that of the flow that has kept it, or else of the oldest that is called so."""
    published = workspace.flows.exclude(published=None).order_by("-created_at")
    flows = published.values_list("pk", "name", "kept_names", "published")
    current = {reference: version for pk, name, _, version in flows for reference in (name, str(pk))}
    return current | {name: version for _, _, kept, version in flows for name in kept}
