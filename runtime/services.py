"""What steps need from outside the flow. Whoever starts a run supplies it."""

from dataclasses import dataclass

from runtime.models import Models


@dataclass(frozen=True)
class Services:
    models: Models
