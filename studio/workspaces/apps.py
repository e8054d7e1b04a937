from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class WorkspacesConfig(AppConfig):
    name = "studio.workspaces"

    def ready(self) -> None:
        post_migrate.connect(add_default_workspace, sender=self)


def add_default_workspace(**details: Any) -> None:
    from studio.workspaces.models import Workspace

    Workspace.default()
