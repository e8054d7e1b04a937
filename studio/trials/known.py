"""Values as a preview may read them: within a bound, however large the file or the run."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

from graph.datasets import Dataset, compact_json
from graph.large_values import plain
from graph.plan import PlanNode
from graph.templates.paths import KeyPath
from graph.wording import setting_name
from runtime.datasets.indexed import IndexedDataset
from runtime.edits import ListEdits, with_edits
from runtime.filling import as_list
from runtime.frames import Lookup
from runtime.lists.step import ListStep
from studio.flows.models import Attachment
from studio.runs import slots
from studio.runs.models import Run
from studio.runs.reading import LoopReader
from studio.storage.blobs import read_blob
from studio.storage.values import open_value

LARGEST_READ = 2**20
TOO_LARGE = "too large to preview"
UNTRIED = "not known until it is tried"
# A list step is previewed on no more of a list than this many rows, or about this many bytes of them.
MOST_ROWS = 10_000
MOST_BYTES = 4 * 2**20
DEEPEST_LIST = 4

_decode = json.JSONDecoder().raw_decode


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
    """A value of which only some rows are known. No expression may take those for the whole."""

    def __init__(self, lists: dict[KeyPath, KnownRows]) -> None:
        """By the keys that lead to each list, which are none if the value is the list."""
        super().__init__(TOO_LARGE)
        self.lists = lists


class StoredList(Dataset):
    """Its length and any few of its rows are known. An expression may read it only if it is small."""

    is_small = False
    rows_at_once = 100
    identity: str | None = None
    """The same for lists with the same rows, if that is known without reading them."""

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
        self.is_small, self.identity = self.dataset.size <= LARGEST_READ, None if edits else self.dataset.digest

    def rows(self, start: int, stop: int) -> list[Any]:
        """With the cells edited by hand. Of several equal rows, each counts here as the first."""
        rows = self.dataset.load(min(start, len(self)), min(stop, len(self)))
        return list(with_edits({self.name: rows}, self.edits)[self.name])


class IndexedList(StoredList):
    def __init__(self, dataset: IndexedDataset) -> None:
        super().__init__(len(dataset))
        self.dataset, self.is_small = dataset, dataset.size <= LARGEST_READ
        self.page_size = self.rows_at_once = dataset.page_size
        self.identity = dataset.digest

    def rows(self, start: int, stop: int) -> list[Any]:
        return self.dataset.load(min(start, len(self)), min(stop, len(self)))


class _LoopResults(StoredList):
    def __init__(self, run: Run, slot: slots.Slot) -> None:
        super().__init__(run.loops[slot["loop"]]["total"])
        self.reader, self.collect = LoopReader(run.pk, slot["loop"]), slot["collect"]
        self.identity = f"{run.pk}/{run.seq}/{slot['loop']}"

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
    # Such as a reply, whose body is a long list.
    lists: dict[KeyPath, KnownRows] = {}
    with suppress(ValueError, IndexError):
        _find_lists(read_blob(slot["blob"], 0, MOST_BYTES).decode(), 0, (), lists)
    raise PartlyKnown(lists)


def _find_lists(text: str, at: int, keys: KeyPath, found: dict[KeyPath, KnownRows]) -> int:
    """Notes the lists in the compact JSON that begins there, and gives its end. It raises where the text breaks off."""
    if text[at] == "[" and text[at + 1] != "]":
        rows: list[Any] = []
        found[keys] = KnownRows(rows, None)
        while text[at] != "]":
            row, at = _decode(text, at + 1)
            # A number may have been cut short.
            if text[at] in ",]":
                rows.append(row)
        found[keys] = KnownRows(rows, len(rows))
        return at + 1
    if not text.startswith('{"', at) or len(keys) >= DEEPEST_LIST:
        return _decode(text, at)[1]
    while text[at] != "}":
        key, at = _decode(text, at + 1)
        at = _find_lists(text, at + 1, (*keys, key), found)
    return at + 1


def list_in(node: PlanNode, setting: str, lookup: Lookup) -> KnownRows:
    """The list that a loop's or a list step's setting gives. It reads no stored row."""
    source = node.templates.get(setting)
    if source is None:
        raise NotKnown(UNTRIED)
    name, keys = (source.path[0], source.path[1:]) if source.path else (None, ())
    try:
        whole = None if name is None else lookup(str(name))
    except PartlyKnown as partly:
        if keys not in partly.lists:
            raise
        return partly.lists[keys]
    entries = whole if isinstance(whole, StoredList) and not keys else _as_rows(node, setting, source.fill(lookup))
    return KnownRows(entries, len(entries))


def _as_rows(node: PlanNode, setting: str, value: Any) -> Sequence[Any]:
    if setting == "items" and isinstance(node.settings, ListStep):
        return node.settings.model_copy(update={"items": plain(value)}).rows()
    return as_list(plain(value), setting_name(node.kind, setting)) if node.kind else ()


def rows_of(entries: Sequence[Any], start: int, stop: int) -> list[Any]:
    return entries.rows(start, stop) if isinstance(entries, StoredList) else list(entries[start:stop])


def first_rows(entries: Sequence[Any], most: int | None = None) -> list[Any]:
    """All of them, if that is within the bounds."""
    rows: list[Any] = []
    size, at_once = 0, entries.rows_at_once if isinstance(entries, StoredList) else StoredList.rows_at_once
    while size < MOST_BYTES and (page := rows_of(entries, len(rows), min(len(rows) + at_once, most or MOST_ROWS))):
        rows += page
        size += len(compact_json(page))
    return rows
