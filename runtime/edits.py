"""Items that people have edited by hand, put in place of the ones in a run's inputs.

An edit names its item by identity and not by place, so it follows a row that has moved, and leaves alone a list in
which the row has been fixed since. Finding the items reads the whole list, and so may block.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NotRequired, TypedDict

from graph.datasets import Dataset, compact_json
from graph.row_keys import RowKey, cell_as_text
from graph.values import MISSING
from runtime.loops.identities import Identifier

Keys = Sequence[str | int]
Cells = dict[str | None, Any]
"""An item's values by column. An item that has no columns is one cell, named None."""
Changes = dict[tuple[str | int, ...], dict[int, Any]]
"""The new items by index, for each list by its keys."""


class Keyed(TypedDict):
    """The `key` of the loop in which the edits were made."""

    text: str
    element: str
    originals: dict[str, Any]
    """The items as they were, by identity."""


class ListEdits(TypedDict):
    """Those made to one list in one run."""

    keys: list[str | int]
    """The input's name, and the way from it to the list."""
    items: dict[str, Any]
    """Each new item, by the identity of the one that it replaces."""
    keyed: NotRequired[Keyed]


class EditedList(Dataset):
    def __init__(self, given: Dataset, items: Mapping[int, Any]) -> None:
        super().__init__(len(given))
        self.given, self.items, self.page_size = given, items, given.page_size

    def load(self, start: int, stop: int) -> list[Any]:
        return [self.items.get(index, item) for index, item in enumerate(self.given.read(start, stop), start)]


def list_at(value: Any, keys: Keys) -> Sequence[Any] | None:
    try:
        for key in keys:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value if isinstance(value, list | Dataset) else None


def with_edits(inputs: Mapping[str, Any], rounds: Sequence[ListEdits]) -> dict[str, Any]:
    """`inputs` is left as it is."""
    return with_changes(inputs, find_edits(inputs, rounds))


def count_edited(inputs: Mapping[str, Any], rounds: Sequence[ListEdits]) -> int:
    """The items that the edits still find."""
    return sum(map(len, find_edits(inputs, rounds).values()))


def find_edits(inputs: Mapping[str, Any], rounds: Sequence[ListEdits]) -> Changes:
    """`rounds` go oldest first, since a later one may edit what an earlier one made."""
    changes: Changes = {}
    for edits in rounds:
        edited, (name, *way) = with_changes(inputs, changes), edits["keys"]
        # If the input has been renamed, its rows tell which one it is now.
        for keys in [(each, *way) for each in ([name] if name in edited else edited)]:
            if found := _found_in(list_at(edited, keys) or [], edits):
                changes[keys] = changes.get(keys, {}) | found
                break
    return changes


def earlier_identities(rounds: Sequence[ListEdits]) -> dict[str, list[str]]:
    """By each identity that an edited item has without a key, those of the items that it was made from."""
    earlier: dict[str, list[str]] = {}
    for edits in rounds:
        for was, item in edits["items"].items():
            for identity in set(Identifier().at([item], 0)):
                earlier[identity] = [was, *earlier.get(was, ()), *earlier.get(identity, ())]
    return earlier


def with_changes(inputs: Mapping[str, Any], changes: Changes) -> dict[str, Any]:
    edited = dict(inputs)
    for keys, items in changes.items():
        edited = _replaced(edited, keys, items)
    return edited


def _found_in(items: Sequence[Any], edits: ListEdits) -> dict[int, Any]:
    keyed, found, left = edits.get("keyed"), {}, dict(edits["items"])
    identities = Identifier(RowKey(keyed["text"], keyed["element"]) if keyed else None).each(items)
    for index, (identity, _) in enumerate(identities):
        if (new := left.pop(identity, MISSING)) is MISSING:
            continue
        if keyed:
            new = _with_edited_cells(items[index], keyed["originals"][identity], new)
        if new is not items[index]:
            found[index] = new
        if not left:
            break
    return found


def _with_edited_cells(item: Any, was: Any, now: Any) -> Any:
    """A cell that is no longer as it was has been fixed in the file. Gives `item` itself if that is true of all."""

    def is_unfixed(name: str | None) -> bool:
        if name not in cells or name not in before:
            return name not in cells and name not in before
        return cell_as_text(cells[name]) == cell_as_text(before[name])

    cells, before = cells_of(item), cells_of(was)
    if (None in cells) != (None in before):
        return item
    return with_cells(item, now, [name for name in changed_cells(was, now) if is_unfixed(name)])


def with_cells(item: Any, source: Any, names: Sequence[str | None]) -> Any:
    """The item with those cells as `source` has them, or lacks them."""
    if not names:
        return item
    cells, new = cells_of(item), cells_of(source)
    if None in cells or None in new:
        return source
    kept = {name: value for name, value in cells.items() if name in new or name not in names}
    return kept | {name: new[name] for name in names if name in new}


def cells_of(item: Any) -> Cells:
    return dict(item) if isinstance(item, dict) and item else {None: item}


def changed_cells(was: Any, now: Any) -> list[str | None]:
    before, after = cells_of(was), cells_of(now)
    same = {name for name in before.keys() & after.keys() if compact_json(before[name]) == compact_json(after[name])}
    return [name for name in after | before if name not in same]


def _replaced(value: Any, keys: Keys, items: Mapping[int, Any]) -> Any:
    if not keys and isinstance(value, Dataset):
        return EditedList(value, items)
    copy = value.copy()
    for key, new in ({keys[0]: _replaced(value[keys[0]], keys[1:], items)} if keys else items).items():
        copy[key] = new
    return copy
