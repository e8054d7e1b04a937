"""Clients and pools that are costly to build, shared by all the runs on an event loop."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, Protocol, TypeVar


class Client(Protocol):
    async def close(self) -> None: ...


C = TypeVar("C", bound=Client)

_clients: dict[asyncio.AbstractEventLoop, dict[Hashable, "asyncio.Task[Any]"]] = {}


async def shared_client(key: Hashable, build: Callable[[], Coroutine[Any, Any, C]]) -> C:
    clients = _clients.setdefault(asyncio.get_running_loop(), {})
    building: asyncio.Task[C] | None = clients.get(key)
    if building is None or (building.done() and (building.cancelled() or building.exception())):
        building = clients[key] = asyncio.create_task(build())
    # Shielded, because one run's cancellation must not take the client from the others that wait for it.
    return building.result() if building.done() else await asyncio.shield(building)


async def close_clients() -> None:
    """Closes the running event loop's clients. Call it before the loop ends, once none of its runs is going."""
    clients = _clients.pop(asyncio.get_running_loop(), {})
    for client in await asyncio.gather(*clients.values(), return_exceptions=True):
        if not isinstance(client, BaseException):
            await client.close()
