"""Brings in the slow libraries off the event loop, where they would hold up every other run."""

import asyncio
import json
from importlib import import_module
from typing import TYPE_CHECKING, Any

from runtime.connections.connection import Connection

if TYPE_CHECKING:
    from runtime.models.schemas import AnswerSchema

# Not `sys.modules`, which also lists a module that another thread is still importing.
_loaded: set[str] = set()


async def load_prices(connection: Connection) -> None:
    if connection.price is None:
        await _load("genai_prices.data")


async def load_schema(schema: dict[str, Any]) -> "AnswerSchema":
    await _load("runtime.models.schemas")
    from runtime.models.schemas import compile_schema

    return compile_schema(json.dumps(schema))


async def _load(module: str) -> None:
    if module not in _loaded:
        await asyncio.to_thread(import_module, module)
        _loaded.add(module)
