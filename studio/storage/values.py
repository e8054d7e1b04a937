"""Large JSON values as blobs. A list is read back as a dataset, a page at a time.

A record holds the value's reference: {"blob": name, "size": bytes}, and for a list also its "length".
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from django.core.files.storage import default_storage

from graph.datasets import Dataset, compact_json
from runtime.datasets.indexed import OFFSET, IndexedDataset, indexed
from runtime.errors import JournalError
from studio.storage.blobs import blob_name, digest_in, index_name, read_blob, save_blob, write_once
from studio.storage.models import Blob
from studio.storage.references import files_named, keep_blobs


class BlobDataset(IndexedDataset):
    """Reading it needs no database, so any thread may."""

    def __init__(self, name: str, length: int, size: int) -> None:
        super().__init__(length, digest_in(name), size)
        self.name = name

    @property
    def reference(self) -> dict[str, Any]:
        return {"blob": self.name, "size": self.size, "length": len(self)}

    def read_json(self, start: int, count: int) -> bytes:
        return _read_exactly(self.name, start, count)

    def read_index(self, start: int, count: int) -> bytes:
        return _read_exactly(index_name(self.name), start, count)


def _read_exactly(name: str, start: int, count: int) -> bytes:
    """A file that is missing or cut short stops the run, which can be resumed, and never passes for a shorter list."""
    try:
        data = read_blob(name, start, count) if count >= 0 else b""
    except FileNotFoundError as error:
        raise JournalError(f"One of the run's files is missing: {error.filename}. Restore it.") from error
    if len(data) != count:
        raise JournalError(f"One of the run's files is damaged: {default_storage.path(name)}. Restore it.")
    return data


def save_value(workspace_id: int, value: Any) -> dict[str, Any]:
    """Gives its reference."""
    if isinstance(value, list | Dataset):
        return save_dataset(workspace_id, value).reference
    data = compact_json(value).encode()
    name = save_blob(workspace_id, data)
    keep_blobs(Blob(name), files_named(workspace_id, [data]))
    return {"blob": name, "size": len(data)}


def save_dataset(workspace_id: int, entries: Iterable[Any]) -> BlobDataset:
    """Takes the entries as they come. One of the workspace's own datasets is given back, unread."""
    if isinstance(entries, BlobDataset) and entries.name.startswith(blob_name(workspace_id, "")):
        return entries
    dataset = indexed(entries)
    Blob.use(name := blob_name(workspace_id, dataset.digest))
    keep_blobs(Blob(name), write_dataset(workspace_id, dataset))
    return BlobDataset(name, len(dataset), dataset.size)


def write_dataset(workspace_id: int, dataset: IndexedDataset) -> set[str]:
    """The part of `save_dataset` that needs no database. Gives the blobs of the files that its entries name."""
    name = blob_name(workspace_id, dataset.digest)
    write_once(name, dataset.size, dataset.json_pieces)
    write_once(index_name(name), dataset.index_size, dataset.index_pieces)
    return files_named(workspace_id, dataset.json_pieces())


def open_value(reference: Mapping[str, Any]) -> Any:
    """A list is not read, and any other value is read whole."""
    if "length" in reference:
        return BlobDataset(reference["blob"], reference["length"], reference["size"])
    return json.loads(read_blob(reference["blob"]))


def open_dataset(name: str) -> BlobDataset:
    """For a caller who has only the name of a list that was saved."""
    return BlobDataset(name, default_storage.size(index_name(name)) // OFFSET.size - 1, default_storage.size(name))
