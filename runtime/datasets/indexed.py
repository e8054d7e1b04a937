"""A dataset as bytes: the list's compact JSON, and an index by which any entry is read without the others.

The index holds where each entry begins in the JSON, and last the JSON's size, in eight bytes each.
"""

import hashlib
import json
import struct
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from graph.datasets import Dataset, compact_json

OFFSET = struct.Struct("<Q")
# A value with no more bytes of JSON than this is stored in the record that mentions it.
LARGEST_INLINE = 8_000

_PAGE_BYTES = 100_000
_PIECE_BYTES = 2**16
_BYTES_IN_MEMORY = 2**20


class IndexedDataset(Dataset):
    def __init__(self, length: int, digest: str, size: int) -> None:
        super().__init__(length, digest)
        self.size = size
        """In bytes of JSON."""
        self.page_size = max(1, min(self.page_size, _PAGE_BYTES * length // size))

    def read_json(self, start: int, count: int) -> bytes:
        raise NotImplementedError

    def read_index(self, start: int, count: int) -> bytes:
        raise NotImplementedError

    @property
    def index_size(self) -> int:
        return (len(self) + 1) * OFFSET.size

    def load(self, start: int, stop: int) -> list[Any]:
        if start == stop:
            return []
        offsets = self.read_index(start * OFFSET.size, (stop - start + 1) * OFFSET.size)
        (first,), (last,) = OFFSET.unpack_from(offsets), OFFSET.unpack_from(offsets, (stop - start) * OFFSET.size)
        entries: list[Any] = json.loads(b"[%b]" % self.read_json(first, last - first - 1))
        return entries

    def json_pieces(self) -> Iterator[bytes]:
        return _pieces(self.read_json, self.size)

    def index_pieces(self) -> Iterator[bytes]:
        return _pieces(self.read_index, self.index_size)


def _pieces(read: Callable[[int, int], bytes], size: int) -> Iterator[bytes]:
    return (read(start, min(_PIECE_BYTES, size - start)) for start in range(0, size, _PIECE_BYTES))


class TemporaryDataset(IndexedDataset):
    """It owns an open file, which holds the JSON and the index right after it."""

    def __init__(self, file: IO[bytes], length: int, digest: str, size: int) -> None:
        super().__init__(length, digest, size)
        self._file, self._seeking = file, threading.Lock()
        weakref.finalize(self, file.close)

    def read_json(self, start: int, count: int) -> bytes:
        with self._seeking:
            self._file.seek(start)
            return self._file.read(count)

    def read_index(self, start: int, count: int) -> bytes:
        return self.read_json(self.size + start, count)


class DatasetWriter:
    """Use it in a `with`, and call `finish` last. Its memory does not grow with the list."""

    def __init__(self) -> None:
        self._json, self._index = temporary_file(), temporary_file()
        self._hash = hashlib.sha256()
        self._length = self._size = 0
        self._unwritten: list[str] = []
        self._unwritten_size = 0
        self._is_finished = False
        self._index.write(OFFSET.pack(1))
        self._write(b"[")

    def __enter__(self) -> "DatasetWriter":
        return self

    def __exit__(self, *error: object) -> None:
        self._index.close()
        if not self._is_finished:
            self._json.close()

    def __len__(self) -> int:
        return self._length + len(self._unwritten)

    @property
    def size(self) -> int:
        """About how many bytes it has taken so far."""
        return self._size + self._unwritten_size

    def extend(self, entries: Iterable[Any]) -> None:
        for text in map(compact_json, entries):
            self.add_json(text)

    def add_json(self, text: str) -> None:
        """An entry as `compact_json` writes it."""
        self._unwritten.append(text)
        self._unwritten_size += len(text)
        if self._unwritten_size > _PIECE_BYTES:
            self._flush()

    def add_pieces(self, pieces: Iterable[str]) -> None:
        """As `add_json`, for an entry that is too large to hold."""
        self._flush()
        if self._length:
            self._write(b",")
        for piece in pieces:
            self._write(piece.encode())
        self._index.write(OFFSET.pack(self._size + 1))
        self._length += 1

    def finish(self) -> TemporaryDataset:
        self._flush()
        self._write(b"]")
        self._index.seek(0)
        while piece := self._index.read(_PIECE_BYTES):
            self._json.write(piece)
        self._is_finished = True
        return TemporaryDataset(self._json, self._length, self._hash.hexdigest(), self._size)

    def _flush(self) -> None:
        if not (texts := self._unwritten):
            return
        if self._length:
            self._write(b",")
        # The JSON is ASCII, so a text's length is its size in bytes.
        _, *offsets = accumulate((len(text) + 1 for text in texts), initial=self._size)
        self._index.write(b"".join(map(OFFSET.pack, offsets)))
        self._write(",".join(texts).encode())
        self._length += len(texts)
        self._unwritten, self._unwritten_size = [], 0

    def _write(self, data: bytes) -> None:
        self._hash.update(data)
        self._size += self._json.write(data)


def indexed(entries: Iterable[Any]) -> IndexedDataset:
    if isinstance(entries, IndexedDataset):
        return entries
    with DatasetWriter() as writer:
        writer.extend(entries)
        return writer.finish()


def temporary_file() -> IO[bytes]:
    """In memory while it is small. On disk it has no name, so it is gone with the process however that ends."""
    return SpooledTemporaryFile(_BYTES_IN_MEMORY)
