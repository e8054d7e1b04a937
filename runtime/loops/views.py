"""A top-level loop's output, which stays in its iteration rows until an expression needs it."""

import asyncio
from typing import Any

from graph.structural import Collect
from graph.values import LazyList
from runtime.journal import Journal


class LoopOutput(LazyList):
    def __init__(self, journal: Journal, loop: str, collect: Collect, length: int) -> None:
        super().__init__(length)
        self.journal, self.loop, self.collect = journal, loop, collect
        self._loading = asyncio.Lock()

    async def load(self) -> list[Any]:
        async with self._loading:
            if self.entries is None:
                self.entries = [record.entry(self.collect) async for record in self.journal.iterations(self.loop, ())]
        return self.entries
