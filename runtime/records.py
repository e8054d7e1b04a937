"""What a run writes down about its attempts, steps and iterations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from graph.datasets import Variables
from graph.large_values import plain
from graph.plan import PlanNode
from graph.rows import RowLayout
from graph.structural import Collect
from runtime.errors import Rejection
from runtime.saved import Saved
from runtime.usage import NO_USAGE, Usage

ItemPath = tuple[int, ...]
"""The index in each enclosing loop, outermost first."""
IterationStatus = Literal["queued", "running", "waiting", "succeeded", "failed"]
Reason = Literal["dropped", "duplicate", "unmatched", "blank", "empty"]


@dataclass(frozen=True, slots=True)
class AttemptRecord:
    duration: float
    usage: Usage
    error: str | None = None
    rejection: Rejection | None = None
    printed: str = ""
    call_time: float | None = None
    """The part of its duration that is not start-up or waiting for a turn, if the step tells them apart."""
    reasoning: str = ""
    rows_in_call: int = 0
    """With `rows_per_call`, how many rows shared its call. Its usage and `call_time` are then its share."""
    was_paused: bool = False
    """It had been paid for in part when the run paused, and uses up no retry."""


@dataclass(frozen=True, slots=True)
class Made:
    """What it took to make a call's result, over all its attempts. For a reused result, that was in an earlier run."""

    usage: Usage = NO_USAGE
    seconds: float = 0.0
    model: str = ""
    connection: str = ""


@dataclass(frozen=True, slots=True)
class RowAccount:
    """What a list step did with its rows."""

    read: int
    given: int
    set_aside: int
    """How many it dropped, or kept without a match or a key."""
    reason: Reason
    listed: Any = None
    """Those rows, each as {"row": its number from 1, "item": the row}. Inside a loop, only the first few."""
    joined: Sequence[str] = ()
    """The columns that a lookup has added to the rows."""


class FailedLoop(NamedTuple):
    """A loop in which rows have failed, and how to know those rows again."""

    title: str
    steps: tuple[str, ...]
    """The columns that are null in such a row. Without any, the whole entry is null."""
    are_lost: bool = False
    """A list step has dropped or grouped them by their missing results, so any group may lack them."""
    own_columns: tuple[str, ...] = ()
    unmatched: frozenset[str] = frozenset()
    """After a lookup: digests of the `own_columns` of the rows whose nulls only say that nothing matched."""
    misplaced_by: str = ""
    """The title of a filter or a lookup that has kept or matched them by their missing results."""

    @classmethod
    def of(cls, loop: PlanNode) -> "FailedLoop":
        return cls(loop.title, tuple(RowLayout.of(loop).steps) if loop.config.get("collect") == "row" else ())


class Corrected(NamedTuple):
    """Of a step whose row had corrections when it ran."""

    own: Any
    """Its own answer."""
    by: Sequence[tuple[int, int, bool]]
    """Each correction's id and revision, and whether its value fitted and so is in the output."""


@dataclass(slots=True)
class StepRecord:
    node: str
    status: Literal["succeeded", "failed", "skipped", "waiting", "unfinished"]
    """Only the journal of calls sees "unfinished": a call that has failed attempts, and more to come."""
    output: Any = None
    error: str | None = None
    cause: str | None = None
    settings: dict[str, Any] | None = None
    """A call's filled-in templates."""
    attempts: Sequence[AttemptRecord] = ()
    reused: bool = False
    child: str | None = None
    answered_by: str | None = None
    made: Made | None = None
    """Set for a call that succeeded, unless it is `shared`."""
    rows: RowAccount | None = None
    fell_back: bool = False
    """It failed as `error` says, and has succeeded with its `fallback` as the output."""
    lacks: Sequence[FailedLoop] = ()
    """It was made without rows that failed there, and so is only partly done."""
    partial: bool = False
    """Some of its items or child runs were not done."""
    corrected: Corrected | None = None
    shared: bool = False
    """Its result, or its failure, is that of another item's equal request in this run."""
    saved: Saved | None = None
    """Over all its attempts, and with what its child runs saved. A loop's is in its rows."""

    @property
    def is_partly_done(self) -> bool:
        return self.status == "succeeded" and not self.fell_back and (self.partial or bool(self.lacks))

    @property
    def usage(self) -> Usage:
        return sum((attempt.usage for attempt in self.attempts), NO_USAGE)


