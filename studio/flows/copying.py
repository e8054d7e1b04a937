"""Copies of a flow, and names for them that no other flow has."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from django.db import transaction

from graph.column_choices import COLUMNS
from graph.document import MAX_NAME
from studio.flows.attachments.attaching import set_attachments
from studio.flows.models import Flow, name_of
from studio.flows.renaming import renamed_steps
from studio.workspaces.models import Workspace


def marked_name(workspace: Workspace, name: str, mark: str) -> str:
    """The first of "Leads (copy)", "Leads (copy 2)" and so on that is free."""
    stem = name.removesuffix(f" ({mark})")
    suffixes = (f" ({mark} {number})" if number > 1 else f" ({mark})" for number in count(1))
    names = (stem[: MAX_NAME - len(suffix)] + suffix for suffix in suffixes)
    return next(name for name in names if not workspace.flows.filter(name=name).exists())


@transaction.atomic
def duplicate(flow: Flow, document: Any = None, files: Mapping[str, str] | None = None) -> Flow:
    """A document that is given keeps its name, unless that is taken. Without columns, it gets the flow's."""
    document = flow.draft if document is None else document
    name = name_of(document)
    if flow.workspace.flows.filter(name=name).exists():
        name = marked_name(flow.workspace, name, "copy")
    renames = renamed_steps(flow.draft, document)
    if COLUMNS not in document:
        document = document | {COLUMNS: flow.carried_to(document, renames, flow.columns)}
    copy = Flow.begin(flow.workspace, document | {"name": name})
    for loop, choice in flow.carried_to(document, renames, flow.scoring).items():
        copy.choose_scoring(loop, choice)
    copy.keep_sample(flow.sample, renames)
    for node, own in flow.variants_in(document, renames).items():
        copy.keep_variants(node, {letter: {"changes": each["changes"]} for letter, each in own.items()})
    # Stored files never change, so both flows can name the same ones.
    set_attachments(copy, {each.input: each.key for each in flow.attachments.all()} if files is None else files, flow)
    return copy
