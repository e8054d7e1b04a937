"""The step context: all that a kind may ask for while it runs. Kinds import this, and never the engine."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, AbstractContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, Protocol

from graph.plan import Plan, PlanNode
from runtime.activity import Activity, OnToken
from runtime.calls.pending import ChildRun, PendingResult, Question
from runtime.calls.provider_batches import BatchedCall
from runtime.control import Control
from runtime.errors import Rejection, TimedOut
from runtime.files import Datasets, Files
from runtime.frames import Lookup
from runtime.records import ItemPath, RowAccount
from runtime.saved import Saved, Saving, Way, plus
from runtime.services import Services
from runtime.slots import RowSlot
from runtime.streaks import StepPlace
from runtime.tally import Tally
from runtime.usage import NO_USAGE, Caps, Usage

Task = Callable[[], Question | ChildRun]


@dataclass(slots=True, eq=False)
class RunContext:
    """What the steps of one run share."""

    id: str
    plan: Plan
    services: Services
    control: Control
    activity: Activity
    inputs: Mapping[str, Any] = field(default_factory=dict)
    parent_steps: tuple[StepPlace, ...] = ()
    """The step of each parent run that led to this one, for those that share its control."""
    unsaved_usage: Usage = NO_USAGE
    """Usage not yet written to the journal, without that of child runs."""
    caches: defaultdict[str, dict[Any, Any]] = field(default_factory=lambda: defaultdict(dict))


class StepCalls(Protocol):
    """The engine's side of one step's calls."""

    def idempotency_key(self) -> str: ...

    async def call(self, attempt: "Attempt", name: str, request: Any, make: Callable[[], Awaitable[Any]]) -> Any: ...

    async def defer(self, attempt: "Attempt", task: Task, waits: bool) -> Any: ...

    async def gather(self) -> list[PendingResult]: ...

    async def hand_over(self, output: Any) -> None: ...

    def batched(self) -> BatchedCall | None: ...


@dataclass(slots=True)
class Attempt:
    """One attempt of one step, for one item."""

    _run: RunContext
    _calls: StepCalls
    node: PlanNode
    path: ItemPath
    lookup: Lookup
    """The names that the step can read."""
    timeout: float | None
    retries: int
    number: int = 0
    rejection: Rejection | None = None
    """The last answer that the step's guardrail or schema turned down."""
    writes: dict[str, Any] = field(default_factory=dict)
    """The variables to write if the attempt succeeds."""
    usage: Usage = NO_USAGE
    saved: Saved = field(default_factory=dict)
    shared_as: str = ""
    """Equal for the items whose equal requests one call may answer. Empty for one that needs its own."""
    partial: bool = False
    """It succeeded, but something in it failed."""
    inner_calls: Tally | None = None
    """For an inner loop or a child run, the calls inside it, which then stand for the step's own."""
    rows: RowAccount | None = None
    """For a list step, what it did with its rows."""
    printed: str = ""
    """What the step wrote for people to read. It is kept with the attempt, also if that fails."""
    call_time: float | None = None
    reasoning: str = ""
    """What a model wrote before its answer."""
    is_repeat: bool = False
    """The effect may have been sent before, under the same idempotency key."""
    was_refused: bool = False
    """The service has answered with a failure, so the effect is known not to have happened."""
    model: str = ""
    connection: str = ""
    """The names of the model and the connection that were asked, which are kept with the result."""
    slot: RowSlot | None = None
    """The row's, in a parallel loop whose rows share calls."""
    rows_in_call: int = 0
    """With `rows_per_call`, how many rows its latest call was for."""
    was_batched: bool = False
    """It has read an outcome of a provider's batch. That came long ago, so the next attempt need not back off."""

    @property
    def run_id(self) -> str:
        return self._run.id

    @property
    def plan(self) -> Plan:
        return self._run.plan

    @property
    def inputs(self) -> Mapping[str, Any]:
        return self._run.inputs

    @property
    def services(self) -> Services:
        return self._run.services

    @property
    def files(self) -> Files:
        return Files(self._run.services.storage)

    @property
    def datasets(self) -> Datasets:
        return Datasets(self._run.services.storage)

    @property
    def cache(self) -> dict[Any, Any]:
        """This step's own, for all its items, while this process executes the run."""
        return self._run.caches[self.node.id]

    @property
    def control(self) -> Control:
        """Whether the run is pausing, its caps, and what is known of outages."""
        return self._run.control

    @property
    def caps(self) -> Caps:
        return self._run.control.caps

    @property
    def places(self) -> tuple[StepPlace, ...]:
        """The step of each parent run that led here, and then this one."""
        return (*self._run.parent_steps, StepPlace(self.run_id, self.node.id, self.path))

    @property
    def idempotency_key(self) -> str:
        """The same for each attempt, and in later runs until one is known to have been refused: see `was_refused`."""
        return self._calls.idempotency_key()

    @property
    def batched(self) -> BatchedCall | None:
        """None unless the step may use a provider's batch, or find its answer in another run's."""
        return self._calls.batched()

    async def call(self, name: str, request: Any, make: Callable[[], Awaitable[Any]]) -> Any:
        """One of several calls of a recorded step, such as for a page. It is stored and reused by itself.

        `name` tells it from the step's other calls, `request` is all that decides its result, and `make` makes it.
        """
        return await self._calls.call(self, name, request, make)

    async def defer(self, task: Task, *, waits: bool) -> Any:
        """Hands the call to a person or a child run, once. If it `waits`, it gives the result or raises Waiting."""
        return await self._calls.defer(self, task, waits)

    def gather(self) -> Awaitable[list[PendingResult]]:
        """The results that the steps upstream did not wait for, in order. Raises Waiting while one is open."""
        return self._calls.gather()

    def hand_over(self, output: Any) -> Awaitable[None]:
        """For an `AtMostOnce` step: writes down that the effect is about to happen, and would give that output.

        If the attempt then fails, the effect is never tried again, unless the step sets `was_refused`.
        """
        return self._calls.hand_over(output)

    def before_paid_call(self) -> None:
        """Raises Halt if the run is pausing or has reached a cap. Nothing may be awaited between this and the call."""
        self._run.control.check_caps()

    def spend(self, usage: Usage) -> None:
        """Counts what a call used, whether or not its answer is any good."""
        self.usage += usage
        self._run.unsaved_usage += usage
        self._run.control.usage += usage

    def note_saving(self, way: Way, usage: Usage, calls: int = 0) -> None:
        """Counts what this item would have used on top of its `usage`, but for that way of saving."""
        self.saved = plus(self.saved, {way: Saving.of(usage, calls)})

    async def wait(self, seconds: float) -> None:
        """Sleeps, but raises Halt as soon as the run is pausing."""
        await self._run.control.wait(seconds)

    def without_slot(self) -> AbstractAsyncContextManager[None]:
        """For a wait on another row's call, during which the loop goes on with other rows."""
        return self.slot.following(self.node) if self.slot else nullcontext()

    def is_watched(self, most_streams: int) -> bool:
        """Whether someone has this item open, or has the run on screen while fewer than so many steps stream."""
        activity = self._run.activity
        return activity.followed is not None and (activity.is_followed(self.path) or len(activity.texts) < most_streams)

    def streaming(self) -> AbstractContextManager[OnToken]:
        """Shows viewers the step's text while it comes."""
        return self._run.activity.streaming(self.node.id, self.path)

    @asynccontextmanager
    async def timed(self) -> AsyncIterator[None]:
        """Fails the attempt if the block outlasts the step's timeout."""
        clock, began = asyncio.timeout(self.timeout), monotonic()
        try:
            async with clock:
                yield
        except TimeoutError:
            if not clock.expired():
                raise
            cause = f"no result within {self.timeout:g} s"
            raise TimedOut(f"There was {cause}. Raise the step's timeout.", cause=cause) from None
        finally:
            self.call_time = (self.call_time or 0) + monotonic() - began
