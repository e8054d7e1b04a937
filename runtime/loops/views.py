"""A top-level loop's output, which stays in its iteration rows until an expression needs it."""

import asyncio
from typing import Any

from graph.datasets import Dataset
from graph.structural import Collect
from runtime.journal import Journal


class LoopOutput(Dataset):
    def __init__(self, journal: Journal, loop: str, collect: Collect, length: int) -> None:
        super().__init__(length)
        self.journal, self.loop, self.collect = journal, loop, collect
        self.entries: list[Any] | None = None
        self._event_loop, self._loading = asyncio.get_running_loop(), asyncio.Lock()

    def load(self, start: int, stop: int) -> list[Any]:
        return asyncio.run_coroutine_threadsafe(self._all(), self._event_loop).result()[start:stop]

    async def _all(self) -> list[Any]:
        async with self._loading:
            if self.entries is None:
                self.entries = [record.entry(self.collect) async for record in self.journal.iterations(self.loop, ())]
        return self.entries
