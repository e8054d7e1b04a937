"""A workspace's secrets, as a run sees them."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from graph.cells import CellError, find_column
from graph.kinds import SECRETS
from graph.names import is_flows_own
from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from graph.values import quote
from graph.wording import suggestion
from runtime.network.hosts import canonical_pattern, covers
from runtime.network.masking import Mask

ENVIRONMENT_PREFIX, HOSTS_PREFIX = "LOOPSTUDIO_SECRET_", "LOOPSTUDIO_HOSTS_"
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
STAND_IN = re.compile(rf"~secret\.{NAME.pattern}~")


@dataclass(frozen=True)
class Secret:
    name: str
    value: str = field(repr=False)
    hosts: tuple[str, ...] = ()
    """The only hosts that may be sent it. Without any, those that the flow itself names may."""
    defect: str | None = None
    """Why it cannot be used, as a sentence."""

    @property
    def stand_in(self) -> str:
        """What records hold in its place. None of its characters needs escaping in a URL, a header or JSON."""
        return f"~secret.{self.name}~"

    @cached_property
    def mask(self) -> Mask:
        return Mask(self.value, self.stand_in)

    def may_go_to(self, host: str) -> bool:
        return not self.hosts or any(covers(pattern, host) for pattern in self.hosts)


@dataclass(frozen=True)
class Secrets:
    named: Mapping[str, Secret] = field(default_factory=dict)

    @cached_property
    def stand_ins(self) -> dict[str, str]:
        return {name: secret.stand_in for name, secret in self.named.items()}


def secrets_read(plan: Plan, node: PlanNode) -> set[tuple[str | None, bool]]:
    """Each name that the step spells, or None for any, and whether the step allows for its absence."""
    keys = {key for reference in node.references() if reference.name == SECRETS for key in reference.keys}
    return keys if keys and not is_flows_own(plan, node, SECRETS) else set()


def secret_named(key: str, names: Collection[str]) -> str | None:
    """The one that `secrets.key` reads."""
    try:
        return find_column(key, names)
    except CellError:
        return None


def check_secrets(plan: Plan, secrets: Secrets) -> None:
    """Raises Refusal if a step needs one that is missing, which would fail every item."""
    for node in plan.running():
        for key in sorted(key for key, covered in secrets_read(plan, node) if key and not covered):
            name = secret_named(key, secrets.named)
            remedy = suggestion(key, secrets.named) or " Add it on the Secrets page."
            if fault := secrets.named[name].defect if name else f"There is no secret {quote(key)}.{remedy}":
                raise Refusal(f"Step {quote(node.id)} cannot run: {fault}")


def environment_secrets() -> dict[str, Secret]:
    found = (
        _with_hosts(variable.removeprefix(ENVIRONMENT_PREFIX), value)
        for variable, value in sorted(os.environ.items())
        if variable.startswith(ENVIRONMENT_PREFIX) and value
    )
    return {secret.name: secret for secret in found}


def _with_hosts(name: str, value: str) -> Secret:
    written = os.environ.get(HOSTS_PREFIX + name, "").replace(",", " ").split()
    try:
        return Secret(name, value, tuple(map(canonical_pattern, written)))
    except ValueError:
        advice = "as in api.example.com,*.example.org, without https://, port or path"
        return Secret(name, value, defect=f"{HOSTS_PREFIX}{name} must list hosts, {advice}.")
