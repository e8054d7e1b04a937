"""As much of a value as a page can show at once. What is left out is named, so that it can be asked for in turn."""

from itertools import islice
from typing import Any

from graph.datasets import LISTS, Dataset
from studio.reports.values.places import Key

LONGEST_TEXT, SHORTEST_TEXT = 2000, 200
LONGEST_LIST = 50
MOST_FIELDS = 1000
# About a megabyte of JSON. Beyond it, texts are cut shorter and no further list is entered.
ROOM = 2**20
ENTRY_SIZE = 16


def show_value(value: Any, offset: int, limit: int) -> dict[str, Any]:
    """A text whole, a page of a list, or an object."""
    cutter = _Cutter()
    if isinstance(value, LISTS):
        stop = min(offset + limit, len(value))
        entries = value.at(range(offset, stop)) if isinstance(value, Dataset) else value[offset:stop]
        shown = [cutter.cut(entry, (at,)) for at, entry in enumerate(entries)]
        return {"value": shown, "count": len(value), "cuts": cutter.cuts}
    return {"value": value if isinstance(value, str) else cutter.cut(value, ()), "count": None, "cuts": cutter.cuts}


class _Cutter:
    def __init__(self) -> None:
        self.cuts: list[dict[str, Any]] = []
        self._room = ROOM

    def cut(self, value: Any, path: tuple[Key, ...]) -> Any:
        self._room -= ENTRY_SIZE
        shown: Any
        if isinstance(value, str):
            shown = value[: LONGEST_TEXT if self._room > 0 else SHORTEST_TEXT]
            self._room -= len(shown)
        elif isinstance(value, dict):
            shown = {key: self.cut(field, (*path, key)) for key, field in islice(value.items(), MOST_FIELDS)}
        elif isinstance(value, LISTS):
            fits = isinstance(value, list) and len(value) <= LONGEST_LIST and self._room > 0
            shown = [self.cut(entry, (*path, at)) for at, entry in enumerate(value)] if fits else []
        else:
            return value
        if len(shown) < len(value):
            self.cuts.append({"path": path, "length": len(value)})
        return shown
