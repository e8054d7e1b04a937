"""How much of a value is still what it was, found without a Python step for each entry."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import compress, count
from operator import is_not, ne
from typing import Any

from graph.datasets import Appended, compact_json


def shared_ends(old: Sequence[Any], new: Sequence[Any]) -> tuple[int, int]:
    """How many entries two lists, or characters two texts, have in common at the start, and then at the end."""
    head = shared_start(old, new)
    return head, shared_start(old[head:][::-1], new[head:][::-1]) if head < len(old) else 0


def shared_start(old: Sequence[Any], new: Sequence[Any]) -> int:
    most = min(len(old), len(new))
    if isinstance(old, str) and isinstance(new, str):
        if new.startswith(old):
            return most
        return bisect_left(range(most), True, key=lambda index: not new.startswith(old[: index + 1]))
    if isinstance(old, Appended) and isinstance(new, Appended) and old.shared is new.shared:
        return most
    same = _first(map(is_not, old, new), most)
    if same == most or old[same] != new[same]:
        return same
    # A Python step gives back a copy. But Python also finds 1 equal to true, and ignores the order of keys.
    equal = _first(map(ne, old, new), most)
    return equal if compact_json(old[same:equal]) == compact_json(new[same:equal]) else same


def _first(differences: Iterable[bool], otherwise: int) -> int:
    return next(compress(count(), differences), otherwise)
