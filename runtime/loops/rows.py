"""The output of a loop with `collect: row`, made from its items and its steps' outputs as it is read."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from graph.datasets import Dataset
from graph.rows import RowLayout
from runtime.loops.sources import elements_at, items_at_once
from runtime.records import LoopSource


class LoopRows(Dataset):
    def __init__(self, layout: RowLayout, source: LoopSource, entries: Sequence[Any]) -> None:
        """`entries` are as `collect: name` gives them."""
        super().__init__(len(entries))
        self._layout, self._source, self._entries = layout, source, entries
        self.page_size = min(items_at_once(source.items), items_at_once(entries))

    @property
    def reference(self) -> dict[str, Any] | None:
        stored = self._entries.reference if isinstance(self._entries, Dataset) else None
        return stored and stored | {"collect": asdict(self._layout)}

    def load(self, start: int, stop: int) -> list[Any]:
        return list(map(self._layout.row, elements_at(self._source, start, stop), self._entries[start:stop]))
