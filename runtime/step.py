"""The base of every kind that can run."""

from typing import Any, ClassVar

from graph.kinds import Kind
from runtime.context import Attempt
from runtime.frames import Lookup
from runtime.services import Services
from runtime.usage import Caps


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
    gathers: ClassVar[bool] = False
    """It calls `attempt.gather`."""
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

    def for_reviewers(self, output: Any) -> Any:
        """The output as a question shows it, to people who may not see the run."""
        return output

    def fingerprint(self, services: Services) -> Any:
        """All that decides a call's result, as JSON. A recorded result is reused only where this is the same."""
        return self.model_dump(by_alias=True, exclude_none=True)

    async def circumstances(self, attempt: Attempt) -> Any:
        """What else must be the same, beside the settings, for a pending call's result to be reused."""
        return None

    async def reusable(self, output: Any) -> Any:
        """An output that an earlier run recorded, as it would be given today, or MISSING if it would not be."""
        return output

    def obstacle(self, services: Services, caps: Caps) -> str | None:
        """Why a run with this step should be refused, judged on the settings as written."""
        return None
