"""What makes two items, or two calls, the same. Recorded runs depend on these digests staying as they are."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from runtime.records import LoopSource

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def value_digest(value: Any) -> str:
    """The same whatever the order of an object's keys."""
    return _digest(_canonical(value))


def item_identities(source: LoopSource, enclosing: tuple[str, ...]) -> Iterator[str]:
    """An item is its value, whatever its keys' order, and the number of equal ones before it. A pass is its index."""
    seen: Counter[str] = Counter()
    outer = enclosing[-1] if enclosing else ""
    if source.items is None:
        seen[""] = source.first
    elif source.first:
        # Python finds 1 equal to true, so this only spares the digests of the items that are plainly different.
        chosen = source.items[source.first]
        seen.update(value_digest(item) for item in islice(source.items, source.first) if item == chosen)
    for index in range(source.first, source.first + source.total):
        value = "" if source.items is None else value_digest(source.items[index])
        yield _digest(f"{outer}/{value}/{seen[value]}")
        seen[value] += 1


def call_key(node: str, fingerprint: Any, identities: tuple[str, ...]) -> str:
    return value_digest([node, identities[-1:], fingerprint])


@dataclass(frozen=True)
class Fresh:
    """Nodes of which nothing is reused in the items that failed."""

    nodes: frozenset[str] = frozenset()
    failed_items: frozenset[str] = frozenset()
    holding_failures: frozenset[str] = frozenset()
    """Items in which an inner item failed. The inner items that succeeded are still reused."""

    def covers(self, node: str, identities: tuple[str, ...]) -> bool:
        if node not in self.nodes:
            return False
        return not identities or identities[-1] in self.holding_failures or not self.failed_items.isdisjoint(identities)
