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
    """A name is that of the flow that has kept it, or else of the oldest that is called so."""
    published = workspace.flows.exclude(published=None).order_by("-created_at")
    flows = published.values_list("pk", "name", "kept_names", "published")
    current = {reference: version for pk, name, _, version in flows for reference in (name, str(pk))}
    return current | {name: version for _, _, kept, version in flows for name in kept}
