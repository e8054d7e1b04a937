"""What steps need from outside the flow. Whoever starts a run supplies it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from runtime.models import Models
from runtime.secrets import Secrets


@dataclass(frozen=True)
class Services:
    models: Models
    secrets: Secrets = field(default_factory=Secrets)
    flows: Mapping[str, int] = field(default_factory=dict)
    """The published version of each flow, by the flow's name and by its id."""
