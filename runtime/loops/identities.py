"""What makes an item of one run the same item in another. Stored runs depend on these digests staying as they are.

An item is its key, or else its whole value, plus the number of equal ones before it, within its enclosing item.
A pass of a Count loop is its index. A document without a key also has an unnamed identity, by which its effects are
found after its file is renamed. So has a row that holds an HTTP reply, whose headers are others each time, and one that
holds the cells of a lookup's table, for which the spelling of its numbers is left out too.
What earlier steps have added to a row is no part of its value: see `graph/made_rows.py`.
"""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, repeat, tee
from typing import Any, NamedTuple

from graph.files import as_identified, as_unnamed
from graph.made_rows import MadeRows
from graph.row_keys import RowKey, text_digest, twin, value_digest
from graph.spellings import respelled
from runtime.calls.reuse import UNNAMED
from runtime.datasets.indexed import TemporaryDataset, indexed
from runtime.filling import in_thread, unblocked
from runtime.journal import Journal
from runtime.loops.sources import at_indexes
from runtime.records import Identity, LoopSource
from runtime.spill import SpillMap

# Keeps a key apart from a row that has no key, and whose whole value happens to equal it.
_KEYED = "key:"
_LENGTH = len(text_digest(""))
# The identities of so few items take less time to work out again than to store.
_QUICKLY_IDENTIFIED = 200


NO_IDENTITY = Identity("", "")


class _Digests(NamedTuple):
    value: str
    keyed: str = ""
    """Empty for an item that goes by its whole value."""
    unnamed: str = ""
    """Empty for an item that holds no document, no reply and no cells of a lookup's table."""


@dataclass(frozen=True)
class Identifier:
    """Works out the identities of one list's items. Its methods read the list, and so may block."""

    key: RowKey | None = None
    enclosing: Identity = NO_IDENTITY
    batched: bool = False
    """Each item is a list of rows."""
    made: MadeRows | None = None
    unjoined: MadeRows | None = None
    """As `made`, but it also leaves out what lookups have added."""

    def each(self, items: Iterable[Any]) -> Iterator[Identity]:
        seen = SpillMap[int]()

        def equal_before(digest: str) -> int:
            number = seen.get(digest) or 0
            seen.put(digest, number + 1)
            return number

        for item in items:
            digests = self._digests(item)
            yield self._identity(digests, *[equal_before(digest) if digest else 0 for digest in digests])

    def paired(self, items: Iterable[Any]) -> Iterator[tuple[Any, Identity]]:
        """Each item with its identity, in one reading of the list."""
        given, read = tee(items)
        return zip(given, self.each(read), strict=True)

    def at(self, items: Sequence[Any], index: int) -> Identity:
        """Quicker than `each` for one item far down a list."""
        chosen = items[index]
        identified, unnamed, digests = as_identified(chosen), as_unnamed(chosen), self._digests(chosen)
        equal_values = equal_keys = equal_unnamed = 0
        for item in islice(items, index):
            # Python finds 1 equal to true, so `==` only spares the digests of the items that are plainly different.
            if self.made or as_identified(item) == identified or (digests.unnamed and as_unnamed(item) == unnamed):
                theirs = self._digests(item)
                equal_values += theirs.value == digests.value
                equal_unnamed += theirs.unnamed == digests.unnamed
            equal_keys += bool(digests.keyed) and self._key_digest(item) == digests.keyed
        return self._identity(digests, equal_values, equal_keys, equal_unnamed)

    def counted(self, index: int) -> Identity:
        return self._identity(_Digests(""), index, 0, 0)

    def _identity(self, digests: _Digests, equal_values: int, equal_keys: int, equal_unnamed: int) -> Identity:
        outer, value = self.enclosing, f"{digests.value}/{equal_values}"
        in_document = outer.plain.startswith(UNNAMED)
        outer_plain = outer.own if in_document else outer.plain
        plain = text_digest(f"{outer_plain}/{value}")
        if digests.keyed:
            return Identity(twin(text_digest(f"{outer.own}/{digests.keyed}/0"), equal_keys), plain)
        if outer.own != outer_plain:
            return Identity(text_digest(f"{outer.own}/{value}"), plain)
        if digests.unnamed or in_document:
            unnamed = f"{digests.unnamed}/{equal_unnamed}" if digests.unnamed else value
            return Identity(plain, UNNAMED + text_digest(f"{outer.plain}/{unnamed}")[len(UNNAMED) :])
        return Identity(plain, plain)

    def _digests(self, item: Any) -> _Digests:
        keyed, item = self._key_digest(item), self.made.original(item) if self.made else item
        unnamed = as_unnamed(respelled(self.unjoined.original(item)) if self.unjoined else item)
        if unnamed is item and not self.unjoined:
            return _Digests(value_digest(item), keyed)
        return _Digests(value_digest(as_identified(item)), keyed, UNNAMED + value_digest(unnamed))

    def _key_digest(self, item: Any) -> str:
        if self.key is None:
            return ""
        rows = item if self.batched else [item]
        keys = [self.key.of(row) for row in rows]
        if not any(keys):
            return ""
        pairs = zip(keys, rows, strict=True)
        return _KEYED + value_digest([key or value_digest(as_identified(row)) for key, row in pairs])


