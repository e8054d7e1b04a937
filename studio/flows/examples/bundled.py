"""The examples that Home offers, in its order, and copying one into a workspace without changing its flows."""

import json
from dataclasses import dataclass
from importlib.resources import files
from itertools import count
from typing import Any

from django.db import transaction

from runtime.documents.file import File
from studio.flows.attachments.attaching import attach, read_for
from studio.flows.attachments.uploads import Upload
from studio.flows.callers import holder_of
from studio.flows.models import Attachment, Flow
from studio.workspaces.models import Workspace


def _read(name: str) -> bytes:
    return (files("studio.flows.examples") / name).read_bytes()


def read_document(slug: str) -> dict[str, Any]:
    document: dict[str, Any] = json.loads(_read(f"{slug}.json"))
    return document


@dataclass(frozen=True)
class Example:
    slug: str
    description: str
    shows: tuple[str, ...]
    children: tuple[str, ...] = ()
    """The documents of the flows that it runs."""
    attached: tuple[str, str] | None = None
    """An input, and the file that it is given."""

    @property
    def name(self) -> str:
        return str(read_document(self.slug)["name"])

    @property
    def needs_model(self) -> bool:
        documents = map(read_document, (self.slug, *self.children))
        return any(node["kind"] == "llm" for document in documents for node in document["nodes"])


EXAMPLES = (
    Example(
        "order-totals",
        "Prices every line of every order, and keeps a running total.",
        ("Nested loops", "Running total", "Python"),
    ),
    Example(
        "savings-goal",
        "Adds interest and a deposit month by month, and stops at the goal.",
        ("Count loop", "Until", "Python"),
    ),
    Example(
        "approve-refunds",
        "Lets small refunds through, and asks you in the inbox about each large one.",
        ("Branch", "A question per item"),
    ),
    Example(
        "ship-parcels",
        "Starts another flow for each parcel, then gathers the prices. Adds that flow too.",
        ("Fan-out", "Checkpoint"),
        children=("price-parcel",),
    ),
    Example(
        "triage-messages",
        "Sorts messages by topic, four at once, then writes a briefing on them all.",
        ("Answer fields", "Summary after the loop"),
    ),
    Example(
        "read-invoices",
        "Turns a zip of invoices and scans into a sheet with a row for each line.",
        ("Attachments", "Table field", "Dates"),
        attached=("documents", "invoices.zip"),
    ),
    Example(
        "review-report",
        "Tags each review, groups them by product, and sums them up in one report.",
        ("Group", "Two loops", "Markdown"),
        attached=("reviews", "reviews.csv"),
    ),
    Example(
        "summarise-document",
        "Cuts a handbook into chunks, takes notes on each, and combines the notes.",
        ("Split text", "Markdown"),
        attached=("documents", "handbook.html"),
    ),
    Example(
        "enrich-list",
        "Fetches a list of projects from GitHub, adds their teams from a sheet, and reads each one's web page.",
        ("Pages", "Look up", "Fallback", "Columns"),
        attached=("teams", "teams.csv"),
    ),
    Example(
        "shorten-until-it-fits",
        "Has a model rewrite each product text, up to three times, until it is short enough.",
        ("Retry passes", "Until", "Nested loops"),
    ),
)


def copy_example(example: Example, workspace: Workspace) -> Flow:
    """The file is read first, since that takes too long to hold a transaction for."""
    file = None
    if example.attached:
        input_name, name = example.attached
        file = read_for(Flow(workspace=workspace), input_name, Upload.of([File(name, _read(name))]), {})
    return _copied(example, file, workspace)


@transaction.atomic
def _copied(example: Example, file: Attachment | None, workspace: Workspace) -> Flow:
    names = {}
    for document in map(read_document, example.children):
        child = _unedited_copy(document, workspace)
        child.publish()
        names[document["name"]] = child.name
    document = read_document(example.slug)
    for node in document["nodes"]:
        if node["kind"] == "subflow":
            node["config"]["flow"] = names[node["config"]["flow"]]
    return _unedited_copy(document, workspace, file)


def _unedited_copy(document: dict[str, Any], workspace: Workspace, file: Attachment | None = None) -> Flow:
    """An earlier copy, or else a new one. No other flow has its name, so that a step can refer to it by that."""
    keys = [file.key] if file else []
    for number in count(1):
        name = document["name"] if number == 1 else f"{document['name']} ({number})"
        named = document | {"name": name}
        match list(workspace.flows.filter(name=name)[:2]):
            case [] if holder_of(workspace, name) is None:
                break
            case [earlier] if earlier.document == named and [each.key for each in earlier.attachments.all()] == keys:
                return earlier
    flow = Flow.begin(workspace, named)
    if file:
        attach(flow, file.input, file)
    return flow
