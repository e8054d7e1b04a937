"""One run as a script asks for it, and how it ended."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

from studio.sdk import arguments
from studio.sdk.errors import RunError, warner

if TYPE_CHECKING:
    from graph.batches import OnError

BatchRow = Mapping[str, Any] | None
GivenCaps = Mapping[str, float | None] | None
"""`max_tokens` and `max_cost`, and `lift_caps` to drop those that a retry would keep."""


@dataclass
class Ending:
    run: dict[str, Any]
    batch: dict[str, Any] = field(default_factory=dict)
    cause: Exception | None = None
    """The exception of the script's own code that failed the run."""
    escape: BaseException | None = None
    """Such as KeyboardInterrupt or SystemExit, which no run may swallow."""

    def finished(self) -> dict[str, Any]:
        """The run, if it reached its end."""
        run = self.run
        if run["status"] in ("succeeded", "partial"):
            return run
        if self.cause:
            self.cause.add_note(run["error"])
            raise self.cause
        raise RunError(run["error"] or f"The run is {run['status']}. {run['reason'] or ''}".strip(), run)


@dataclass
class Script:
    name: str
    steps: Sequence[Any]
    variables: dict[str, Any]
    text: str = ""
    _: KW_ONLY
    model: str | None = None
    is_team: bool = False
    rows: list[BatchRow] | None = None
    """Set for a batch."""
    on_error: "OnError" = "continue"
    verbose: bool = False
    record: bool = False
    retry_of: str | None = None
    caps: GivenCaps = None
    reuse: bool = False
    warn: Callable[[str], None] = field(default_factory=warner)

    def __post_init__(self) -> None:
        arguments.check_flags(record=self.record, reuse=self.reuse)
        arguments.check_variables("caps", self.caps)
        self.record = self.record or self.reuse or self.retry_of is not None or bool(self.caps)
