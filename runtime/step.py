"""The base of every kind that can run."""

from collections.abc import Collection, Sequence
from typing import Any, ClassVar

from graph.kinds import Kind
from graph.plan import PlanNode
from runtime.calls.handovers import Doubt
from runtime.calls.results import Sort
from runtime.context import Attempt
from runtime.errors import StepError
from runtime.frames import Lookup
from runtime.services import Services
from runtime.usage import Caps


class Step(Kind):
    """A subclass declares `info` and its settings, and is run with those settings filled in."""

    recorded: ClassVar[bool] = False
    """A call: its result is on disk before anything goes on, and a retry reuses it.

    It puts `attempt.timed()` around the call itself, so that waiting for a turn does not count.
    """
    sort: ClassVar[Sort] = Sort.EFFECT
    """Decides who reuses the result, and whether people are warned before a run. The default is the careful one."""
    local: ClassVar[bool] = False
    """A recorded step that costs nothing to repeat. Its result need only be on disk before the next real call."""
    defers: ClassVar[bool] = False
    """A recorded step that hands its call to someone else, by `attempt.defer`."""
    gathers: ClassVar[bool] = False
    """It calls `attempt.gather`."""
    may_share: ClassVar[bool] = False
    """A recorded step that gives answers, and has the setting `share_identical`."""
    default_retries: ClassVar[int] = 0
    default_timeout: ClassVar[float | None] = None

    async def run(self, attempt: Attempt) -> Any:
        """Gives the output, or raises StepError or Halt."""
        raise NotImplementedError

    @classmethod
    def scope(cls, lookup: Lookup, services: Services) -> Lookup:
        """The names that the settings are filled from. What is filled in from them is recorded."""
        return lookup

    def port(self, output: Any) -> str | None:
        """The exit that this output takes."""
        return None

    def is_guarded(self, output: Any) -> bool:
        """Whether the guardrail has a say on this output."""
        return True

    def fall_back(self, output: Any) -> dict[str, Any]:
        """The variables that it writes with that fallback. Raises StepError if the flow could not go on from it."""
        return {}

    @classmethod
    def for_record(cls, filled: dict[str, Any]) -> dict[str, Any]:
        """A call's filled settings as its record shows them. They must be JSON, and so hold no dataset."""
        return filled

    def for_reviewers(self, output: Any) -> Any:
        """The output as a question shows it, to people who may not see the run."""
        return output

    def fingerprint(self, services: Services) -> Any:
        """All that decides a call's result, as JSON, in which the order of keys counts."""
        return self.model_dump(by_alias=True, exclude_none=True)

    def sort_at(self, node: PlanNode) -> Sort:
        """Before the settings are filled in, this is every sort that the call may turn out to be."""
        return self.sort

    async def request(self, attempt: Attempt) -> tuple[Sort, Any]:
        """The sort of the call, and what its result is found by. It is asked before the first attempt."""
        return self.sort_at(attempt.node), self.fingerprint(attempt.services)

    async def output_from(self, attempt: Attempt, result: Any) -> Any:
        """A call's output, from its result as `run` gave it now or earlier. A StepError here repeats no call."""
        return result

    async def check_outage(self, attempt: Attempt, cause: str, at: float) -> None:
        """The item is about to share a call's failure at a server. Raises Halt if that server fails for everyone."""

    def obstacle(self, services: Services, caps: Caps) -> str | None:
        """Why a run with this step should be refused, judged on the settings as written."""
        return None

    def server_obstacle(self, services: Services) -> str | None:
        """One more such reason, for which it may briefly wait for a server. It is not asked when a run resumes."""
        return None


class AtMostOnce(Step):
    """An effect whose repeat the other side cannot recognise. It awaits `attempt.hand_over` before it takes effect."""

    recorded = True

    def addressees(self) -> tuple[list[str], list[str]]:
        """Whom it is for, and who else gets it, each sorted. Its `request` holds all but these."""
        raise NotImplementedError

    def without(self, addressees: Collection[str]) -> "AtMostOnce":
        """The same for all but those."""
        raise NotImplementedError

    def output(self, services: Services, idempotency_key: str) -> Any:
        """What it would give."""
        raise NotImplementedError

    def in_other_words(self, output: Any) -> Any:
        """An earlier output, marked as not being what the step would do now."""
        raise NotImplementedError

    def doubt(
        self, doubt: Doubt, output: Any, error: StepError | None = None, *, differing: Sequence[str] = ()
    ) -> StepError:
        """Says why a person must decide. `error` is what has just kept the outcome from being known."""
        raise NotImplementedError
