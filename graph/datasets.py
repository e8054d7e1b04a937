"""Lists that stay in storage, and are read a page at a time."""

import asyncio
import hashlib
import json
import threading
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, overload

# Values are checked where they are made, so none holds itself.
compact_json = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode

# A dataset of no more pages than this stays in memory once read, so that each item can scan it cheaply.
PAGES_KEPT = 32


class WouldBlock(Exception):
    """Storage would have to be read on an event loop. The caller does the same work again in a thread."""


class Dataset(Sequence[Any]):
    """An immutable list in storage. To a flow it is the same as the equal plain list.

    A dataset is the direct value of a name or of a setting. It is never inside a value that a step gives.
    Its entries are shared between readers, who must not change them.
    """

    page_size = 500
    """A subclass with large entries lowers this, so that a page is at most a few hundred kilobytes of JSON."""

    def __init__(self, length: int, digest: str | None = None) -> None:
        self._length, self._digest = length, digest
        self._pages: dict[int, list[Any]] = {}
        self._pages_lock, self._digest_lock = threading.Lock(), threading.Lock()

    @abstractmethod
    def load(self, start: int, stop: int) -> list[Any]:
        """Read one page from storage. It may block, and may be called in any thread that runs no event loop."""

    @property
    def reference(self) -> dict[str, Any] | None:
        """The JSON by which a record finds this dataset again. Without one, a record has to store the entries."""
        return None

    @property
    def digest(self) -> str:
        """The SHA-256 of the list's compact JSON."""
        if self._digest is None:
            refuse_on_event_loop()
            with self._digest_lock:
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
        refuse_on_event_loop()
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

    @overload
    def __getitem__(self, index: int) -> Any: ...
    @overload
    def __getitem__(self, index: slice) -> list[Any]: ...
    def __getitem__(self, index: int | slice) -> Any:
        wanted = range(len(self))[index]
        if isinstance(wanted, int):
            return self._page(wanted // self.page_size)[wanted % self.page_size]
        return self.read(wanted.start, wanted.stop) if wanted.step == 1 else [self[each] for each in wanted]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | Dataset):
            return NotImplemented
        return self is other or (len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True)))


def pages_digest(pages: Iterable[list[Any]]) -> str:
    """The SHA-256 of the compact JSON of the list that those pages make."""
    digest, separator = hashlib.sha256(b"["), b""
    for page in filter(None, pages):
        digest.update(separator + compact_json(page)[1:-1].encode())
        separator = b","
    digest.update(b"]")
    return digest.hexdigest()


def refuse_on_event_loop() -> None:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return
    raise WouldBlock
