"""Stores a value that many items' records repeat once, as a blob: a lookup table, or the fixed text of a prompt.

The record holds null in that spot, and a pointer beside those of `runs/deltas.py`: the keys that lead to the spot, the
blob's reference, and null. For a text that is only partly the blob's, the last is a list of its pieces instead. Each
is a text, or where a stretch of the blob starts and stops.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any

from graph.datasets import compact_json
from graph.large_values import facts_about, is_large
from runtime.overlap import shared_start
from runtime.records import ItemPath
from studio.storage.blobs import blob_name, read_blob
from studio.storage.values import open_value

Keys = tuple[str | int, ...]
Reference = dict[str, Any]
Piece = str | tuple[int, int]
Shared = tuple[Reference, list[Piece] | None]

POINTERS = "spliced"

# In bytes of JSON. A pointer takes about 130, and a blob costs a file.
SMALLEST_SHARED = 2000
# A list or an object in a step's settings that is as large as this is not worth storing in even one record.
ALWAYS_SHARED = 100_000
# Two items may be alike by chance, and a value that a few items share is not worth a file unless it is large.
SIGHTINGS, BYTES_REPEATED = 3, 20_000
# Items that run at once may belong to several outer items, each with a fixed text of its own.
TEXTS_KEPT = 4
PROBES, PROBE_LENGTH = 8, 200
# The keys of an object may be data, and each would be a spot.
MOST_SPOTS, MOST_COUNTED = 1000, 10_000
MOST_BYTES_KEPT = 4 * 2**20
ENTRIES_SHOWN = 10


@dataclass(slots=True)
class _Spot:
    """One place in a step's records, or one large value wherever it turns up."""

    last: Any = None
    item: ItemPath | None = None
    times: int = 0
    """How many items in a row have had that value here, or for a text, much of it."""
    texts: list[tuple[str, Reference]] = field(default_factory=list)

    def note(self, item: ItemPath, is_same: bool) -> None:
        """An item counts once, though it may be recorded several times."""
        self.item, self.times = item, self.times + (item != self.item) if is_same else 1

    def is_worth_sharing(self, size: int) -> bool:
        return self.times >= SIGHTINGS and size >= SMALLEST_SHARED and self.times * size >= BYTES_REPEATED


class RepeatReader:
    def __init__(self) -> None:
        self._blobs: dict[str, Any] = {}
        self._bytes = 0

    def value(self, reference: Reference, pieces: list[Any] | None) -> Any:
        """Every record that names a blob gets the same object, which must not be changed."""
        if (name := reference["blob"]) not in self._blobs:
            # A few are kept whatever their size, since each record may name them all.
            if self._bytes > MOST_BYTES_KEPT and len(self._blobs) > TEXTS_KEPT:
                self._blobs, self._bytes = {}, 0
            self._blobs[name] = json.loads(read_blob(name))
            self._bytes += reference["size"]
        value = self._blobs[name]
        if pieces is None:
            return value
        return "".join(piece if isinstance(piece, str) else value[slice(*piece)] for piece in pieces)