@dataclass(slots=True)
class IterationRecord:
    loop: str
    path: ItemPath
    status: IterationStatus
    identity: str = ""
    steps: Sequence[StepRecord] = ()
    """By position. A succeeded iteration has every node of the body."""
    last: str | None = None
    writes: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    cause: str | None = None
    partial: bool = False
    met_until: bool = False
    duration: float | None = None
    usage: Usage = NO_USAGE
    """Of its own steps and those of the loops inside it."""
    element: Any = field(default=None, compare=False)
    """The item, if it has just ended. It is not stored."""

    @property
    def has_ended(self) -> bool:
        return self.status in ("succeeded", "failed")

    def entry(self, collect: Collect) -> Any:
        """This iteration's entry in the loop's output."""
        if self.status != "succeeded":
            return None
        return entry_of({step.node: _as_entry(step.output) for step in self.steps}, self.last, collect)


def _as_entry(output: Any) -> Any:
    return plain(output) if type(output) is Variables else output


def entry_of(outputs: dict[str, Any], last: str | None, collect: Collect) -> Any:
    """From a succeeded iteration's outputs, by node and in order of position. `RowLayout` adds a row's item."""
    if len(outputs) == 1:
        return next(iter(outputs.values()))
    if collect == "last":
        return outputs.get(last or "")
    return {str(position): each for position, each in enumerate(outputs.values())} if collect == "position" else outputs


class Claim(NamedTuple):
    """Who made a call, or took its result."""

    node: str = ""
    """The step's id, followed by a slash and a name if the step makes several calls."""
    step: str = ""
    """A digest of the step's settings as they were written."""
    items: tuple[str, ...] = ()
    """The identities of the items around it, outermost first."""
    item: str = ""
    """One digest of them all."""
    plain_item: str = ""
    """For an effect, that digest as if no loop had a key. Adding or changing one must not make every row a new row."""
    peers: str = ""
    """Equal for the items that may share a result: see `ResultFinder.peers`. Empty where none may."""

    @property
    def step_id(self) -> str:
        return self.node.partition("/")[0]


@dataclass(frozen=True, slots=True)
class CallRecord:
    path: ItemPath
    key: str
    """The digest of its request."""
    step: StepRecord
    claim: Claim = Claim()  # noqa: RUF009
    result: str | None = None
    """The id of the result that it made or took, or is waiting for."""
    idempotency_key: str = ""
    """Of an effect that has or may have happened."""


class Identity(NamedTuple):
    """Of an item: see `runtime/loops/identities.py`."""

    own: str
    plain: str
    """What it would be if neither its loop nor any loop around it had a key.

    Where none has one, that would only repeat `own`. So a document, and each item inside it, has its unnamed one here.
    """


@dataclass(frozen=True, slots=True)
class Choice:
    """The items that a sample has taken from a list."""

    indexes: Sequence[int]
    """Ascending."""
    strata: Sequence[int] = ()
    """If they were drawn at random, the group that each was drawn from: one for each value of a column, or just one."""
    sizes: Sequence[int] = ()
    """How many items of the list each of those groups has."""
    missing: int = 0
    """How many of the rows that the sample names are no longer in the list."""
    identities: Sequence[Identity] = ()
    """Those of its items, if it has just been made. They are not stored with it."""


@dataclass(frozen=True, slots=True)
class LoopSource:
    """What one pass of a loop goes through."""

    loop: str
    parent: ItemPath
    indexes: Sequence[int]
    """Of the items that it goes through, ascending. An item's place among them is its position, as in the output."""
    whole: int
    """How many iterations there would be without `limit` or a trial."""
    items: Sequence[Any] | None
    """All within `limit`, also in a trial. None in Count mode."""
    choice: Choice | None = None
    """Set if a sample has chosen the `indexes`."""

    @property
    def total(self) -> int:
        return len(self.indexes)

    @property
    def stop(self) -> int:
        """The index after its last item's."""
        return self.indexes[-1] + 1 if self.indexes else 0


@dataclass(frozen=True, slots=True)
class PassProgress:
    """What the rows of a pass add up to, while no item is running."""

    begun: int
    ended: int
    failed: int
    usage: Usage
    partial: bool
    deciding: list[int]
    """The first and the last item that failed, the one that met `until`, and the last to write each variable."""


PassList = Literal["identities", "errors"]


@dataclass(slots=True)
class SavedPass:
    """What a pass that has begun before goes on from."""

    interrupted: Sequence[int] = ()
    """The items that have begun, and have neither ended nor are waiting. In order."""
    progress: PassProgress | None = None
    lists: Mapping[PassList, Sequence[Any]] = field(default_factory=dict)
