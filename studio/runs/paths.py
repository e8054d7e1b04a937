"""Iteration paths as text that sorts in item order under any collation: six digits for each index."""

from django.db.models import Q

from graph.structural import LONGEST_PATH, MAX_ITERATIONS
from runtime.records import ItemPath

WIDTH = len(str(MAX_ITERATIONS - 1))
INDEX = f"%0{WIDTH}d"


def path_key(path: ItemPath) -> str:
    return INDEX * len(path) % tuple(path)


def path_of(key: str) -> ItemPath:
    return tuple([int(key[start : start + WIDTH]) for start in range(0, len(key), WIDTH)])


def last_key_under(path: ItemPath) -> str:
    return path_key(path).ljust(WIDTH * LONGEST_PATH, "9")


def under(path: ItemPath) -> Q:
    """That path and all that are inside it."""
    return Q(path__range=(path_key(path), last_key_under(path))) if path else Q()
