from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_save


class WorkspacesConfig(AppConfig):
    name = "studio.workspaces"

    def ready(self) -> None:
        from studio.workspaces.people import revoke_before_saving

        post_migrate.connect(add_default_workspace, sender=self)
        pre_save.connect(revoke_before_saving, sender="auth.User")


def add_default_workspace(**details: Any) -> None:
    from studio.workspaces.models import Workspace

    Workspace.default()
