"""A large object of a run, such as a paged HTTP reply, with the long lists in it left in storage."""

import json
from array import array
from functools import lru_cache
from typing import Any

from graph.datasets import Dataset
from studio.storage.blobs import read_blob

# In bytes of JSON.
LONG_LIST = PAGE_BYTES = 100_000

_decode = json.JSONDecoder().raw_decode


class _ListInBlob(Dataset):
    def __init__(self, blob: str, offsets: "array[int]") -> None:
        """`offsets` holds where each entry begins in the blob, and last where the list has ended."""
        super().__init__(len(offsets) - 1)
        self._blob, self._offsets = blob, offsets
        self.page_size = max(1, min(self.page_size, PAGE_BYTES * len(self) // (offsets[-1] - offsets[0])))

    def load(self, start: int, stop: int) -> list[Any]:
        first, last = self._offsets[start], self._offsets[stop]
        entries: list[Any] = json.loads(b"[%b]" % read_blob(self._blob, first, last - first - 1))
        return entries


# A blob is named by its content, so this never goes stale. Each further page of its lists then costs no scan.
@lru_cache(maxsize=2)
def stored_object(blob: str) -> Any:
    """Callers share the value, and must not change it."""
    # Stored JSON is ASCII and has no spaces between its parts, so a position in the text is one in the blob.
    return _value_at(read_blob(blob).decode("ascii"), 0, blob)[0]


def _value_at(text: str, start: int, blob: str) -> tuple[Any, int]:
    """The value, and where it has ended."""
    if text[start] not in "{[" or text[start + 1] in "}]":
        return _decode(text, start)
    at = start + 1
    if text[start] == "{":
        fields = {}
        while text[at - 1] != "}":
            key, colon = _decode(text, at)
            fields[key], end = _value_at(text, colon + 1, blob)
            at = end + 1
        return fields, at
    offsets = array("Q", [at])
    while text[at - 1] != "]":
        offsets.append(at := _decode(text, at)[1] + 1)
    return (_ListInBlob(blob, offsets), at) if at - start > LONG_LIST else _decode(text, start)
