"""What steps need from outside the flow. Whoever starts a run supplies it."""

from dataclasses import dataclass, field

from runtime.models import Models
from runtime.secrets import Secrets


@dataclass(frozen=True)
class Services:
    models: Models
    secrets: Secrets = field(default_factory=Secrets)
