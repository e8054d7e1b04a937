"""A call that waits in a provider's batch. Its row stores the request and gives up its slot, as for a question."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, NoReturn, Protocol

from runtime.calls.results import Scope
from runtime.calls.signals import Signals
from runtime.records import ItemPath
from runtime.usage import NO_USAGE, Usage


@dataclass(frozen=True)
class Unsent:
    """What a row asks of a provider's batch."""

    connection: str
    """As its step names it."""
    model: str
    group: str
    """A digest of all that the rows of one line must have in common."""
    most_rows: int
    """To a line."""
    terms: dict[str, Any]
    """JSON, which the row gets back with the outcome."""
    content: Any
    """JSON, from which its line is made."""


@dataclass(frozen=True)
class Stored:
    """A stored request, and what has become of it."""

    state: Literal["open", "replied", "unanswered", "void", "rejected"]
    """The last two were never worked on. A person must look at "rejected" before it is asked again."""
    key: str
    terms: dict[str, Any]
    batch: str = ""
    status: int = 0
    text: str = ""
    """The body of the reply, or a sentence on why there is none."""
    usage: Usage = NO_USAGE
    """Of its whole line. A run has counted it already."""
    slot: int = 0
    rows: int = 1
    pays: bool = True
    """False if the line was sent for another row, or by another run."""
    is_taken_over: bool = False
    """It was sent by another family of runs."""
    all_refused: bool = False
    """So was every other line of its batch."""
    has_paused: bool = False
    """A run has paused for its batch, and has been resumed since."""


@dataclass(frozen=True)
class Search:
    """For another run's request, whose answer would otherwise be paid for twice."""

    key: str
    scope: Scope
    shared_as: str
    """Rows that have the same may all take one answer. If it is empty, the row wants one of its own."""
    row: str
    """The step and its item, in all the family of runs."""
    can_wait: bool


class ProviderBatches(Protocol):
    """One run's requests. What it is given reaches the disk with the run's records, in the same order."""

    @property
    def takes_requests(self) -> bool:
        """False once someone has asked to finish now."""

    def concerns(self, node: str) -> bool:
        """Whether the step may have a request, or find one."""

    async def own(self, node: str, path: ItemPath, key: str) -> Stored | None:
        """The one that the step waits for, or else one with that key that it has left."""

    async def follow(self, node: str, path: ItemPath, search: Search) -> Stored | None:
        """Makes another run's request this step's too."""

    def add(self, node: str, path: ItemPath, key: str, request: Unsent, *, shared_as: str) -> None:
        """It takes the place of the step's last one. Equal requests get one line if they have the same `shared_as`."""

    def close(self, node: str, path: ItemPath) -> None:
        """The step has no more use for its request."""

    def leave(self, nodes: Collection[str], parent: ItemPath) -> None:
        """Those steps no longer wait. What is at the provider can still be taken."""

    async def note_pause(self, batch: str) -> None: ...

    async def advance(self, signals: Signals) -> None:
        """For when nothing else can move: marks rows whose outcomes have come, or else submits."""


class BatchedCall(Protocol):
    """The engine's side of one step's requests, for one item."""

    terms: dict[str, Any]
    """Those of the request that it read last."""

    @property
    def takes_requests(self) -> bool: ...

    async def next_outcome(self, *, can_wait: bool) -> Stored | None:
        """Its own, and then those of other runs. Raises Waiting at one that is open."""

    def send(self, request: Unsent) -> NoReturn:
        """Raises Waiting."""

    async def pause_once(self, stored: Stored, reason: str) -> None:
        """Raises Halt, unless a run has paused for that batch before."""
