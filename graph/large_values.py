"""Digests of values, and what is worked out only once for a large value that every item of a run uses."""

import hashlib
import json
import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, cast

from graph.datasets import Dataset, compact_json, pages_digest

T = TypeVar("T")

# Being large goes by length alone, which a dataset knows without reading. Stored request keys depend on both numbers.
LARGE_ENTRIES, LARGE_CHARACTERS = 64, 4096
# Values that differ for each item pass through the cache too, and must not pile up in it.
_VALUES_CACHED = 64

_with_markers = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def is_large(value: Any) -> bool:
    if isinstance(value, str):
        return len(value) >= LARGE_CHARACTERS
    return isinstance(value, list | dict | Dataset) and len(value) >= LARGE_ENTRIES


class _Cache:
    """Goes by identity. It holds on to each value, so that no other can take that value's `id`."""

    def __init__(self) -> None:
        self._values: OrderedDict[int, tuple[Any, dict[Hashable, Any]]] = OrderedDict()
        self._lock = threading.Lock()

    def facts(self, value: Any) -> dict[Hashable, Any]:
        with self._lock:
            _, facts = self._values.setdefault(id(value), (value, {}))
            self._values.move_to_end(id(value))
            if len(self._values) > _VALUES_CACHED:
                self._values.popitem(last=False)
            return facts


_cache: ContextVar[_Cache | None] = ContextVar("large_values", default=None)


@contextmanager
def caching() -> Iterator[None]:
    """Wraps a run. The tasks and threads that it starts share the cache, and its values must not change in place."""
    token = _cache.set(_Cache())
    try:
        yield
    finally:
        _cache.reset(token)


def facts_about(value: Any) -> dict[Hashable, Any]:
    """Where to keep what has been worked out about this very object. Outside a run, nothing is kept."""
    cache = _cache.get()
    return {} if cache is None else cache.facts(value)


def once(work: Callable[[Any], T], value: Any) -> T:
    """`work(value)`, remembered for the run."""
    facts = facts_about(value)
    if work not in facts:
        facts[work] = work(value)
    return cast(T, facts[work])


def content_digest(value: Any) -> str:
    """The SHA-256 of the value's compact JSON, which is also the name of a blob that holds it."""
    if isinstance(value, Dataset):
        return value.digest
    return once(_json_digest, value) if is_large(value) else _json_digest(value)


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
