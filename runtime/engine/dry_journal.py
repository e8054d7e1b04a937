"""What a dry run keeps of its loops: their lengths, and an outermost loop's results for as long as all are known."""

import json
from bisect import bisect_left
from collections.abc import AsyncIterator, Sequence
from typing import Any, NoReturn

from graph.datasets import Dataset, compact_json
from graph.plan import Plan
from graph.structural import Collect, LoopSettings
from runtime.calls.results import Result
from runtime.errors import Interruption
from runtime.filling import unblocked
from runtime.memory import MemoryJournal
from runtime.records import CallRecord, IterationRecord, IterationStatus, LoopSource, PassList, PassProgress
from runtime.spill import SpillMap

# A preview must not fill the disk. Beyond this much JSON, a loop's output counts as not yet known.
MOST_OUTPUT_BYTES = 500_000_000
ENTRIES_IN_MEMORY = 500


class NotYetKnown(Interruption):
    pass


class Unknown(Dataset):
    """Stands for what a call would give. An expression that reads it gives up."""

    blocks = False

    def load(self, start: int, stop: int) -> NoReturn:
        raise NotYetKnown

    def __len__(self) -> int:
        if self is UNKNOWN:
            raise NotYetKnown
        return super().__len__()


UNKNOWN = Unknown(0)


class _Entries:
    """Those of one loop's output, which come in any order."""

    def __init__(self, indexes: Sequence[int]) -> None:
        self._indexes = indexes
        self._texts: SpillMap[str] | None = SpillMap(ENTRIES_IN_MEMORY)
        self._size = 0

    def add(self, record: IterationRecord, collect: Collect) -> None:
        if self._texts is None:
            return
        try:
            text = compact_json(record.entry(collect))
        except TypeError:
            # It holds a dataset, such as UNKNOWN.
            self._texts = None
            return
        self._texts.put(bisect_left(self._indexes, record.path[-1]), text)
        self._size += len(text)
        if self._size > MOST_OUTPUT_BYTES:
            self._texts = None

    def output(self, length: int) -> Dataset:
        """A list with an unknown entry is unknown, but for its length."""
        return Unknown(length) if self._texts is None else _KnownOutput(self._texts, length, self._size)


class _KnownOutput(Dataset):
    def __init__(self, texts: SpillMap[str], length: int, size: int) -> None:
        super().__init__(length)
        self._texts = texts
        self.page_size = max(1, min(self.page_size, 100_000 * length // (size + 1)))

    def load(self, start: int, stop: int) -> list[Any]:
        return [json.loads(self._texts.get(index) or "") for index in range(start, stop)]


class DryJournal(MemoryJournal):
    """No pass is ever resumed from it, so it holds no rows."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan = plan
        self.lengths: dict[str, tuple[int, int]] = {}
        self._entries: dict[str, dict[Collect, _Entries]] = {}
        self._indexes: dict[str, Sequence[int]] = {}
        self._errors: dict[str, SpillMap[str]] = {}

    async def add_source(self, source: LoopSource, *, replaying: bool) -> None:
        if source.items is not None:
            # A list that is not yet known gives up here.
            await unblocked(source.items.__getitem__, slice(1))
        if not source.parent:
            node = self._plan.nodes[source.loop]
            assert isinstance(node.settings, LoopSettings) and node.body
            self.lengths[node.id], self._errors[node.id] = (source.total, source.whole), SpillMap(ENTRIES_IN_MEMORY)
            self._entries[node.id] = {node.settings.collect: _Entries(source.indexes)}
            self._indexes[node.id] = source.indexes
            if len(node.body.nodes) > 1:
                self._entries[node.id]["last"] = _Entries(source.indexes)

    def add_iteration(self, record: IterationRecord, was: IterationStatus, *, until_unmet: bool = False) -> None:
        if len(record.path) == 1 and record.has_ended:
            for collect, entries in self._entries[record.loop].items():
                entries.add(record, collect)
            if record.error:
                # As JSON, since SQLite would refuse a lone surrogate.
                self._errors[record.loop].put(record.path[0], compact_json(record.error))

    async def failures(self, loop: str) -> AsyncIterator[IterationRecord]:
        for index in self._indexes[loop]:
            if error := self._errors[loop].get(index):
                yield IterationRecord(loop, (index,), "failed", error=json.loads(error))

    async def output_of(self, loop: str, collect: Collect, length: int) -> Sequence[Any]:
        return self._entries[loop][collect].output(length)

    async def keep_list(self, source: LoopSource, name: PassList, entries: Dataset) -> Sequence[Any]:
        return entries

    def save_progress(self, source: LoopSource, progress: PassProgress | None) -> None:
        """Nothing reads it."""

    def add_call(self, record: CallRecord, result: Result | None = None) -> None:
        """Nothing reads it."""
