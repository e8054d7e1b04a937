"""One client for each connection and event loop, shared by all the runs on that loop."""

import asyncio
from typing import TYPE_CHECKING

from runtime.connections.connection import Connection
from runtime.network.clients import shared_client

if TYPE_CHECKING:
    from runtime.models.transport import Client


async def client_for(connection: Connection) -> "Client":
    return await shared_client(connection.account, lambda: asyncio.to_thread(build_client, connection))


def build_client(connection: Connection) -> "Client":
    """Takes about a second the first time, so call it off the event loop."""
    from runtime.models.transport import Client

    return Client(connection)