class PassIdentities:
    """Those of one pass. They are worked out before its first item, so that any item can then be run by itself."""

    def __init__(self, identifier: Identifier, source: LoopSource | None, loop_total: int) -> None:
        """Without a `source`, no item has an identity. A trial goes through only some of the `loop_total` items."""
        self._identifier, self._source, self._loop_total = identifier, source, loop_total
        self._texts: Sequence[str] = ()
        """For each item its identity, and after it the plain one if that is another."""
        self._index: SpillMap[int] | None = None
        self._indexing = asyncio.Lock()

    async def prepare(self, stored: Sequence[str] | None) -> None:
        source, identifier = self._source, self._identifier
        if source is None or (items := source.items) is None:
            return
        if stored is not None:
            self._texts = stored
        elif source.choice and source.choice.identities:
            self._texts = await in_thread(indexed, map(_as_text, source.choice.identities))
        elif source.stop <= _QUICKLY_IDENTIFIED:
            self._texts = await unblocked(
                lambda: list(at_indexes(self._texts_of(items[: source.stop]), source.indexes))
            )
        elif source.total == 1:
            self._texts = [_as_text(await in_thread(identifier.at, items, source.indexes[0]))]
        else:
            self._texts = await in_thread(indexed, at_indexes(self._texts_of(items), source.indexes))

    async def keep(self, journal: Journal) -> None:
        """For a pass that stops unfinished, so that resuming does not read the whole list again."""
        if self._source and isinstance(self._texts, TemporaryDataset):
            self._texts = await journal.keep_list(self._source, "identities", self._texts)

    def between(self, start: int, stop: int) -> Iterable[Identity]:
        """Of the items at those positions of the pass. It may block."""
        if self._source is None:
            return repeat(NO_IDENTITY)
        if self._source.items is None:
            return map(self._identifier.counted, self._source.indexes[start:stop])
        return [Identity(text[:_LENGTH], text[-_LENGTH:]) for text in self._texts[start:stop]]

    async def holds(self, identity: str) -> bool:
        async with self._indexing:
            self._index = self._index or await in_thread(self._indexed)
        return self._index.get(identity) is not None

    def each(self) -> Iterator[tuple[int, str, Any]]:
        if self._source and (items := self._source.items) is not None:
            return (
                (index, identity.own, item) for index, (item, identity) in enumerate(self._identifier.paired(items))
            )
        return ((index, self._identifier.counted(index).own, None) for index in range(self._loop_total))

    def _indexed(self) -> SpillMap[int]:
        index, source = SpillMap[int](), self._source
        if source is None:
            return index
        if source.items is None:
            texts: Iterable[str] = (self._identifier.counted(each).own for each in range(self._loop_total))
        else:
            texts = self._texts if len(self._texts) == self._loop_total else self._texts_of(source.items)
        for text in texts:
            index.put(text[:_LENGTH], 1)
        return index

    def _texts_of(self, items: Iterable[Any]) -> Iterator[str]:
        return map(_as_text, self._identifier.each(items))


def _as_text(identity: Identity) -> str:
    return identity.own if identity.own == identity.plain else identity.own + identity.plain
