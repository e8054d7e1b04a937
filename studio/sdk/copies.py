"""Copies that keep one reader's in-place changes from the others."""

import copy
from collections import deque
from typing import Any

# `object` too: a bare one has nothing to change, and is only ever compared by identity.
UNCHANGING = frozenset({str, int, float, bool, bytes, type(None), object})


class Copies:
    """Each value is copied once, so two names for one list still share it."""

    __slots__ = ("_made", "_originals")

    def __init__(self) -> None:
        self._made: dict[int, Any] = {}
        # Kept, or a later value could get the id of one that has been freed.
        self._originals: list[Any] = []

    def of(self, value: Any, *, objects: bool) -> Any:
        """Containers are copied, and other objects if asked. What refuses, such as a lock, is shared."""
        if type(value) in UNCHANGING:
            return value
        if id(value) in self._made:
            return self._made[id(value)]
        try:
            return self._copy(value, objects)
        except Exception:
            return self._note(value, value)

    def _copy(self, value: Any, objects: bool) -> Any:
        if isinstance(value, dict | list | deque):
            made = self._note(value, copy.copy(value))
            for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
                if type(entry) not in UNCHANGING:
                    made[key] = self.of(entry, objects=objects)
            return made
        if isinstance(value, set | bytearray):
            return self._note(value, copy.copy(value))
        if type(value) is tuple:
            return self._note(value, tuple(self.of(entry, objects=objects) for entry in value))
        return self._note(value, copy.deepcopy(value)) if objects else value

    def _note(self, original: Any, made: Any) -> Any:
        self._originals.append(original)
        self._made[id(original)] = self._made[id(made)] = made
        return made
