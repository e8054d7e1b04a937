"""The results of earlier runs, for a dry run, which asks for them as fast as it can."""

import asyncio
import uuid
from collections.abc import Sequence
from typing import Any

from studio.execution.recording.replay import EarlierOutputs
from studio.execution.threads import off_loop

# A query costs many times what a row does, so past this many it is quicker to read all the rows.
MOST_QUERIES = 500


class EarlierCalls:
    def __init__(self, runs: Sequence[uuid.UUID]) -> None:
        self._stored = EarlierOutputs(runs)
        self._asked = 0
        self._all: dict[str, list[Any]] | None = None if runs else {}
        self._reading = asyncio.Lock()

    async def outputs(self, key: str) -> list[Any]:
        """Latest first."""
        self._asked += 1
        if self._all is None and self._asked <= MOST_QUERIES:
            return await off_loop(self._stored.of, key)
        async with self._reading:
            if self._all is None:
                self._all = await off_loop(self._stored.by_key)
        return self._all.get(key, [])
