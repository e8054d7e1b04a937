"""The secrets that a workspace's runs get."""

from runtime.secrets import Secret, Secrets, environment_secrets
from studio.workspaces.models import Workspace


def secrets_for(workspace: Workspace) -> Secrets:
    stored = {each.name: each.opened() for each in workspace.secrets.all()}
    return Secrets(from_environment(workspace) | stored)


def secret_names(workspace: Workspace) -> list[str]:
    return sorted({*from_environment(workspace), *workspace.secrets.values_list("name", flat=True)})


def from_environment(workspace: Workspace) -> dict[str, Secret]:
    """They are the operator's own, so other teams' workspaces do not get them."""
    return environment_secrets() if workspace == Workspace.default() else {}
