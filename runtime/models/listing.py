"""Asks a server which models it has, which tries out a connection at no cost."""

import asyncio

from runtime.errors import Halt, StepError
from runtime.models.choice import Unavailable
from runtime.models.clients import build_client
from runtime.models.connection import Connection
from runtime.models.replies import Reply, check_status

TIMEOUT = 15
MOST_MODELS = 2000


async def list_models(connection: Connection) -> list[str]:
    """Sorted names. Raises Unavailable, whose text names the cause."""
    if fault := connection.fault():
        raise Unavailable(fault)
    # A client of its own, since what is tried out may never be saved.
    try:
        client = await asyncio.to_thread(build_client, connection)
    except StepError as error:
        raise Unavailable(str(error)) from None
    try:
        async with asyncio.timeout(TIMEOUT):
            return _names(await client.send("/models"), connection)
    except TimeoutError:
        raise Unavailable(f"The server at {connection.base_url} did not answer within {TIMEOUT} s.") from None
    except (StepError, Halt) as error:
        raise Unavailable(str(error)) from None
    finally:
        await client.close()


def _names(reply: Reply, connection: Connection) -> list[str]:
    if reply.status != 404:
        check_status(reply, connection)
    # Ollama gives null for a list of no models.
    if reply.at("object") == "list" and reply.at("data") is None:
        return []
    entries = reply.json if isinstance(reply.json, list) else reply.at("data")
    if not isinstance(entries, list):
        raise Unavailable(
            f"The server answers, but has no list of models at {connection.base_url.rstrip('/')}/models. "
            "Check the address: most end in /v1."
        )
    names = (entry.get("id") for entry in entries[:MOST_MODELS] if isinstance(entry, dict))
    return sorted({connection.excerpt(name) for name in names if isinstance(name, str)})
