"""One client for each connection and event loop, shared by all the runs on that loop."""

import asyncio
from typing import TYPE_CHECKING

from runtime.models.connection import Connection

if TYPE_CHECKING:
    from runtime.models.transport import Client

_clients: dict[asyncio.AbstractEventLoop, dict[object, "asyncio.Task[Client]"]] = {}


async def client_for(connection: Connection) -> "Client":
    clients = _clients.setdefault(asyncio.get_running_loop(), {})
    building = clients.get(connection.account)
    if building is None or (building.done() and (building.cancelled() or building.exception())):
        building = clients[connection.account] = asyncio.create_task(asyncio.to_thread(build_client, connection))
    # Shielded, because one run's cancellation must not take the client from the others that wait for it.
    return building.result() if building.done() else await asyncio.shield(building)


def build_client(connection: Connection) -> "Client":
    """Takes about a second the first time, so call it off the event loop."""
    from runtime.models.transport import Client

    return Client(connection)


async def close_clients() -> None:
    """Closes the running event loop's clients. Call it before the loop ends, once none of its runs is going."""
    clients = _clients.pop(asyncio.get_running_loop(), {})
    for client in await asyncio.gather(*clients.values(), return_exceptions=True):
        if not isinstance(client, BaseException):
            await client.close()
