"""Blobs: bytes that are stored once in a workspace, under their SHA-256."""

import hashlib
import io
import posixpath
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from django.core.files.base import File
from django.core.files.storage import default_storage

from runtime.documents.file import measure
from studio.storage.models import Blob


def blob_name(workspace_id: int, digest: str) -> str:
    return f"values/{workspace_id}/{digest}"


def blob_path(name: str) -> Path:
    return Path(default_storage.path(name))


def index_name(name: str) -> str:
    """A blob that is used as a dataset has its index beside it. The two are kept and erased together."""
    return f"{name}.index"


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_in(name: str) -> str:
    # Release 0.1.0 added a suffix to a name that was taken.
    return posixpath.basename(name).partition("_")[0]


def save_blob(workspace_id: int, content: bytes | IO[bytes]) -> str:
    """Gives the name in the storage. Unless something comes to refer to it, retention erases it."""
    file = io.BytesIO(content) if isinstance(content, bytes) else content
    digest, size = measure(file)
    Blob.use(name := blob_name(workspace_id, digest))
    write_once(name, size, File(file).chunks)
    return name


def write_once(name: str, size: int, pieces: Callable[[], Iterable[bytes]]) -> None:
    """The caller has called `Blob.use`, so a file that is there already will stay."""
    if not default_storage.exists(name) or default_storage.size(name) != size:
        default_storage.save(name, _Pieces(name, pieces()))


class _Pieces(File):  # type: ignore[type-arg]
    def __init__(self, name: str, pieces: Iterable[bytes]) -> None:
        super().__init__(None, name)
        self._pieces = pieces

    def chunks(self, chunk_size: int | None = None) -> Iterator[bytes]:
        return iter(self._pieces)


def blob_pieces(name: str) -> Iterator[bytes]:
    with default_storage.open(name) as file:
        yield from file.chunks()


def read_blob(name: str, start: int = 0, count: int = -1) -> bytes:
    with default_storage.open(name) as file:
        file.seek(start)
        return bytes(file.read(count))
