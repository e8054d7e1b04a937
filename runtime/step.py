"""The base of every kind that can run, and what one attempt of it is given."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from time import monotonic
from typing import TYPE_CHECKING, Any, ClassVar

from graph.kinds import Kind
from graph.plan import PlanNode
from runtime.errors import Rejection, StepError, TimedOut
from runtime.frames import Frame, Lookup
from runtime.records import AttemptRecord, StepRecord
from runtime.services import Services
from runtime.usage import NO_USAGE, Caps, Usage

if TYPE_CHECKING:
    from runtime.engine.run import Engine


class Step(Kind):
    """A subclass declares `info` and its settings, and is run with those settings filled in."""

    recorded: ClassVar[bool] = False
    """A call: its result is on disk before anything goes on, and a retry reuses it.

    It puts `attempt.timed()` around the call itself, so that waiting for a turn does not count.
    """
    local: ClassVar[bool] = False
    """A recorded step that costs nothing to repeat. Its result need only be on disk before the next real call."""
    defers: ClassVar[bool] = False
    """A recorded step whose successes are kept with its pending calls, and not in the journal of calls."""
    default_retries: ClassVar[int] = 0
    default_timeout: ClassVar[float | None] = None

    async def run(self, attempt: "Attempt") -> Any:
        """Gives the output, or raises StepError or Halt."""
        raise NotImplementedError

    @classmethod
    def scope(cls, lookup: Lookup, services: Services) -> Lookup:
        """The names that the settings are filled from. What is filled in from them is recorded."""
        return lookup

    def port(self, output: Any) -> str | None:
        """The exit that this output takes."""
        return None

    def for_reviewers(self, output: Any) -> Any:
        """The output as a question shows it, to people who may not see the run."""
        return output

    def fingerprint(self, services: Services) -> Any:
        """All that decides a call's result, as JSON. A recorded result is reused only where this is the same."""
        return self.model_dump(by_alias=True, exclude_none=True)

    async def reusable(self, output: Any) -> Any:
        """An output that an earlier run recorded, as it would be given today, or MISSING if it would not be."""
        return output

    def obstacle(self, services: Services, caps: Caps) -> str | None:
        """Why a run with this step should be refused, judged on the settings as written."""
        return None


@dataclass(slots=True)
class Attempt:
    engine: "Engine"
    node: PlanNode
    frame: Frame
    record: StepRecord
    timeout: float | None
    number: int = 0
    writes: dict[str, Any] = field(default_factory=dict)
    """The variables to write if the attempt succeeds."""
    usage: Usage = NO_USAGE
    partial: bool = False
    """It succeeded, but something in it failed."""
    printed: str = ""
    """What the step wrote for people to read. It is kept with the attempt, also if that fails."""
    call_time: float | None = None
    reasoning: str = ""
    """What a model wrote before its answer."""

    @property
    def retries(self) -> int:
        return self.engine.rules[self.node].retries

    def recorded(self, duration: float, error: StepError | None = None) -> AttemptRecord:
        message, rejection = (str(error), error.rejection) if error else (None, None)
        return AttemptRecord(duration, self.usage, message, rejection, self.printed, self.call_time, self.reasoning)

    @property
    def services(self) -> Services:
        return self.engine.services

    @property
    def rejection(self) -> Rejection | None:
        """The last answer that its guardrail or schema turned down."""
        return next((past.rejection for past in reversed(self.record.attempts) if past.rejection), None)

    def before_paid_call(self) -> None:
        """Raises Halt if the run is pausing or has reached a cap. Nothing may be awaited between this and the call."""
        self.engine.control.check_caps()

    async def wait(self, seconds: float) -> None:
        """Sleeps, but raises Halt as soon as the run is pausing."""
        await self.engine.control.wait(seconds)

    def spend(self, usage: Usage) -> None:
        """Counts what a call used, whether or not its answer is any good."""
        self.usage += usage
        self.engine.spent += usage
        self.engine.control.usage += usage

    async def guardrail_fault(self, output: Any) -> str | None:
        return await self.engine.guardrail_fault(self.node, self.frame, output)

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
