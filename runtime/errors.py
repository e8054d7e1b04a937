"""How an attempt, a node or a run stops short."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rejection:
    """An answer that was turned down, so that the next attempt can be told why."""

    answer: str
    reason: str


class StepError(Exception):
    """Fails one attempt. Its text is a sentence for the user, and holds no secret.

    `cause` is a few words without any item's data, by which failures are grouped.
    `retry` is false where another attempt cannot end differently.
    """

    def __init__(
        self, message: str, *, cause: str | None = None, retry: bool = True, rejection: Rejection | None = None
    ) -> None:
        super().__init__(message)
        self.cause, self.retry, self.rejection = cause, retry, rejection


class TimedOut(StepError):
    """The attempt outlasted the step's timeout."""


class ServerError(StepError):
    """A model server sent no answer, and its words do not settle whether the item or the connection is the cause."""


class ConnectionFault(StepError):
    """A model server sent no reply at all."""


class HangUp(ConnectionFault):
    """It had taken the request, so the item may be the cause."""


class NotConnected(ConnectionFault):
    """No connection was made, so the request has surely had no effect."""


class Interruption(Exception):
    """Passes through a step without failing it."""


class JournalError(Interruption):
    """A write failed. The run stops, and can be resumed from what reached the disk."""


class Waiting(Interruption):
    """The step cannot end until a person or a provider's batch has answered. It is run again then."""


class Halt(Interruption):
    """Pauses the run, with this reason. The step has not ended, and runs when the run is resumed."""


@dataclass(frozen=True)
class Failure:
    """A node's failure, as its level reports it."""

    error: str
    cause: str
