"""A sheet's rows, set aside while its header and footer are worked out. A large sheet's go to a temporary file."""

import pickle
import weakref
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import overload

from runtime.datasets.indexed import temporary_file

Cells = list[str]

# Sizes are estimates of memory, in bytes.
_CELL_SIZE = 80
_PAGE_SIZE = 2**19
PAGES_IN_MEMORY = 40


class Spool:
    def __init__(self) -> None:
        self._file = temporary_file()
        weakref.finalize(self, self._file.close)
        self._pages: list[list[Cells] | int] = []
        """Each page, or its place in the file."""
        self._starts = [0]
        """The first row of each page, and of the open one."""
        self._open: list[Cells] = []
        self._open_size = 0
        self._last_read: tuple[int, list[Cells]] = -1, []

    def append(self, cells: Cells, characters: int) -> None:
        self._open.append(cells)
        self._open_size += characters + _CELL_SIZE * (len(cells) + 1)
        if self._open_size > _PAGE_SIZE:
            self._close_page()

    def finish(self) -> "Rows":
        self._close_page()
        return Rows(self, range(self._starts[-1]))

    def pages(self, start: int, stop: int) -> Iterator[list[Cells]]:
        while start < stop:
            number = bisect_right(self._starts, start) - 1
            first = self._starts[number]
            yield self._page(number)[start - first : stop - first]
            start = self._starts[number + 1]

    def _close_page(self) -> None:
        if len(self._pages) < PAGES_IN_MEMORY:
            self._pages.append(self._open)
        else:
            self._pages.append(self._file.tell())
            pickle.dump(self._open, self._file, pickle.HIGHEST_PROTOCOL)
        self._starts.append(self._starts[-1] + len(self._open))
        self._open, self._open_size = [], 0

    def _page(self, number: int) -> list[Cells]:
        if not isinstance(place := self._pages[number], int):
            return place
        if self._last_read[0] != number:
            self._file.seek(place)
            self._last_read = number, pickle.load(self._file)
        return self._last_read[1]


class Rows(Sequence[Cells]):
    """Some consecutive rows of a spool, which must not be changed. A slice of them reads nothing."""

    def __init__(self, spool: Spool, places: range) -> None:
        self._spool, self._places = spool, places

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Cells]:
        return chain.from_iterable(self._spool.pages(self._places.start, self._places.stop))

    @overload
    def __getitem__(self, index: int) -> Cells: ...
    @overload
    def __getitem__(self, index: slice) -> "Rows": ...
    def __getitem__(self, index: int | slice) -> "Cells | Rows":
        if isinstance(places := self._places[index], range):
            return Rows(self._spool, places)
        return next(self._spool.pages(places, places + 1))[0]