class RepeatWriter:
    def __init__(self, workspace_id: int, save: Callable[[Any], None]) -> None:
        """`save` stores a value as a blob, no later than the next row."""
        self._workspace_id, self._save = workspace_id, save
        self._spots: dict[tuple[str, Keys], _Spot] = {}
        self._sightings: dict[str, _Spot] = {}
        self._saved: set[str] = set()
        self.loops: set[str] = set()
        """Those with a large record so far. The records of the others are not looked through."""

    def extract(self, owner: str, item: ItemPath, packed: dict[str, Any]) -> None:
        """Changes a step's record or an item's effects, after its deltas have been taken out."""
        pointers = list(packed.get(POINTERS, ()))
        # The reader puts deltas back in place, and must not do that to a value that records share.
        around_deltas = {tuple(keys[:length]) for keys, *_ in pointers for length in range(len(keys))}
        around_deltas |= {("settings",), ("writes",)}

        def take(value: Any, keys: Keys) -> Any:
            if not isinstance(value, list | dict) and not (isinstance(value, str) and len(value) >= SMALLEST_SHARED):
                return value
            if keys not in around_deltas and (shared := self._shared(owner, item, keys, value)):
                pointers.append([keys, *shared])
                return None
            if isinstance(value, str) or is_large(value):
                return value
            if isinstance(value, dict):
                return {key: take(entry, (*keys, key)) for key, entry in value.items()}
            return [take(entry, (*keys, index)) for index, entry in enumerate(value)]

        for name in packed.keys() & {"output", "settings", "writes"}:
            packed[name] = take(packed[name], (name,))
        if pointers:
            packed[POINTERS] = pointers

    def _shared(self, owner: str, item: ItemPath, keys: Keys, value: Any) -> Shared | None:
        if not isinstance(value, str) and is_large(value):
            reference = self._reference(value)
            if len(self._sightings) > MOST_COUNTED:
                self._sightings.clear()
            seen = self._sightings.setdefault(reference["blob"], _Spot())
            seen.note(item, is_same=True)
            is_too_large = keys[0] == "settings" and reference["size"] >= ALWAYS_SHARED
            return (self._stored(value), None) if is_too_large or seen.is_worth_sharing(reference["size"]) else None
        if (spot := self._spots.get((owner, keys))) is None:
            if len(self._spots) >= MOST_SPOTS:
                return None
            spot = self._spots[owner, keys] = _Spot()
        if isinstance(value, str):
            return self._shared_text(spot, item, value)
        # A setting is built anew for each item, around the large values that it holds. Those are shared one by one.
        spot.note(item, value is spot.last or (not _holds_large(value) and value == spot.last))
        spot.last = value
        if spot.times >= SIGHTINGS and spot.is_worth_sharing(self._reference(value)["size"]):
            return self._stored(value), None
        return None

    def _shared_text(self, spot: _Spot, item: ItemPath, text: str) -> Shared | None:
        for known, reference in spot.texts:
            if text == known:
                return reference, None
            if pieces := _in_terms_of(known, text):
                return reference, pieces
        spot.note(item, isinstance(spot.last, str) and bool(_in_terms_of(spot.last, text)))
        spot.last = text
        # JSON reads two halves of a surrogate pair as one character, which would shift the stretches after them.
        if not spot.is_worth_sharing(len(text)) or json.loads(compact_json(text)) != text:
            return None
        spot.texts, spot.times = [(text, self._stored(text)), *spot.texts[: TEXTS_KEPT - 1]], 0
        return spot.texts[0][1], None

    def _reference(self, value: Any) -> Reference:
        """The one that `save_value` will give, and for an object the number of its fields."""
        facts = facts_about(value)
        if (reference := facts.get(RepeatWriter)) is None:
            data = compact_json(value).encode()
            reference = {"blob": blob_name(self._workspace_id, hashlib.sha256(data).hexdigest()), "size": len(data)}
            if not isinstance(value, str):
                reference["length" if isinstance(value, list) else "fields"] = len(value)
            facts[RepeatWriter] = reference
        return dict(reference)

    def _stored(self, value: Any) -> Reference:
        reference = self._reference(value)
        if reference["blob"] not in self._saved:
            self._saved.add(reference["blob"])
            self._save(value)
        return reference


def start_of_table(reference: Reference) -> list[Any] | dict[str, Any] | None:
    """What people are shown of a long list or object, which ends by saying how much is left out. None if all."""
    count = reference.get("length") or reference.get("fields", 0)
    if reference["size"] < ALWAYS_SHARED or count <= ENTRIES_SHOWN:
        return None
    rest = f"and {count - ENTRIES_SHOWN:,} more, not shown"
    if "length" in reference:
        return [*open_value(reference).load(0, ENTRIES_SHOWN), f"… {rest}"]
    return _first_fields(reference["blob"]) | {"…": rest}


@lru_cache(maxsize=16)
def _first_fields(blob: str) -> dict[str, Any]:
    """An object has to be read whole, and every item of a page names the same one."""
    return dict(islice(json.loads(read_blob(blob)).items(), ENTRIES_SHOWN))


def _holds_large(value: Any) -> bool:
    entries = value.values() if isinstance(value, dict) else value
    return any(is_large(entry) or (isinstance(entry, list | dict) and _holds_large(entry)) for entry in entries)


def _in_terms_of(known: str, text: str) -> list[Piece] | None:
    """The text as stretches of the known one and what lies between them, if those are long enough."""
    pieces: list[Piece] = []
    done = shared = 0
    for start, origin, length in _stretches(known, text):
        pieces += text[done:start], (origin, origin + length)
        done, shared = start + length, shared + length
    is_worth_it = shared >= SMALLEST_SHARED and shared >= len(known) // 4
    return [piece for piece in (*pieces, text[done:]) if piece] if is_worth_it else None


def _stretches(known: str, text: str) -> Iterator[tuple[int, int, int]]:
    """Where some long common stretches start in `text` and in `known`, and their lengths. In order."""
    done = known_done = 0
    for probe in range(0, len(known) - PROBE_LENGTH, len(known) // PROBES):
        if probe < known_done or (found := text.find(known[probe : probe + PROBE_LENGTH], done)) < 0:
            continue
        before = shared_start(known[:probe][::-1], text[done:found][::-1])
        after = shared_start(known[probe:], text[found:])
        yield found - before, probe - before, before + after
        done, known_done = found + after, probe + after
