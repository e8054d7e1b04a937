"""The examples that Home offers, in its order."""

import json
from dataclasses import dataclass
from importlib.resources import files
from typing import Any


def read_document(slug: str) -> dict[str, Any]:
    document: dict[str, Any] = json.loads((files("studio.flows.examples") / f"{slug}.json").read_bytes())
    return document


@dataclass(frozen=True)
class Example:
    slug: str
    description: str
    shows: tuple[str, ...]
    children: tuple[str, ...] = ()
    """The documents of the flows that it runs."""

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
        "shorten-until-it-fits",
        "Has a model rewrite each product text, up to three times, until it is short enough.",
        ("Retry passes", "Until", "Nested loops"),
    ),
)
