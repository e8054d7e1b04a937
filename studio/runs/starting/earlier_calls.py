"""The results of earlier runs, for a dry run, which asks for them as fast as it can."""

import asyncio
import uuid
from collections.abc import Sequence
from typing import Any

from studio.runs.models import Call
from studio.runs.recording.journal import recorded_outputs
from studio.runs.threads import off_loop

# A query costs many times what a row does, so past this many it is quicker to read all the rows.
MOST_QUERIES = 500


class EarlierCalls:
    def __init__(self, runs: Sequence[uuid.UUID]) -> None:
        self.runs = runs
        self._asked = 0
        self._all: dict[str, list[Any]] | None = None
        self._reading = asyncio.Lock()

    async def outputs(self, key: str) -> list[Any]:
        """Latest first."""
        self._asked += 1
        if self._asked <= MOST_QUERIES:
            return await off_loop(recorded_outputs, self.runs, key)
        async with self._reading:
            if self._all is None:
                self._all = await off_loop(self._read_all)
        return self._all.get(key, [])

    def _read_all(self) -> dict[str, list[Any]]:
        found: dict[str, list[Any]] = {}
        for run in self.runs:
            for key, record in Call.objects.filter(run=run, status="succeeded").values_list("key", "record").iterator():
                # Each retry records again what it has reused.
                if record["output"] not in (outputs := found.setdefault(key, [])):
                    outputs.append(record["output"])
        return found
