"""Each app's pages in the admin panel. Django imports this package, and importing a module registers its pages."""

from studio.administration.admin import (
    asks,
    connections,
    flows,
    mail,
    notifications,
    runs,
    secrets,
    triggers,
    workspaces,
)

__all__ = ["asks", "connections", "flows", "mail", "notifications", "runs", "secrets", "triggers", "workspaces"]
