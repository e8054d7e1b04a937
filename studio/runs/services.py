"""What a workspace offers to the steps of its runs."""

from runtime.services import Services
from studio.connections.resolve import models_for
from studio.workspaces.models import Workspace


def services_for(workspace: Workspace) -> Services:
    return Services(models_for(workspace))
