"""Reads back the values that `splicing.py` has taken out of a run's records.

Such a record holds null in each of those spots, and under "spliced" a pointer for each: the keys that lead to the
spot, a place and a number. The value is what the place's splices up to that number make, from its last whole one on.
"""

import uuid
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any

from studio.runs.models import Splice

Packed = dict[str, Any]

SPLICED = "spliced"
MOST_KEPT = 100


@dataclass(slots=True)
class _Built:
    number: int
    kind: type
    entries: list[Any]
    """Also for a text or an object, since only a list can be changed without copying it."""


class Splices:
    """It keeps the last value of each place, so records are read most quickly in item order."""

    def __init__(self, run_id: uuid.UUID) -> None:
        self._run_id = run_id
        self._built: dict[str, _Built] = {}

    def fill(self, packed: Packed) -> Packed:
        """Puts the values back into a step's record, or an iteration's effects."""
        for (*way, key), place, number in packed.pop(SPLICED, ()):
            reduce(getitem, way, packed)[key] = self.value(place, number)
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
        splices = Splice.objects.filter(run=self._run_id, place=place, number__gt=known, number__lte=wanted)
        found = []
        for head, tail, part in splices.order_by("-number").values_list("head", "tail", "part").iterator(100):
            found.append((head, tail, part))
            if head == tail == 0:
                break
        return found[::-1]
