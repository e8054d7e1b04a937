"""Iteration paths as text that sorts in item order under any collation: six digits for each index."""

from django.db.models import Q

from graph.structural import MAX_ITERATIONS, MAX_LOOP_DEPTH
from runtime.records import Path

WIDTH = len(str(MAX_ITERATIONS - 1))


def path_key(path: Path) -> str:
    return "".join([str(index).zfill(WIDTH) for index in path])


def path_of(key: str) -> Path:
    return tuple([int(key[start : start + WIDTH]) for start in range(0, len(key), WIDTH)])


def under(path: Path) -> Q:
    """That path and all that are inside it."""
    key = path_key(path)
    return Q(path__range=(key, key + "9" * WIDTH * MAX_LOOP_DEPTH)) if path else Q()
