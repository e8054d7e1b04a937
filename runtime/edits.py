"""Items that people have edited by hand, put in place of the ones in a run's inputs.

An edit names its item by identity and not by place, so it follows a row that has moved, and leaves alone a list in
which the row has been fixed since.
"""

from collections.abc import Iterator, Mapping, Sequence
from operator import is_not
from typing import Any, TypedDict

from runtime.calls.keys import item_identities
from runtime.records import LoopSource

Keys = Sequence[str | int]


class ListEdits(TypedDict):
    """Those made to one list in one run."""

    keys: list[str | int]
    """The input's name, and the way from it to the list."""
    items: dict[str, Any]
    """Each new item, by the identity of the one that it replaces."""


def identities(items: Sequence[Any], first: int = 0) -> Iterator[str]:
    return item_identities(LoopSource("", (), len(items) - first, len(items), items, first), ())


def list_at(value: Any, keys: Keys) -> list[Any] | None:
    try:
        for key in keys:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value if isinstance(value, list) else None


def with_edits(inputs: Mapping[str, Any], rounds: Sequence[ListEdits]) -> dict[str, Any]:
    """Oldest first, since a later one may edit what an earlier one made. `inputs` is left as it is."""
    edited = dict(inputs)
    for edits in rounds:
        name, *way = edits["keys"]
        # If the input has been renamed, its rows tell which one it is now.
        for keys in [edits["keys"]] if name in edited else [[other, *way] for other in edited]:
            items = list_at(edited, keys) or []
            fixed = [edits["items"].get(each, item) for each, item in zip(identities(items), items, strict=True)]
            if any(map(is_not, items, fixed)):
                edited = _replaced(edited, keys, fixed)
                break
    return edited


def count_edited(inputs: Mapping[str, Any], rounds: Sequence[ListEdits]) -> int:
    """The items that the edits still find."""
    edited = with_edits(inputs, rounds)
    places = {(name, *edits["keys"][1:]) for edits in rounds for name in inputs}
    return sum(sum(map(is_not, list_at(inputs, keys) or (), list_at(edited, keys) or ())) for keys in places)


def _replaced(value: Any, keys: Keys, new: Any) -> Any:
    if not keys:
        return new
    copy = value.copy()
    copy[keys[0]] = _replaced(value[keys[0]], keys[1:], new)
    return copy
