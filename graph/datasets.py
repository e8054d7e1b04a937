"""Lists that stay in storage, and are read a page at a time."""

import asyncio
import hashlib
import json
import threading
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain
from operator import is_
from typing import TYPE_CHECKING, Any, overload

if TYPE_CHECKING:
    AnySequence = Sequence[Any]
else:
    # Expressions ask of every value whether it is a dataset, and an abstract base makes that five times slower.
    AnySequence = object


def _as_list(value: object) -> list[Any]:
    if not isinstance(value, Appended):
        raise TypeError(f"A {type(value).__name__} cannot be written as JSON.")
    return value[:]


# Values are checked where they are made, so none holds itself.
compact_json = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False, default=_as_list).encode

# A dataset of no more pages than this stays in memory once read, so that each item can scan it cheaply.
PAGES_KEPT = 32


abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)
"""Set once nobody waits for the work in this thread, so that a cancelled run does not go on reading."""


class WouldBlock(Exception):
    """Storage would have to be read on an event loop. The caller does the same work again in a thread."""


class Dataset(AnySequence):
    """An immutable list in storage. To a flow it is the same as the equal plain list.

    A dataset is the direct value of a name or of a setting. It is inside no other value but `Variables`.
    Its entries are shared between readers, who must not change them.
    """

    page_size = 500
    """A subclass with large entries lowers this, so that a page is at most a few hundred kilobytes of JSON."""

    blocks = True
    """False if `load` is quick enough for an event loop."""

    def __init__(self, length: int, digest: str | None = None) -> None:
        self._length, self._digest = length, digest
        self.facts: dict[Hashable, Any] = {}
        """See `large_values.facts_about`."""
        self._pages: dict[int, list[Any]] = {}
        self._pages_lock, self._digest_lock = threading.Lock(), threading.Lock()

    def load(self, start: int, stop: int) -> list[Any]:
        """Read one page from storage. It may block, and may be called in any thread that runs no event loop."""
        raise NotImplementedError

    @property
    def reference(self) -> dict[str, Any] | None:
        """The JSON by which a record finds this dataset again. Without one, a record has to store the entries."""
        return None

    @property
    def digest(self) -> str:
        """The SHA-256 of the list's compact JSON."""
        if self._digest is None:
            with exclusively(self._digest_lock):
                self._digest = self._digest or pages_digest(self.pages())
        return self._digest

    def read(self, start: int, stop: int) -> list[Any]:
        """The entries from `start` up to `stop`, which may lie past the end."""
        return list(chain.from_iterable(self.pages(start, stop)))

    def pages(self, start: int = 0, stop: int | None = None) -> Iterator[list[Any]]:
        size, stop = self.page_size, len(self) if stop is None else min(stop, len(self))
        if start >= stop:
            return
        numbers = range(start // size, (stop - 1) // size + 1)
        for number in numbers:
            page = self._page(number, keep=len(numbers) <= PAGES_KEPT)
            yield page[max(start - number * size, 0) : stop - number * size]

    def _page(self, number: int, *, keep: bool = True) -> list[Any]:
        if (page := self._pages.get(number)) is not None:
            return page
        if self.blocks:
            refuse_on_event_loop()
            stop_if_abandoned()
        start = number * self.page_size
        page = self.load(start, min(start + self.page_size, len(self)))
        if keep:
            with self._pages_lock:
                page = self._pages.setdefault(number, page)
                if len(self._pages) > PAGES_KEPT:
                    del self._pages[next(iter(self._pages))]
        return page

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self.pages())

    def __contains__(self, value: object) -> bool:
        return any(value in page for page in self.pages())

    @overload
    def __getitem__(self, index: int) -> Any: ...
    @overload
    def __getitem__(self, index: slice) -> list[Any]: ...
    def __getitem__(self, index: int | slice) -> Any:
        wanted = range(len(self))[index]
        if isinstance(wanted, int):
            return self._page(wanted // self.page_size)[wanted % self.page_size]
        return self.read(wanted.start, wanted.stop) if wanted.step == 1 else list(self.at(wanted))

    def at(self, positions: range) -> Iterator[Any]:
        if positions.step == 1:
            return chain.from_iterable(self.pages(positions.start, positions.stop))
        return map(self.__getitem__, positions)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | Dataset):
            return NotImplemented
        return self is other or (len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True)))


Sequence.register(Dataset)

LISTS = (list, Dataset)
"""For `isinstance`, wherever a flow's list is expected."""


class Appended(Dataset):
    """A list that was made by appending. It shares its entries with the list that it was made from.

    So appending takes the same time however long the list is, and yet no earlier version of it changes.
    """

    blocks = False
    _appending = threading.Lock()

    def __init__(self, shared: list[Any], length: int, shared_facts: dict[Hashable, Any]) -> None:
        super().__init__(length)
        self.shared, self.shared_facts = shared, shared_facts

    @classmethod
    def of(cls, start: Sequence[Any], more: list[Any]) -> "Appended":
        length = len(start) + len(more)
        if isinstance(start, Appended):
            with cls._appending:
                taken = start.shared[len(start) : length]
                # Another expression may have appended to the same list, and then it must have been the same entries.
                if all(map(is_, taken, more)):
                    start.shared.extend(more[len(taken) :])
                    return cls(start.shared, length, start.shared_facts)
        return cls([*start, *more], length, {})

    def load(self, start: int, stop: int) -> list[Any]:
        return self.shared[start:stop]

    def read(self, start: int, stop: int) -> list[Any]:
        return self.shared[start : min(stop, len(self))]


class Variables(dict[str, Any]):
    """The output of a step that sets variables: the one kind of object whose entries may be `Appended` lists."""


def pages_digest(pages: Iterable[list[Any]]) -> str:
    """The SHA-256 of the compact JSON of the list that those pages make."""
    digest, separator = hashlib.sha256(b"["), b""
    for page in filter(None, pages):
        digest.update(separator + compact_json(page)[1:-1].encode())
        separator = b","
    digest.update(b"]")
    return digest.hexdigest()


def stop_if_abandoned() -> None:
    if (event := abandoned.get()) and event.is_set():
        raise asyncio.CancelledError


def refuse_on_event_loop() -> None:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return
    raise WouldBlock


@contextmanager
def exclusively(lock: threading.Lock) -> Iterator[None]:
    """Holds a lock for which an event loop must not wait, since the thread that has it may be reading storage."""
    if not lock.acquire(blocking=False):
        refuse_on_event_loop()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
