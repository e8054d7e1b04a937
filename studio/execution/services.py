"""What a workspace offers to the steps of its runs."""

from django.conf import settings

from runtime.services import Services
from studio.cluster.pacing import RedisLedger
from studio.connections.models import models_for
from studio.flows.callers import published_flows
from studio.secrets.models import secrets_for
from studio.workspaces.models import Workspace


def services_for(workspace: Workspace) -> Services:
    new_ledger = RedisLedger if settings.REDIS_URL else None
    return Services(models_for(workspace), secrets_for(workspace), published_flows(workspace), new_ledger)
