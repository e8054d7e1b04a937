"""Results as they are stored: they belong to a flow, and outlive the run that made them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, Protocol

from graph.plan import Plan, PlanNode
from runtime.records import Claim, Made

SPENT = "spent"
"""In place of the `Idempotency-Key` of an effect that met a server's error. It may be done, but gets a new key."""


class Sort(Flag):
    """What a call does, which decides who may reuse its result. A child run has the sorts of all the calls in it."""

    ANSWER = auto()
    """It follows from the request alone, like a model's."""
    READ = auto()
    """It tells how something stands now, like a GET."""
    EFFECT = auto()
    """It does something for one row, like a POST or a question."""


@dataclass(frozen=True, slots=True)
class Result:
    id: str
    key: str
    output: Any = None
    made: Made | None = None
    """None while its call is pending."""
    child: str | None = None
    answered_by: str | None = None


@dataclass(frozen=True, slots=True)
class Scope:
    """The calls that a lookup may see: those of a chain of runs from a stamp on, and perhaps the flow's others."""

    chain: int
    since: int
    whole_flow: bool


@dataclass(frozen=True, slots=True)
class KeptKeys:
    """A child that starts from nothing takes no earlier result, but does take its parent's `Idempotency-Key`s."""

    since: int
    whole_flow: bool
    successes_since: int = 0
    """A step that is named as fresh does again, under a new key, what succeeded before this stamp."""


@dataclass(frozen=True, slots=True)
class EarlierCall:
    claim: Claim
    result: str | None
    idempotency_key: str
    sent: int = 0
    """With an `idempotency_key` and no `result`, the stamp of its run."""
    last_had: int = 0
    """The stamp of the latest run that made it or took it."""


@dataclass(frozen=True, slots=True)
class CorrectedEffect:
    """One that no run has taken since a correction or take-back that may have changed its request."""

    plan: Plan
    node: PlanNode
    key: str
    scope: Scope
    last_had: int
    corrected: int
    row: str | None
    """Its `plain_item`, if that stays the same whatever is corrected: for a row of a sheet, and outside the loops."""
    outermost: str
    """The identity of the outermost item around it."""


@dataclass(frozen=True, slots=True)
class Candidate:
    result: str
    claims: Sequence[Claim]
    """Of the latest calls that made it or took it."""


LaterEffect = tuple[str, str, int]
"""Its `plain_item`, and its run's `parent_row` and stamp."""


class ResultStore(Protocol):
    """What one run can read of its flow's results."""

    async def earlier_calls(self, key: str, claim: Claim, scope: Scope, after: str) -> tuple[list[EarlierCall], bool]:
        """That item's latest calls with that request, the chain's first, and whether there may be candidates."""

    async def calls_of_twins(self, key: str, item: str, scope: Scope) -> list[EarlierCall]:
        """Those with that request of the other items that have this one's loop key."""

    async def later_effects(self, key: str, claim: Claim, scope: Scope, call: EarlierCall) -> list[LaterEffect]:
        """The step's other requests for that item, since that call was made."""

    async def items_of(self, key: str, call: EarlierCall) -> tuple[Sequence[Any], frozenset[str]] | None:
        """The items around that call, and its run's `number_columns`. None if that run has been erased."""

    async def replaced_at(self, effect: CorrectedEffect) -> int:
        """The stamp of a run in between that sent something else in its place, but under another item. Or 0."""

    async def candidates(self, key: str, scope: Scope, after: str) -> list[Candidate]:
        """Some of the results of that request whose ids come next. Empty at the end."""

    async def keys_from(self, first: str, last: str) -> list[str]:
        """Those from the one to the other under which there are results, in order."""

    async def results_between(self, key: str, after: str, before: str) -> list[Result]:
        """The first few of that request whose ids are between those."""

    async def edited_from(self, identity: str) -> Sequence[str]:
        """The identities that an item of the top run had before its cells were edited by hand."""

    async def result(self, result_id: str, claim: Claim) -> Result | None:
        """None if it has not succeeded, or if the stored calls show that this run has given it to another claim."""

    async def results_of_peers(self, key: str, peers: str, scope: Scope, made_since: int) -> list[str]:
        """The results of the latest few calls with that request and those `peers`."""

    async def shared_result(self, result_id: str, peers: str) -> Result | None:
        """None if the stored calls show that this run has given it to other `peers`."""
