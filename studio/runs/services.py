"""What a workspace offers to the steps of its runs."""

from django.conf import settings

from runtime.services import Services
from studio.cluster.pacing import RedisLedger
from studio.connections.resolve import models_for
from studio.secrets.resolve import secrets_for
from studio.workspaces.models import Workspace


def services_for(workspace: Workspace) -> Services:
    new_ledger = RedisLedger if settings.REDIS_URL else None
    return Services(models_for(workspace), secrets_for(workspace), published_flows(workspace), new_ledger)


def published_flows(workspace: Workspace) -> dict[str, int]:
    """Of several with one name, the oldest has it."""
    flows = workspace.flows.exclude(published=None).order_by("-created_at").values_list("pk", "name", "published")
    return {reference: version for pk, name, version in flows for reference in (name, str(pk))}
