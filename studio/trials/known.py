"""Values as a preview may read them: within a bound, however large the file or the run."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from graph.datasets import Dataset, compact_json
from graph.large_values import plain
from graph.plan import PlanNode
from runtime.datasets.indexed import IndexedDataset
from runtime.edits import ListEdits, with_edits
from runtime.filling import as_list
from runtime.frames import Lookup
from studio.flows.models import Attachment
from studio.runs import slots
from studio.runs.models import Run
from studio.runs.reading import LoopReader
from studio.storage.values import open_value

LARGEST_READ = 2**20
TOO_LARGE = "too large to preview"
UNTRIED = "not known until it is tried"
# A list step is previewed on no more of a list than this many rows, or about this many bytes of them.
MOST_ROWS = 10_000
MOST_BYTES = 4 * 2**20


class NotKnown(Exception):
    """A value that a run would have, and a preview has not. Its text says why, in a few words."""


@dataclass(frozen=True)
class KnownRows:
    """As much of a list as a preview has worked out."""

    rows: Sequence[Any]
    total: int | None
    is_start: bool = True
    """The whole list begins with these rows. Sorting or grouping only a list's first rows gives no such thing."""

    @property
    def is_whole(self) -> bool:
        return self.total == len(self.rows)


class PartlyKnown(NotKnown):
    """A list step's output, from only the first rows of a long list. No expression may take that for the whole."""

    def __init__(self, part: KnownRows) -> None:
        super().__init__(TOO_LARGE)
        self.part = part


class StoredList(Dataset):
    """Its length and any few of its rows are known. An expression may read it only if it is small."""

    is_small = False
    rows_at_once = 100

    def rows(self, start: int, stop: int) -> list[Any]:
        raise NotImplementedError

    def load(self, start: int, stop: int) -> list[Any]:
        if not self.is_small:
            raise NotKnown(TOO_LARGE)
        return self.rows(start, stop)


class AttachedList(StoredList):
    def __init__(self, attachment: Attachment, edits: Sequence[ListEdits]) -> None:
        super().__init__(attachment.rows)
        self.name, self.dataset, self.edits = attachment.input, attachment.dataset, edits
        self.page_size, self.rows_at_once = max(attachment.rows, 1), self.dataset.page_size
        self.is_small = self.dataset.size <= LARGEST_READ

    def rows(self, start: int, stop: int) -> list[Any]:
        """With the cells edited by hand. Of several equal rows, each counts here as the first."""
        rows = self.dataset.load(min(start, len(self)), min(stop, len(self)))
        return list(with_edits({self.name: rows}, self.edits)[self.name])


class IndexedList(StoredList):
    def __init__(self, dataset: IndexedDataset) -> None:
        super().__init__(len(dataset))
        self.dataset, self.is_small = dataset, dataset.size <= LARGEST_READ
        self.page_size = self.rows_at_once = dataset.page_size

    def rows(self, start: int, stop: int) -> list[Any]:
        return self.dataset.load(min(start, len(self)), min(stop, len(self)))


class _LoopResults(StoredList):
    def __init__(self, run: Run, slot: slots.Slot) -> None:
        super().__init__(run.loops[slot["loop"]]["total"])
        self.reader, self.collect = LoopReader(run.pk, slot["loop"]), slot["collect"]

    def rows(self, start: int, stop: int) -> list[Any]:
        return list(chain.from_iterable(self.reader.entries(self.collect, start, stop)))


def stored_value(run: Run, slot: slots.Slot) -> Any:
    fits, value = slots.read_within(slots.stream(run, slot), LARGEST_READ)
    if fits:
        return value
    if "loop" in slot:
        return _LoopResults(run, slot)
    if "length" in slot:
        return IndexedList(open_value(slot))
    raise NotKnown(TOO_LARGE)


def list_in(node: PlanNode, setting: str, lookup: Lookup) -> KnownRows:
    """The list that a loop's or a list step's setting gives. It reads no stored row."""
    source = node.templates.get(setting)
    if source is None:
        raise NotKnown(UNTRIED)
    try:
        whole = lookup(str(source.path[0])) if source.path and len(source.path) == 1 else None
    except PartlyKnown as partly:
        return partly.part
    entries = whole if isinstance(whole, StoredList) else as_list(plain(source.fill(lookup)))
    return KnownRows(entries, len(entries))


def rows_of(entries: Sequence[Any], start: int, stop: int) -> list[Any]:
    return entries.rows(start, stop) if isinstance(entries, StoredList) else list(entries[start:stop])


def first_rows(entries: Sequence[Any]) -> list[Any]:
    """All of them, if that is within the bounds."""
    rows: list[Any] = []
    size, at_once = 0, entries.rows_at_once if isinstance(entries, StoredList) else StoredList.rows_at_once
    while size < MOST_BYTES and (page := rows_of(entries, len(rows), min(len(rows) + at_once, MOST_ROWS))):
        rows += page
        size += len(compact_json(page))
    return rows
