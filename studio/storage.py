"""Large values and files, kept through Django's storage API."""

import hashlib
import os
from collections.abc import Iterator
from typing import IO, Any

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage


class DurableStorage(FileSystemStorage):
    """A file is on disk before the database row that names it is written."""

    def _save(self, name: str, content: IO[Any]) -> str:
        saved: str = super()._save(name, content)  # type: ignore[misc]
        with self.open(saved, "rb+") as file:
            os.fsync(file.fileno())
        return saved


def save_blob(workspace_id: int, data: bytes) -> str:
    """Gives the name in the storage. Equal data is kept once in a workspace."""
    name = f"values/{workspace_id}/{hashlib.sha256(data).hexdigest()}"
    # A shorter file is what a crash left, or is still being written; `save` then picks another name.
    if default_storage.exists(name) and default_storage.size(name) == len(data):
        return name
    return default_storage.save(name, ContentFile(data))


def blob_pieces(name: str) -> Iterator[bytes]:
    with default_storage.open(name) as file:
        yield from file.chunks()


def read_blob(name: str) -> bytes:
    return b"".join(blob_pieces(name))
