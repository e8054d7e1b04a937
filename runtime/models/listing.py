"""Asks a server which models it has, which tries out a connection at no cost."""

import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from runtime.connections.choice import Unavailable
from runtime.connections.connection import Connection
from runtime.errors import Halt, StepError
from runtime.models.clients import build_client
from runtime.models.refusals import check_status
from runtime.models.replies import Reply

if TYPE_CHECKING:
    from runtime.models.transport import Client

TIMEOUT = 15
MOST_MODELS, MOST_PAGES = 2000, 20
# Anthropic lists its models only in its own API, which needs this. Other servers pass over it.
HEADERS = {"anthropic-version": "2023-06-01"}
# Azure's later versions list deployments only to its management API, which takes no key.
AZURE_DEPLOYMENTS = "/deployments?api-version=2023-03-15-preview"
AZURE_DOMAINS = (".azure.com", ".azure.us", ".azure.cn")
# As llama.cpp, vLLM, OpenRouter, Groq, Mistral and Anthropic name it. The last is only what llama.cpp could be given.
CONTEXTS = ("n_ctx", "max_model_len", "context_length", "context_window", "max_context_length", "max_input_tokens",
            "n_ctx_train")  # fmt: skip
NO_DEPLOYMENTS = "Azure lists no deployments for this key. Type the name of yours as the model."


@dataclass(frozen=True)
class Listing:
    models: list[str]
    """Sorted."""
    note: str | None = None
    contexts: dict[str, int] = field(default_factory=dict)
    """How many tokens each model takes, where the server says so."""


async def list_models(connection: Connection) -> Listing:
    """Raises Unavailable, whose text names the cause."""
    if fault := connection.fault():
        raise Unavailable(fault)
    # A client of its own, since what is tried out may never be saved.
    try:
        client = await asyncio.to_thread(build_client, connection)
    except StepError as error:
        raise Unavailable(str(error)) from None
    try:
        async with asyncio.timeout(TIMEOUT):
            return await _listing(client, connection)
    except TimeoutError:
        raise Unavailable(f"The server at {connection.base_url} did not answer within {TIMEOUT} s.") from None
    except (StepError, Halt) as error:
        raise Unavailable(str(error)) from None
    finally:
        await client.close()


async def _listing(client: "Client", connection: Connection) -> Listing:
    base_url = connection.base_url.rstrip("/")
    entries = await _all_entries(client, connection, f"{base_url}/models")
    is_azure = connection.host.endswith(AZURE_DOMAINS) or any("lifecycle_status" in entry for entry in entries)
    if is_azure and base_url.endswith("/openai/v1"):
        # Those were all the models that could be deployed, and a request names a deployment.
        reply = await client.get(base_url.removesuffix("/v1") + AZURE_DEPLOYMENTS, {}, "api-key")
        names = _names(_entries(reply) or [], connection)
        return Listing(names, None if names else NO_DEPLOYMENTS)
    contexts = {str(entry.get("id")): context for entry in entries if (context := _context(entry))}
    return Listing(_names(entries, connection), contexts=contexts)


def _context(entry: dict[str, Any]) -> int | None:
    facts = entry | meta if isinstance(meta := entry.get("meta"), dict) else entry
    return next((size for name in CONTEXTS if type(size := facts.get(name)) is int and size > 0), None)


async def _all_entries(client: "Client", connection: Connection, url: str) -> list[dict[str, Any]]:
    key_header = None
    reply = await client.get(url, HEADERS)
    if reply.status == 401 and reply.at("type") == "error":
        # Anthropic's own API has its own header for the key.
        key_header = "x-api-key"
        reply = await client.get(url, HEADERS, key_header)
    found: list[dict[str, Any]] = []
    for _ in range(MOST_PAGES):
        if reply.status != 404:
            check_status(reply, connection)
        if (entries := _entries(reply)) is None:
            raise Unavailable(
                f"The server answers, but has no list of models at {url}. Check the address: most end in /v1."
            )
        found += entries
        if not (reply.at("has_more") is True and isinstance(last := reply.at("last_id"), str)):
            break
        reply = await client.get(f"{url}?{urlencode({'after_id': last}, errors='replace')}", HEADERS, key_header)
    return found


def _entries(reply: Reply) -> list[dict[str, Any]] | None:
    # Ollama gives null for a list of no models.
    if reply.at("object") == "list" and reply.at("data") is None:
        return []
    entries = reply.json if isinstance(reply.json, list) else reply.at("data")
    return [entry for entry in entries[:MOST_MODELS] if isinstance(entry, dict)] if isinstance(entries, list) else None


def _names(entries: list[dict[str, Any]], connection: Connection) -> list[str]:
    names = [name for entry in entries[:MOST_MODELS] if isinstance(name := entry.get("id"), str)]
    # Gemini's documents and the price table name its models without this. Elsewhere it is part of a file's path.
    if any(name.startswith("models/gemini-") for name in names):
        names = [name.removeprefix("models/") for name in names]
    return sorted(set(map(connection.excerpt, names)))
