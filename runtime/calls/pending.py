"""A pending call is what a step hands to someone outside the run: a question, or a child run."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from graph.cells import Notation
from graph.rejected_rows import Rejected
from runtime.calls.results import KeptKeys, Result
from runtime.frames import PassItems
from runtime.records import FailedLoop, ItemPath, Made
from runtime.saved import Saved
from runtime.tally import Tally
from runtime.usage import NO_USAGE, Usage


@dataclass(frozen=True)
class PendingCall:
    node: str
    path: ItemPath
    attempt: int
    waits: bool
    result: str = field(default="", compare=False)
    """The id of its result."""


@dataclass(frozen=True)
class ParentItem:
    """Where in its parents a child run stands, which decides what its calls may reuse."""

    items: tuple[str, ...]
    item: str
    plain_item: str
    row: str
    in_list: bool
    passes: tuple[PassItems | None, ...]
    afresh: bool
    """The same calls would only give an output again that has been turned down."""
    kept_keys: KeptKeys | None
    corrected: int
    replaced: int
    peers: str
    """Equal for the children whose equal requests may share a call."""


@dataclass(frozen=True)
class Question:
    text: str
    options: list[str]
    schema: dict[str, Any] | None
    suggestion: str | dict[str, Any] | None
    has_exits: bool
    assignee: str | None
    title: str
    item: Any
    drafts: list[dict[str, Any]]


@dataclass(frozen=True)
class ChildRun:
    version: int
    inputs: dict[str, Any]
    notation: Notation


@dataclass(frozen=True)
class PendingResult:
    """Where a pending call stands."""

    node: str
    path: ItemPath
    status: Literal["open", "succeeded", "partial", "failed"]
    output: Any = None
    error: str | None = None
    reused: bool = False
    usage: Usage = NO_USAGE
    child: str | None = None
    answered_by: str | None = None
    made: Made = field(default_factory=Made)
    inner_calls: Tally | None = None
    """Those of a child run that this run started."""
    saved: Saved = field(default_factory=dict)
    """By that child run."""
    failed_loops: Collection[FailedLoop] = ()
    """Those of a child run that is partial."""


def reused(node: str, path: ItemPath, result: Result) -> PendingResult:
    made, child, person = result.made or Made(), result.child, result.answered_by
    return PendingResult(
        node, path, "succeeded", result.output, reused=True, child=child, answered_by=person, made=made
    )


@dataclass(frozen=True)
class Gathering:
    """The pending calls that nothing waited for, of those nodes under that path, but for those already gathered."""

    nodes: Collection[str]
    parent: ItemPath
    checkpoint: str | None
    """None at the end of the run, where only the statuses matter."""
    earlier_checkpoints: Collection[str]


class PendingCalls(Protocol):
    """Whenever one is settled, the engine's `signals` must be told."""

    @property
    def moving(self) -> bool:
        """A child is running."""

    async def find(self, pending: PendingCall) -> PendingResult | None:
        """None if this run has not sent it."""

    async def adopt(self, pending: PendingCall, result: Result) -> PendingResult:
        """Takes a stored result for this call, so that a checkpoint finds it."""

    async def send(self, pending: PendingCall, task: Question | ChildRun, parent: ParentItem) -> PendingResult:
        """Raises StepError if it cannot be done. A child that nothing waits for starts at once."""

    async def wait_for(self, pending: PendingCall, child: str, parent: ParentItem) -> None:
        """Takes the child as far as it goes. Only its step does that, so that the child counts against a slot."""

    async def join(self, nodes: Collection[str], parent: ItemPath) -> None:
        """Returns once none of those nodes' children under that path is running."""

    async def gather(self, gathering: Gathering) -> list[PendingResult] | None:
        """None while one is open."""

    async def rejections(self, node: str, parent: ItemPath) -> list[Rejected]:
        """What people have rejected at that node under that path, or in the child runs that it started there."""

    async def withdraw(self, nodes: Collection[str], parent: ItemPath) -> None:
        """Closes the open pending calls that those nodes were waiting for."""

    async def set_aside(self, nodes: Collection[str], parent: ItemPath) -> None:
        """For a loop's next attempt: closes all those pending calls, and keeps them only as earlier ones."""
