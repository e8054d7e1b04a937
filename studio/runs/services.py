"""What a workspace offers to the steps of its runs."""

from runtime.services import Services
from studio.connections.resolve import models_for
from studio.secrets.resolve import secrets_for
from studio.workspaces.models import Workspace


def services_for(workspace: Workspace) -> Services:
    return Services(models_for(workspace), secrets_for(workspace), published_flows(workspace))


def published_flows(workspace: Workspace) -> dict[str, int]:
    """Of several with one name, the oldest has it."""
    flows = workspace.flows.exclude(published=None).order_by("-created_at").values_list("pk", "name", "published")
    return {reference: version for pk, name, version in flows for reference in (name, str(pk))}
