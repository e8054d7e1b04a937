"""Large values and files, kept through Django's storage API."""

import hashlib
import posixpath
import re
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile, File
from django.core.files.storage import FileSystemStorage, default_storage

from studio.operations.models import Blob
from studio.whole_files import whole_file

# Release 0.1.0 added a suffix to a name that was taken.
BLOB_NAME = re.compile(r"values/[0-9]+/[0-9a-f]{64}(?:_[0-9A-Za-z]{7})?")


class DurableStorage(FileSystemStorage):
    """A file is whole and on disk before the database row that names it is written. It replaces one of its name."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: "File[Any]") -> str:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(path) as file:
            file.writelines(content.chunks())
        return name


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_in(blob_name: str) -> str:
    return posixpath.basename(blob_name).partition("_")[0]


def save_blob(workspace_id: int, data: bytes) -> str:
    """Gives the name in the storage. Equal data is kept once in a workspace."""
    name = f"values/{workspace_id}/{digest_of(data)}"
    Blob.use(name)
    if not default_storage.exists(name) or default_storage.size(name) != len(data):
        default_storage.save(name, ContentFile(data))
    return name


def blob_pieces(name: str) -> Iterator[bytes]:
    with default_storage.open(name) as file:
        yield from file.chunks()


def read_blob(name: str) -> bytes:
    return b"".join(blob_pieces(name))


def saved_folder(run_id: uuid.UUID) -> str:
    """Holds a run's saved files, each under a name that is never used again."""
    return f"saved/{run_id}"


def run_folder(run_id: uuid.UUID) -> str:
    """Where a command shows them under their own names. Release 0.1.0 kept them here."""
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
