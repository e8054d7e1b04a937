"""An outermost loop's output, as a dataset over its iteration rows."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any

from graph.datasets import Dataset, compact_json
from graph.structural import Collect
from studio.runs.reading import LoopReader

Query = Callable[[], list[Any]]

_PAGE_BYTES = 100_000
_SAMPLED = 8


class LoopOutput(Dataset):
    """Only a loop that has ended has one. Its reference holds good within its own run."""

    def __init__(self, reader: LoopReader, collect: Collect, length: int, ask: Callable[[Query], list[Any]]) -> None:
        """`ask` runs a query for whichever thread needs a page. Making the dataset reads its first entries."""
        super().__init__(length)
        self._reader, self._collect, self._ask = reader, collect, ask
        sample = self._entries(0, _SAMPLED)
        self.page_size = max(1, min(self.page_size, _PAGE_BYTES * len(sample) // len(compact_json(sample))))

    @property
    def reference(self) -> dict[str, Any]:
        return {"loop": self._reader.loop, "collect": self._collect}

    def load(self, start: int, stop: int) -> list[Any]:
        return self._ask(partial(self._entries, start, stop))

    def _entries(self, start: int, stop: int) -> list[Any]:
        return list(chain.from_iterable(self._reader.entries(self._collect, start, stop)))
