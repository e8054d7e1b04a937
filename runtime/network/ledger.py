"""Where several processes keep one pace for a connection."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Protocol

from runtime.network.pace import Hold, Limits, Sent


class Paced(Protocol):
    """A connection, to a model server or a mail server."""

    @property
    def account(self) -> Hashable:
        """What its limits are counted by, as JSON."""


@dataclass(frozen=True)
class Full:
    """The last minute has no room for the request, and may have after this long."""

    seconds: float


class Ledger(Protocol):
    """One that cannot be reached admits everything, and each process then keeps the pace for itself."""

    async def book(self, sent: Sent, limits: Limits) -> Full | Hold | None:
        """Counts the request, or says why it may not go yet."""

    def correct(self, sent: Sent, tokens: int) -> None:
        """What it really took."""

    def refused(self, sent: Sent, hold: Hold) -> None:
        """It does not count, and holds its model for the other processes too."""
