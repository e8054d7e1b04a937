"""A run keeps the connections, mail server, secrets and child versions it began with, and its children share them.

A pin only says which one. Keys, addresses, limits and values are read whenever the run goes on, so they can be fixed.
"""

import hashlib
import uuid
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NotRequired, TypedDict

from graph.validator import draft_plan
from graph.values import quote
from runtime.catalogue import catalogue
from runtime.connections import Connection, Models
from runtime.mail.connection import PREFIX, MailConnection
from runtime.secrets import Secret, Secrets, secret_named, secrets_read
from runtime.services import Services
from runtime.steps.email import Email
from runtime.steps.llm import Llm
from runtime.steps.subflow import Subflow
from studio.connections.models import environment_default
from studio.execution.lifecycle import holding
from studio.execution.services import services_for
from studio.flows.callers import published_flows
from studio.flows.models import FlowVersion
from studio.mail.models import mail_for
from studio.runs.models import Run
from studio.secrets.models import secret_names
from studio.workspaces.models import Workspace

# Stands for the name of the connection of a step that names none, and for the id of the environment's.
DEFAULT = ENVIRONMENT = ""

MailSource = Literal["stored", "environment"]


class ConnectionPin(TypedDict):
    id: str
    name: str
    server: str
    """A digest of its address."""
    model: str | None
    """Its default model, which holds for as long as the server is the same."""


class Pins(TypedDict):
    connections: dict[str, ConnectionPin]
    """By the name that steps give."""
    secrets: list[str]
    flows: dict[str, int]
    mail: NotRequired[MailSource]
    """Only if a step may send mail."""


@dataclass
class Needs:
    """The names that steps give. None is one that is only known as its step runs."""

    connections: set[str | None] = field(default_factory=set)
    secrets: set[str | None] = field(default_factory=set)
    flows: set[str | None] = field(default_factory=set)
    mail: bool = False

    def add(self, document: Any, secrets: Collection[str]) -> None:
        plan = draft_plan(document, catalogue())[0]
        for node in plan.running():
            self.secrets.update((key and secret_named(key, secrets)) or key for key, _ in secrets_read(plan, node))
            if isinstance(step := node.settings, Llm):
                self.connections.add(_written(step.connection or DEFAULT))
            elif isinstance(step, Subflow):
                self.flows.add(_written(step.flow))
            elif isinstance(step, Email):
                self.mail = True


def _written(name: str) -> str | None:
    return None if "{{" in name else name


def pin(document: Any, workspace: Workspace, *, with_children: bool = True) -> Pins:
    """What a run that began now would use."""
    needs, secrets = Needs(), secret_names(workspace)
    needs.add(document, secrets)
    published, seen = published_flows(workspace) if needs.flows and with_children else {}, set[int]()
    while versions := {published[name] for name in needs.flows if name in published} - seen:
        seen |= versions
        for child in FlowVersion.objects.filter(pk__in=versions):
            needs.add(child.document, secrets)

    def among(names: set[str | None], name: str) -> bool:
        return name in names or None in names or (with_children and None in needs.flows)

    offered = _connections(workspace)
    ids = {**_ids_by_name(offered), DEFAULT: next(iter(offered))} if offered else {}
    pins = Pins(
        connections={name: _pin(key, offered[key]) for name, key in ids.items() if among(needs.connections, name)},
        secrets=[name for name in secrets if among(needs.secrets, name)],
        flows={name: version for name, version in published.items() if among(needs.flows, name)},
    )
    if (needs.mail or (with_children and None in needs.flows)) and (mail := mail_for(workspace)):
        pins["mail"] = _source(mail)
    return pins


def pins_of(run: Run) -> Pins:
    """Release 0.1.0 pinned nothing."""
    top = Run.objects.only("pins").get(pk=run.root_id) if run.parent_id else run
    return top.pins or pin(top.version.document, run.workspace)


