"""The connections that a workspace's runs get."""

from runtime.connections import Connection, Models, environment_connection
from studio.workspaces.models import Workspace


def models_for(workspace: Workspace) -> Models:
    named = {stored.name: stored.opened() for stored in workspace.connections.all()}
    return Models(environment_default() or next(iter(named.values()), None) or environment_connection(), named)


def environment_default() -> Connection | None:
    """The environment's connection, unless it names no server: LOOPSTUDIO_MODEL alone must not hide a stored one."""
    connection = environment_connection()
    return connection if connection and not connection.defect else None
