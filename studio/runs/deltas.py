"""Stores a value that a loop carries from item to item as what changed in it, and not whole in each row.

A place is a spot in a step's record, or a variable. A large value that is mostly the last one at its place becomes a
`ValueDelta`. The record then holds null in that spot, and under "spliced" a pointer: the keys that lead to the spot,
the place and a number. The value is what the place's deltas up to that number make, from its last whole one on.
"""

import json
import uuid
import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import getitem
from typing import Any

from django.db.models import Max, Q

from graph.datasets import LISTS, Appended
from graph.plan import Plan, PlanNode
from graph.structural import LOOP_RESULTS
from runtime.overlap import shared_ends
from runtime.records import ItemPath
from runtime.steps.function import Function
from studio.fields import dump_json, storable
from studio.runs.models import ValueDelta
from studio.runs.paths import path_key
from studio.storage.repeats import POINTERS, RepeatReader

Packed = dict[str, Any]

DELTAS = POINTERS
MOST_KEPT = 100


@dataclass(slots=True)
class _Built:
    number: int
    kind: type
    entries: list[Any]
    """Also for a text or an object, since only a list can be changed without copying it."""


def gave_null(step: Packed) -> bool:
    """A step's record also holds null for an output that is stored apart."""
    return step["output"] is None and all(keys != ["output"] for keys, *_ in step.get(DELTAS, ()))


class DeltaReader:
    """It keeps the last value of each place, so records are read most quickly in item order."""

    def __init__(self, run_id: uuid.UUID) -> None:
        self._run_id = run_id
        self._built: dict[str, _Built] = {}
        self._repeats = RepeatReader()

    def fill(self, packed: Packed, only: str | None = None) -> Packed:
        """Puts the values back into a step's record, or an iteration's effects: all, or those of one field."""
        for pointer in packed.pop(DELTAS, ()):
            keys, source, part = pointer
            if only in (None, keys[0]):
                value = self.value(source, part) if isinstance(source, str) else self._repeats.value(source, part)
                reduce(getitem, keys[:-1], packed)[keys[-1]] = value
            else:
                packed.setdefault(DELTAS, []).append(pointer)
        return packed

    def fill_steps(self, record: Packed) -> list[Packed]:
        """Those of an iteration's `record` column."""
        return [self.fill(packed) for packed in record["steps"]]

    def value(self, place: str, number: int) -> Any:
        built = self._built.pop(place, None)
        if built and built.number > number:
            built = None
        for head, tail, part in self._since(place, built.number if built else 0, number):
            if built is None or head == tail == 0:
                built = _Built(0, type(part), [])
            built.entries[head : len(built.entries) - tail] = part.items() if isinstance(part, dict) else part
        assert built
        if len(self._built) >= MOST_KEPT:
            del self._built[next(iter(self._built))]
        self._built[place], built.number = built, number
        return "".join(built.entries) if built.kind is str else built.kind(built.entries)

    def _since(self, place: str, known: int, wanted: int) -> list[tuple[int, int, Any]]:
        """Oldest first, and none from before the last whole one."""
        if known == wanted:
            return []
        deltas = ValueDelta.objects.filter(run=self._run_id, place=place, number__gt=known, number__lte=wanted)
        found = []
        for head, tail, part in deltas.order_by("-number").values_list("head", "tail", "part").iterator(100):
            found.append((head, tail, part))
            if head == tail == 0:
                break
        return found[::-1]


# A shorter text is no larger than its delta would be, and a shorter list or object is taken entry by entry.
FEWEST_CHARACTERS, FEWEST_ENTRIES = 256, 16
# What reading one more row costs, in bytes of JSON.
ROW_COST = 100
# The keys of an object may be data, and each would be a place.
MOST_PLACES = 1000
# One value may happen to contain the last. After this many, it is being appended to.
SURELY_GROWING = 10


@dataclass(slots=True)
class Latest:
    """The last value at a place. It has a `number` and a `size` only if it is stored as a delta."""

    place: str
    value: Any
    number: int = 0
    size: int = 0
    chain: int = 0
    """The cost of reading the deltas since the last whole one."""
    growths: int = 0
    added: Any = None
    is_restored: bool = False


