"""Large values and files, kept through Django's storage API."""

import hashlib
import os
import posixpath
import re
import uuid
from collections.abc import Iterator
from typing import IO, Any

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from studio.operations.models import Blob

# With the suffix that Django adds to a name that is taken.
BLOB_NAME = re.compile(r"values/[0-9]+/[0-9a-f]{64}(?:_[0-9A-Za-z]{7})?")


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
    Blob.use(name)
    # A shorter file is what a crash left, or is still being written; `save` then picks another name.
    if default_storage.exists(name) and default_storage.size(name) == len(data):
        return name
    saved = default_storage.save(name, ContentFile(data))
    if saved != name:
        Blob.use(saved)
    return saved


def blob_pieces(name: str) -> Iterator[bytes]:
    with default_storage.open(name) as file:
        yield from file.chunks()


def read_blob(name: str) -> bytes:
    return b"".join(blob_pieces(name))


def run_folder(run_id: uuid.UUID) -> str:
    return f"runs/{run_id}"


def files_in(folder: str) -> Iterator[str]:
    """The names in the storage of all that is in it, at any depth."""
    folders, files = _listing(folder)
    yield from files
    for inner in folders:
        yield from files_in(inner)


def delete_folder(folder: str) -> None:
    folders, files = _listing(folder)
    for inner in folders:
        delete_folder(inner)
    for name in (*files, folder):
        default_storage.delete(name)


def _listing(folder: str) -> tuple[list[str], list[str]]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []
    return [posixpath.join(folder, name) for name in folders], [posixpath.join(folder, name) for name in files]
