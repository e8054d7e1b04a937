"""What is worked out only once for a large value that every item of a run uses, such as its digest."""

import hashlib
import json
import math
import sys
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice
from typing import Any, TypeVar, cast

from graph.datasets import PAGES_KEPT, Dataset, Variables, compact_json, exclusively, pages_digest, refuse_on_event_loop

T = TypeVar("T")

# Being large goes by length alone, which a dataset knows without reading. Stored request keys depend on both numbers.
LARGE_ENTRIES, LARGE_CHARACTERS = 64, 4096

Spill = Callable[[Iterable[Any]], Dataset]
"""Writes entries to temporary storage."""

_with_markers = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def is_large(value: Any) -> bool:
    if isinstance(value, str):
        return len(value) >= LARGE_CHARACTERS
    return isinstance(value, (list, dict, Dataset)) and len(value) >= LARGE_ENTRIES


class _Cache:
    """Goes by identity. It holds on to each value, so that no other can take that value's `id`."""

    def __init__(self, spill: Spill) -> None:
        self.spill = spill
        self._values: dict[tuple[int, int], tuple[Any, dict[Hashable, Any]]] = {}
        self._sweep_at = 0
        self._lock = threading.Lock()

    def facts(self, value: Any) -> dict[Hashable, Any]:
        # The length guards against an installed kind that gives one list again and again, longer each time.
        key = id(value), len(value)
        if found := self._values.get(key):
            return found[1]
        with self._lock:
            if len(self._values) >= self._sweep_at:
                self._sweep()
            return self._values.setdefault(key, (value, {}))[1]

    def _sweep(self) -> None:
        """Lets go of the values that nothing else holds. Python has no weak references to lists, objects or text."""
        # One reference is the cache's own, and one is the argument of `getrefcount`.
        self._values = {key: held for key, held in self._values.items() if sys.getrefcount(held[0]) > 2}
        self._sweep_at = len(self._values) * 5 // 4 + 1


_cache: ContextVar[_Cache | None] = ContextVar("large_values", default=None)


@contextmanager
def caching(spill: Spill | None) -> Iterator[None]:
    """Wraps a run, with the tasks and threads that it starts. None is for a run whose values may change in place."""
    token = _cache.set(_Cache(spill) if spill else None)
    try:
        yield
    finally:
        _cache.reset(token)


def facts_about(value: Any) -> dict[Hashable, Any]:
    """Where to keep what has been worked out about this very object. For a plain value, only a run keeps anything."""
    if isinstance(value, Dataset):
        return value.facts
    cache = _cache.get()
    return {} if cache is None else cache.facts(value)


def once(work: Callable[[Any], T], value: Any) -> T:
    """`work(value)`, remembered if the value is large."""
    if not isinstance(value, Dataset) and not is_large(value):
        return work(value)
    facts = facts_about(value)
    if work not in facts:
        facts[work] = work(value)
    return cast(T, facts[work])


def lock_of(value: Any) -> threading.Lock:
    """Keeps the items that run at once from all doing the same long work on a value."""
    return cast(threading.Lock, facts_about(value).setdefault("lock", threading.Lock()))


def plain(value: Any) -> Any:
    """The value without datasets. A dataset is read once, so that every item gets the same list."""
    if isinstance(value, Dataset):
        if _whole not in value.facts:
            with exclusively(lock_of(value)):
                once(_whole, value)
        return value.facts[_whole]
    return {name: plain(entry) for name, entry in value.items()} if type(value) is Variables else value


def _whole(dataset: Dataset) -> list[Any]:
    return dataset.read(0, len(dataset))


def gather(entries: Iterable[Any], source: Sequence[Any]) -> Sequence[Any]:
    """The list of entries that are made from `source`. If that is in storage, many of them go there too."""
    cache = _cache.get()
    if cache is None or not isinstance(source, Dataset) or not source.blocks:
        return list(entries)
    most, rest = PAGES_KEPT * source.page_size, iter(entries)
    start = list(islice(rest, most + 1))
    if len(start) <= most:
        return start
    refuse_on_event_loop()
    return cache.spill(chain(start, rest))


def for_random_reads(dataset: Dataset) -> Dataset:
    """The dataset, or a local copy that is read entry by entry if it has too many pages to stay in memory."""
    cache = _cache.get()
    if cache is None or not dataset.blocks or len(dataset) <= PAGES_KEPT * dataset.page_size:
        return dataset
    refuse_on_event_loop()
    copy = cache.spill(iter(dataset))
    copy.page_size, copy.blocks = 1, False
    return copy


def content_digest(value: Any) -> str:
    """The SHA-256 of the value's compact JSON, which is also the name of a blob that holds it."""
    if isinstance(value, Dataset):
        return value.digest
    return once(_json_digest, value)


def _json_digest(value: Any) -> str:
    if isinstance(value, list):
        size = Dataset.page_size
        return pages_digest(value[start : start + size] for start in range(0, len(value), size))
    return hashlib.sha256(compact_json(value).encode()).hexdigest()


def ordered_digest(value: Any) -> str:
    """A digest in which the order of keys counts. A dataset has that of the equal list, and may have to be read."""
    return hashlib.blake2b(_with_markers(_outline(value)).encode(), digest_size=16).hexdigest()


def _outline(value: Any) -> Any:
    """The value with its large parts replaced by their digests. NaN marks those, because no value can hold it."""
    if isinstance(value, str):
        return value if len(value) < LARGE_CHARACTERS else [math.nan, content_digest(value)]
    if isinstance(value, dict):
        if len(value) < LARGE_ENTRIES:
            return {key: _outline(entry) for key, entry in value.items()}
    elif value is None or isinstance(value, int | float):
        return value
    elif len(value) < LARGE_ENTRIES:
        return [_outline(entry) for entry in value]
    return [math.nan, content_digest(value)]