class DeltaWriter:
    def __init__(self, plan: Plan, add_row: Callable[[tuple[Any, ...]], None]) -> None:
        self._add_row, self._depths = add_row, _depths(plan)
        self._number = 0
        self._places: dict[ItemPath, dict[str, Latest]] = defaultdict(dict)
        """By the parallel item that they are in, since each such item has variables of its own."""
        self._growing: set[tuple[ItemPath, str]] = set()
        self._item: ItemPath = ()
        self._in_row: dict[int, Latest] = {}
        self._pointers: list[Any] = []

    def resume(self, run_id: uuid.UUID) -> None:
        """A loop that asks a person is resumed for every item, and must not store its lists whole each time."""
        if not self._depths:
            return
        stored, deltas = ValueDelta.objects.filter(run=run_id), DeltaReader(run_id)
        self._number = stored.aggregate(last=Max("number"))["last"] or 0
        places = stored.filter(place__startswith=":").values_list("place")
        for place, last, whole in places.annotate(last=Max("number"), whole=Max("number", filter=Q(head=0, tail=0))):
            value, chain = deltas.value(place, last), (last - whole) * ROW_COST
            self._places[()][place] = Latest(place, value, last, len(dump_json(value)), chain, is_restored=True)

    def extract(self, path: ItemPath, steps: list[Packed], effects: Packed) -> list[Any]:
        """Changes those records of one item. Gives each output as a search should see it: if it grows, by its gain."""
        if not steps or (depth := self._depths.get(steps[0]["node"])) is None:
            return [packed["output"] for packed in steps]
        self._item, self._in_row = path[:depth], {}
        searched = [self._take_field(packed, "output", packed["node"]) for packed in steps]
        for packed in steps:
            self._take_field(packed, "settings", packed["node"])
        self._take_field(effects, "writes", steps[0]["node"])
        return searched

    def is_growing(self, path: ItemPath, node: str) -> bool:
        """Whether that step's output is being appended to, item after item."""
        depth = self._depths.get(node)
        return depth is not None and (path[:depth], node) in self._growing

    def leave(self, path: ItemPath) -> None:
        """That item has stopped."""
        if self._places.pop(path, None):
            self._growing = {each for each in self._growing if each[0] != path}

    def _take_field(self, packed: Packed, name: str, owner: str) -> Any:
        self._pointers = []
        stored, searched = self._take(packed.get(name), [name], f"{owner}/{name}")
        if self._pointers:
            packed[name], packed[DELTAS] = stored, packed.get(DELTAS, []) + self._pointers
        return searched

    def _take(self, value: Any, keys: list[str | int], spot: str) -> tuple[Any, Any]:
        """The value as it is stored, and as it is searched."""
        fewest = FEWEST_CHARACTERS if isinstance(value, str) else FEWEST_ENTRIES
        if not isinstance(value, (str, list, dict, Appended)) or len(value) < fewest:
            return self._take_entries(value, keys, spot)
        # Two spots that happen to share a place only cost room.
        place = f"{path_key(self._item)}:{zlib.crc32(storable(spot).encode()):x}"
        places, pointers = self._places[self._item], len(self._pointers)
        before = places.get(place)
        if before is None and len(places) >= MOST_PLACES:
            return value, value
        now = self._in_row.get(id(value)) or (before and self._changed(before, value))
        if not now:
            taken = self._take_entries(value, keys, spot)
            # The first is stored in any case, for the run to compare with if it is resumed before the second.
            is_first = (before is None or before.is_restored) and pointers == len(self._pointers)
            if not (is_first and (now := self._store(Latest(place, value), 0, 0, value))):
                places[place] = Latest(place, value)
                return taken
        if id(value) not in self._in_row:
            places[place] = self._in_row[id(value)] = now
        if now.growths >= SURELY_GROWING and keys[0] == "output":
            self._growing.add((self._item, spot.partition("/")[0]))
        self._pointers.append([keys, now.place, now.number])
        return None, now.added if now.growths >= SURELY_GROWING else value

    def _take_entries(self, value: Any, keys: list[str | int], spot: str) -> tuple[Any, Any]:
        if isinstance(value, dict):
            fields = [self._take(entry, [*keys, key], f"{spot}/{key}") for key, entry in value.items()]
            return dict(zip(value, (stored for stored, _ in fields), strict=True)), [shown for _, shown in fields]
        if isinstance(value, LISTS):
            # An inner loop's output holds the same variable once for each item, so its entries share one place.
            is_short = len(value) < FEWEST_ENTRIES
            entries = [self._take(each, [*keys, n], f"{spot}/{is_short and n}") for n, each in enumerate(value)]
            return [stored for stored, _ in entries], [shown for _, shown in entries]
        return value, value

    def _changed(self, before: Latest, value: Any) -> Latest | None:
        """Stores the value as a change to the one before, unless most of it is new."""
        if value is before.value and before.number:
            return before
        kind = _kind_of(value)
        if kind is not _kind_of(before.value):
            return None
        old, new = (list(each.items()) if isinstance(each, dict) else each for each in (before.value, value))
        head, tail = (len(new), 0) if old is new else shared_ends(old, new)
        if 2 * (head + tail) < len(new):
            return None
        gone, part = (kind(each[head : len(each) - tail]) for each in (old, new))
        if before.number and not gone and not part:
            return replace(before, value=value)
        gain = len(dump_json(part))
        size = before.size + gain - len(dump_json(gone)) if before.number else len(dump_json(value))
        if 2 * gain > size:
            return None
        now = Latest(
            before.place, value, 0, size, before.chain + gain + ROW_COST, 0 if gone else before.growths + 1, part
        )
        # Whole again once the changes outweigh it, so that reading a value costs no more than its size.
        return (
            self._store(now, head, tail, part) if before.number and now.chain < size else self._store(now, 0, 0, value)
        )

    def _store(self, now: Latest, head: int, tail: int, part: Any) -> Latest | None:
        text = dump_json(part)
        # JSON reads two halves of a surrogate pair as one character, which would shift every later delta.
        if not isinstance(part, LISTS) and len(json.loads(text)) != len(part):
            return None
        if not head and not tail:
            now.size, now.chain = len(text), 0
        now.number = self._number = self._number + 1
        self._add_row((now.place, now.number, head, tail, text))
        return now


def _kind_of(value: Any) -> type:
    return str if isinstance(value, str) else dict if isinstance(value, dict) else list


def changes_values(plan: Plan) -> bool:
    """A script's function may change a value in place, and so one that is kept to compare the next with."""
    return any(node.is_a(Function) for node in plan.nodes.values())


def _depths(plan: Plan) -> dict[str, int]:
    """For each step whose records may hold a carried value, how much of its path names a parallel item."""
    if changes_values(plan):
        return {}
    depths = {}
    for node in plan.nodes.values():
        loops = list(plan.loops_around(node))[::-1]
        if loops and any(map(_carries, [*loops, *loops[-1].walk()])):
            depths[node.id] = max((n for n, loop in enumerate(loops, 1) if _is_parallel(loop)), default=0)
    return depths


def _carries(node: PlanNode) -> bool:
    return bool(node.body and not _is_parallel(node) and node.variables.difference(LOOP_RESULTS))


def _is_parallel(loop: PlanNode) -> bool:
    return loop.is_batch or loop.config.get("concurrency", 1) > 1
