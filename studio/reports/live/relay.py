"""A run's Channels group, in which the `serve` processes that watch it share what they read.

Each can read for itself, so what is lost here, as while Redis is away, is never missed.
"""

import asyncio
import json
import logging
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from channels.layers import get_channel_layer

logger = logging.getLogger(__name__)

REJOIN_SECONDS = 2


class Relay:
    def __init__(self, run_id: uuid.UUID, hear: Callable[[int, dict[str, Any]], object]) -> None:
        layer = get_channel_layer()
        assert layer
        self._layer, self._group, self._hear = layer, f"run.{run_id.hex}", hear
        self._name = uuid.uuid4().hex
        self._listening = asyncio.create_task(self._keep_listening())
        self._sending: asyncio.Task[None] | None = None

    def close(self) -> None:
        self._listening.cancel()

    def send(self, since: int, message: dict[str, Any]) -> None:
        if not self._sending or self._sending.done():
            self._sending = asyncio.create_task(self._send(since, message))

    async def _send(self, since: int, message: dict[str, Any]) -> None:
        # As JSON, because the layer's own format refuses lone surrogates.
        event = {"type": "run.progress", "from": self._name, "since": since, "message": json.dumps(message)}
        with _best_effort():
            await self._layer.group_send(self._group, event)

    async def _keep_listening(self) -> None:
        while True:
            with _best_effort():
                await self._listen(await self._layer.new_channel())
            await asyncio.sleep(REJOIN_SECONDS)

    async def _listen(self, channel: str) -> None:
        try:
            await self._layer.group_add(self._group, channel)
            while True:
                event = await self._layer.receive(channel)
                if event["from"] != self._name:
                    self._hear(event["since"], json.loads(event["message"]))
        finally:
            with _best_effort():
                await self._layer.group_discard(self._group, channel)


@contextmanager
def _best_effort() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        logger.warning("Progress cannot be shared for now, and is read from the database. %s", error)
