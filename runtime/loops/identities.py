"""What makes an item of one run the same item in another. Stored runs depend on these digests staying as they are.

An item is its key, or else its whole value, plus the number of equal ones before it, within its enclosing item.
A pass of a Count loop is its index.
"""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from graph.row_keys import RowKey, text_digest, value_digest
from runtime.records import LoopSource
from runtime.spill import SpillMap

# Keeps a key apart from a row that has no key, and whose whole value happens to equal it.
_KEYED = "key:"


class Identity(NamedTuple):
    own: str
    plain: str
    """What it would be if neither its loop nor any loop around it had a key."""


NO_IDENTITY = Identity("", "")


@dataclass(frozen=True)
class Identifier:
    """Works out the identities of one list's items. Its methods read the list, and so may block."""

    key: RowKey | None = None
    enclosing: Identity = NO_IDENTITY
    batched: bool = False
    """Each item is a list of rows."""

    def each(self, items: Iterable[Any]) -> Iterator[Identity]:
        seen = SpillMap[int]()

        def equal_before(digest: str) -> int:
            number = seen.get(digest) or 0
            seen.put(digest, number + 1)
            return number

        for item in items:
            value, keyed = value_digest(item), self._key_digest(item)
            yield self._identity(value, equal_before(value), keyed, equal_before(keyed) if keyed else 0)

    def at(self, items: Sequence[Any], index: int) -> Identity:
        """Quicker than `each` for one item far down a list."""
        chosen = items[index]
        value, keyed = value_digest(chosen), self._key_digest(chosen)
        equal_values = equal_keys = 0
        for item in islice(items, index):
            # Python finds 1 equal to true, so `==` only spares the digests of the items that are plainly different.
            equal_values += item == chosen and value_digest(item) == value
            equal_keys += bool(keyed) and self._key_digest(item) == keyed
        return self._identity(value, equal_values, keyed, equal_keys)

    def counted(self, index: int) -> Identity:
        return self._identity("", index, "", 0)

    def _identity(self, value: str, equal_values: int, keyed: str, equal_keys: int) -> Identity:
        outer = self.enclosing
        plain = text_digest(f"{outer.plain}/{value}/{equal_values}")
        if keyed:
            return Identity(text_digest(f"{outer.own}/{keyed}/{equal_keys}"), plain)
        own = plain if outer.own == outer.plain else text_digest(f"{outer.own}/{value}/{equal_values}")
        return Identity(own, plain)

    def _key_digest(self, item: Any) -> str:
        """Empty for an item that goes by its whole value."""
        if self.key is None:
            return ""
        rows = item if self.batched else [item]
        keys = [self.key.of(row) for row in rows]
        if not any(keys):
            return ""
        return _KEYED + value_digest([key or value_digest(row) for key, row in zip(keys, rows, strict=True)])


class PassIdentities:
    """Those of one pass. `loop_total` is the length of its list, of which a trial goes through only a part."""

    def __init__(self, identifier: Identifier, source: LoopSource, loop_total: int) -> None:
        self._identifier, self._source, self._loop_total = identifier, source, loop_total
        self._index: SpillMap[int] | None = None
        self._indexing = asyncio.Lock()

    def __iter__(self) -> Iterator[Identity]:
        source = self._source
        if source.first and source.items:
            return iter([self._identifier.at(source.items, source.first)])
        return islice(self._all(), source.first, source.first + source.total)

    async def holds(self, identity: str) -> bool:
        async with self._indexing:
            self._index = self._index or await asyncio.to_thread(self._indexed)
        return self._index.get(identity) is not None

    def _indexed(self) -> SpillMap[int]:
        index = SpillMap[int]()
        for own, _ in self._all():
            index.put(own, 1)
        return index

    def _all(self) -> Iterator[Identity]:
        items = self._source.items
        return map(self._identifier.counted, range(self._loop_total)) if items is None else self._identifier.each(items)