def renewed(pins: Pins, workspace: Workspace) -> Pins:
    """Follows a connection that has moved to another server, or was deleted and added again under its name."""
    offered = _connections(workspace)
    ids = _ids_by_name(offered)

    def renew(old: ConnectionPin) -> ConnectionPin:
        key = old["id"] if old["id"] in offered or old["id"] == ENVIRONMENT else ids.get(old["name"])
        if key is None or key not in offered:
            return old
        new = _pin(key, offered[key])
        return {**new, "model": old["model"]} if old["model"] and old["server"] == new["server"] else new

    # Storing a mail connection replaces the environment's, as editing a stored one replaces its server.
    if pins.get("mail") == "environment" and (mail := mail_for(workspace)):
        pins = {**pins, "mail": _source(mail)}
    return {**pins, "connections": {name: renew(old) for name, old in pins["connections"].items()}}


def unpin_models(run_id: uuid.UUID) -> None:
    """For a run that pauses because its model fails for every item: resumed, it may take another default model."""
    with holding(Run.objects.only("ancestry").get(pk=run_id).root_id) as run:
        for each in run.pins.get("connections", {}).values():
            each["model"] = None
        run.save(update_fields=["pins"])


def pinned_services(pins: Pins, workspace: Workspace) -> Services:
    """What is pinned and gone has a defect, so that it stops the run and nothing takes its place."""
    services, offered = services_for(workspace), _connections(workspace)
    kept = {
        name: replace(offered[each["id"]], model=each["model"]) if each["id"] in offered else _lost_connection(each)
        for name, each in renewed(pins, workspace)["connections"].items()
    }
    default = kept.pop(DEFAULT, services.models.default)
    lost_secrets = {name: _lost_secret(name) for name in pins["secrets"]}
    # Retention erases a deleted flow's versions.
    versions = set(FlowVersion.objects.filter(pk__in=pins["flows"].values()).values_list("pk", flat=True))
    return replace(
        services,
        models=Models(default, {**services.models.named, **kept}),
        secrets=Secrets({**lost_secrets, **services.secrets.named}),
        flows={**services.flows, **{name: version for name, version in pins["flows"].items() if version in versions}},
        mail=_pinned_mail(pins.get("mail"), services.mail),
    )


def _connections(workspace: Workspace) -> dict[str, Connection]:
    """By id. The default comes first."""
    stored = {str(each.pk): each.opened() for each in workspace.connections.all()}
    return {ENVIRONMENT: found, **stored} if (found := environment_default()) else stored


def _ids_by_name(offered: dict[str, Connection]) -> dict[str, str]:
    return {each.name: key for key, each in offered.items() if key != ENVIRONMENT}


def server_digest(connection: Connection) -> str:
    # The environment's address may be one that holds a password.
    return hashlib.sha256(connection.base_url.encode(errors="replace")).hexdigest()[:8]


def _pin(key: str, connection: Connection) -> ConnectionPin:
    return ConnectionPin(id=key, name=connection.name, server=server_digest(connection), model=connection.model)


def _lost_connection(pinned: ConnectionPin) -> Connection:
    if pinned["id"] == ENVIRONMENT:
        loss = "the environment's connection, which is not set here. Set OPENAI_API_KEY or OPENAI_BASE_URL again"
    else:
        loss = f"connection {quote(pinned['name'])}, which has been deleted. Add one of that name again"
    return Connection(pinned["name"], "", defect=f"The run began with {loss}, or retry the run with another.")


def _source(mail: MailConnection) -> MailSource:
    return "environment" if mail.from_environment else "stored"


def _pinned_mail(pinned: MailSource | None, offered: MailConnection | None) -> MailConnection | None:
    """The environment's never stands in for a deleted one: the rest of the mail would come from someone else."""
    if pinned is None or (offered and _source(offered) in (pinned, "stored")):
        return offered
    if pinned == "stored":
        loss = "a mail connection that has been deleted. Add one again under Mail on the Connections page"
    else:
        loss = f"the environment's mail connection, which is not set here. Set {PREFIX}HOST and the others again"
    return MailConnection("", 0, "starttls", "", defect=f"The run began with {loss}.")


def _lost_secret(name: str) -> Secret:
    defect = f"The run began with the secret {quote(name)}, which is gone. Add it again on the Secrets page."
    return Secret(name, "", defect=defect)
