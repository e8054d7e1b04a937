"""The stored result of a mail, which must not go twice, and which no `Idempotency-Key` protects.

It is stored just before the point of no return, as "unknown", and again when the server has answered. So a crash
between the two leaves a result, which every later attempt and run finds in place of sending.
`runtime/engine/mail_rules.py` says which row it then counts for.
"""

from collections.abc import Sequence
from typing import Any, Literal, TypedDict, TypeGuard

State = Literal["unknown", "done", "not done", "held"]
"""One that is "not done" was cleared to go, by the rules or by a person. One that is "held" waits for a person."""
Doubt = Literal[
    "no answer",
    "like a row that left",
    "in place of a row that left",
    "no answer for a row that left",
    "approved anew",
    "changed back",
    "may be news",
    "another step",
]


class RowMark(TypedDict):
    """What a mail knows of its row."""

    identities: list[str]
    """The `Claim.items`."""
    whole: str
    """One digest of the items' whole values, whatever their keys."""
    has_parent_key: bool
    inputs: dict[str, str]
    """In a child run, digests of the inputs that the mail is made from."""
    cells: list[dict[str, str]]
    """For each loop around the step, digests of its item's cells."""
    facts: dict[str, str]
    """Digests of the inputs and the fetched values: see `runtime/engine/mail_facts.py`."""
    recipe: str
    """A digest of the settings of the steps that the words come from."""
    step: list[str]
    """The mail step's id, and the digest of its settings."""


class Content(TypedDict):
    request: str
    """A digest of the words and the recipients."""
    words: str
    """A digest of the subject, the body and the attachments."""
    reached: list[str]
    """The addresses that have had it, or have had the mail that it was sent after."""
    output: Any


class Handover(Content):
    handover: State
    idempotency_key: str
    row: RowMark
    """In the run that last made or took it."""
    made_for: RowMark
    """When the row last had these words, or others only because of an edit."""
    reviewed: str
    """A digest of what a person had been shown and had answered by then. Empty if nobody reviews the mail."""
    chain: int
    by_reusing_run: bool
    last_had: int
    """The stamp of the run that made it, or of the latest that took it. There a retry counts as the run it retries."""
    doubt: Doubt
    """Why a person decides, if it is "unknown" or "held"."""
    differing: Sequence[str]
    """Of one that is "held": the columns, inputs and steps whose values have raised the doubt."""
    unread: Sequence[str]
    """Those of them that the mail is not made from."""
    ignored: Sequence[str]
    """Columns whose change, a person has said, does not make this another row. That holds while no step reads them."""
    earlier: Content | None
    """Of one that is "held": the mail that counts in its place, if the person says so."""


def is_handover(output: Any) -> TypeGuard[Handover]:
    return isinstance(output, dict) and output.keys() == Handover.__required_keys__


def is_in_doubt(handover: Handover) -> bool:
    return handover["handover"] in ("unknown", "held")


def settled(handover: Handover, *, counts_as_sent: bool) -> Handover:
    """After a person's word."""
    after = handover.copy()
    if counts_as_sent and (earlier := handover["earlier"]):
        after.update(earlier)  # type: ignore[typeddict-item]
        if handover["doubt"] == "like a row that left":
            after["ignored"] = sorted({*handover["ignored"], *handover["unread"]})
    after["handover"], after["earlier"] = "done" if counts_as_sent else "not done", None
    return after
