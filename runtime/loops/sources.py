"""Decides what a pass of a loop goes through."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

from graph.datasets import Dataset
from graph.lengths import LoopLength
from graph.row_keys import RowKey
from graph.structural import MAX_ITERATIONS, LoopSettings
from runtime.errors import StepError
from runtime.filling import as_list
from runtime.records import ItemPath, LoopSource

_MOST_AT_ONCE = 200

T = TypeVar("T")


class Elements(Sequence[Any]):
    """The first `stop` rows of a list, each by itself or in batches. It reads only the rows that are asked for."""

    def __init__(self, rows: Sequence[Any], stop: int, batch_size: int | None) -> None:
        self.rows, self.stop, self.batch_size = rows, stop, batch_size
        self._length = LoopLength(stop, None, batch_size)

    def __len__(self) -> int:
        return self._length.iterations

    def __getitem__(self, index: int | slice) -> Any:
        wanted, size = range(len(self))[index], self.batch_size
        if isinstance(wanted, int):
            return self[wanted : wanted + 1][0]
        if not wanted:
            return []
        rows = self.rows[self._length.span(wanted[0]).start : self._length.span(wanted[-1]).stop]
        return [rows[start : start + size] for start in range(0, len(rows), size)] if size else rows

    def __iter__(self) -> Iterator[Any]:
        step = items_at_once(self)
        return chain.from_iterable(self[start : start + step] for start in range(0, len(self), step))


def items_at_once(items: Sequence[Any] | None) -> int:
    """How many of a pass's items to read together, so that they take about one page of their dataset at most."""
    if isinstance(items, Elements):
        return max(1, items_at_once(items.rows) // (items.batch_size or 1))
    return min(items.page_size, _MOST_AT_ONCE) if isinstance(items, Dataset) else _MOST_AT_ONCE


def at_indexes(values: Iterable[T], indexes: Iterable[int]) -> Iterator[T]:
    """Those at the ascending indexes. It reads no further than the last."""
    rest, read = iter(values), 0
    for index in indexes:
        yield from islice(rest, index - read, index - read + 1)
        read = index + 1


def elements_at(source: LoopSource, start: int, stop: int) -> Sequence[Any]:
    """The items at those positions of the pass, which are null in Count mode. It may block."""
    items, indexes = source.items, source.indexes[start:stop]
    if items is None or not indexes:
        return [None] * len(indexes)
    if indexes[-1] - indexes[0] < len(indexes):
        return items[indexes[0] : indexes[-1] + 1]
    return [items[index] for index in indexes]


def loop_source(
    loop: str, parent: ItemPath, settings: LoopSettings, first: int | None, only_item: int | None = None
) -> tuple[LoopSource, int]:
    """The source of all items, the `first` ones or only one, and `loop_total`, which a trial does not change."""
    items = as_list(settings.items) if settings.mode == "linked" else None
    if items is None:
        length = LoopLength(settings.count or 0, settings.limit)
    else:
        length = LoopLength(len(items), settings.limit, settings.batch_size)
    loop_total = length.iterations
    if loop_total > settings.max_iterations:
        raising = 'Raise "max_iterations" (Most iterations), or'
        advice = raising if loop_total <= MAX_ITERATIONS else "No loop can run that many:"
        raise StepError(
            f"It would run {loop_total} iterations, but its guard allows {settings.max_iterations}. "
            f'{advice} set "limit" (Only the first) to take only the first ones.',
            cause="more iterations than max_iterations",
            retry=False,
        )
    if only_item is not None and only_item >= loop_total:
        message = f"There is no item {only_item + 1:,} to try, since the list has {loop_total:,}."
        raise StepError(message, cause="no such item", retry=False)
    indexes = range(min(loop_total, first or loop_total)) if only_item is None else range(only_item, only_item + 1)
    if items is not None and (settings.batch_size or length.taken < length.items):
        items = Elements(items, length.taken, settings.batch_size)
    return LoopSource(loop, parent, indexes, length.iterations_without_limit, items), loop_total


def check_key(key: RowKey, source: LoopSource) -> None:
    """A misspelt key must not quietly leave every row to be identified by its whole value. It may block."""
    items = source.items or ()
    if fault := key.fault_in(islice(items.rows, items.stop) if isinstance(items, Elements) else items):
        message = f'Its "key" (Identify rows by) cannot be filled in for any row. {fault}'
        raise StepError(message, cause="its key fits no row", retry=False)
