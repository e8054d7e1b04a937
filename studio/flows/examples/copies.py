"""Puts an example among a workspace's flows, without changing any that are there."""

from itertools import count
from typing import Any

from django.db import transaction

from studio.flows.callers import holder_of
from studio.flows.examples.bundled import Example, read_document
from studio.flows.models import Flow
from studio.workspaces.models import Workspace


@transaction.atomic
def copy_example(example: Example, workspace: Workspace) -> Flow:
    names = {}
    for document in map(read_document, example.children):
        child = _unedited_copy(document, workspace)
        child.publish()
        names[document["name"]] = child.name
    document = read_document(example.slug)
    for node in document["nodes"]:
        if node["kind"] == "subflow":
            node["config"]["flow"] = names[node["config"]["flow"]]
    return _unedited_copy(document, workspace)


def _unedited_copy(document: dict[str, Any], workspace: Workspace) -> Flow:
    """An earlier copy, or else a new one. No other flow has its name, so that a step can refer to it by that."""
    for number in count(1):
        name = document["name"] if number == 1 else f"{document['name']} ({number})"
        named = document | {"name": name}
        match list(workspace.flows.filter(name=name)[:2]):
            case [] if holder_of(workspace, name) is None:
                break
            case [earlier] if earlier.draft == named and not earlier.attachments.exists():
                return earlier
    return Flow.begin(workspace, named)
