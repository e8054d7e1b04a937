"""What steps need from outside the flow. Whoever starts a run supplies it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from graph.plan import Plan
from runtime.connections import Models
from runtime.files import Storage, TemporaryStorage
from runtime.mail.connection import MailConnection
from runtime.network.ledger import Ledger, Paced
from runtime.secrets import Secrets

# One for the process, so that a script can give one run the files that another has made.
_UNRECORDED = TemporaryStorage()


@dataclass(frozen=True)
class Trial:
    """A trial, with the child runs in it, mails no row's address."""

    mail_to: str = ""
    """Where it sends each mail instead. Without one it only shows them."""
    stamp: int = 0

    @property
    def fingerprint(self) -> list[str | int]:
        """Keeps its results from passing for a full run's. Each trial that is asked to send does so anew."""
        return ["trial", self.mail_to, self.stamp] if self.mail_to else ["trial"]


@dataclass(frozen=True)
class Services:
    models: Models
    secrets: Secrets = field(default_factory=Secrets)
    flows: Mapping[str, int] = field(default_factory=dict)
    """The published version of each flow, by the flow's name and by its id."""
    new_ledger: Callable[[Paced], Ledger] | None = None
    """Set where other processes use the same model connections."""
    storage: Storage = _UNRECORDED
    plan_of: Callable[[int], Awaitable[Plan]] | None = None
    """Gives that of one of the versions in `flows`."""
    mail: MailConnection | None = None
    trial: Trial | None = None
