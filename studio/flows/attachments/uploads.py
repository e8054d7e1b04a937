"""The files that someone gives for one list, and keeping them in a workspace."""

import hashlib
import json
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from django.core import signing
from django.core.files.storage import default_storage

from graph.problems import Refusal
from runtime.documents.archives import unpacked
from runtime.documents.file import File
from studio.fields import dump_json
from studio.storage.blobs import blob_name, read_blob, save_blob, write_once
from studio.storage.models import Blob
from studio.storage.references import keep_blobs

_AT_ONCE = 500
# Each file waits for the disk, and those waits can overlap.
_WRITERS = 4


@dataclass(frozen=True)
class Upload:
    name: str
    files: Sequence[File]
    is_unpacked: bool = False

    @classmethod
    def of(cls, files: Sequence[File]) -> "Upload":
        """Named after its one file or folder, or else by their number."""
        tops = {file.folder.partition("/")[0] if file.folder else None for file in files}
        name = tops.pop() if len(tops) == 1 else None
        return cls(name or (files[0].base_name if len(files) == 1 else f"{len(files):,} documents"), files)

    @classmethod
    def of_stored(cls, name: str, stored: Sequence[Sequence[str]]) -> "Upload":
        """From what `store_files` gave."""
        files = [
            File(its_name, Path(default_storage.path(blob)), folder=next(iter(place), None), top="".join(place[1:]))
            for its_name, blob, *place in stored
        ]
        return cls(name, files, is_unpacked=True)

    @contextmanager
    def unpacked(self) -> Iterator[Sequence[File]]:
        if self.is_unpacked:
            yield self.files
        else:
            with unpacked(self.files) as files:
                yield files


def store_files(workspace_id: int, files: Sequence[File]) -> list[list[str]]:
    """Gives each one's name, its blob, and its `folder` and `top` if it came in a zip or a folder."""
    blobs = [blob_name(workspace_id, file.digest) for file in files]
    for start in range(0, len(files), _AT_ONCE):
        Blob.use(*blobs[start : start + _AT_ONCE])
    with ThreadPoolExecutor(_WRITERS) as writers:
        distinct = dict(zip(blobs, files, strict=True))
        deque(writers.map(_write, distinct, distinct.values()), maxlen=0)
    return [
        [file.name, blob] + ([] if file.folder is None else [file.folder, file.top])
        for file, blob in zip(files, blobs, strict=True)
    ]


def _write(blob: str, file: File) -> None:
    write_once(blob, file.size, partial(_pieces, file))


def _pieces(file: File) -> Iterator[bytes]:
    """A command reads files where they lie, and a blob must never hold other bytes than its name says."""
    digest = hashlib.sha256()
    with file.open() as content:
        while piece := content.read(2**20):
            digest.update(piece)
            yield piece
    if digest.hexdigest() != file.digest:
        raise Refusal(f"{file.path} changed while it was being read. Try again once it is complete.")


def ticket_for(user: Any, workspace_id: int, name: str, files: Sequence[File]) -> str:
    """Keeps the files until retention finds them unused, and gives what that person can send in their place."""
    stored = store_files(workspace_id, files)
    listing = save_blob(workspace_id, dump_json([name, stored]).encode())
    keep_blobs(Blob(listing), {blob for _, blob, *_ in stored})
    return _signer(user).sign(listing)


def upload_by(user: Any, ticket: str) -> Upload:
    try:
        listing = _signer(user).unsign(ticket)
        Blob.use(listing)
        return Upload.of_stored(*json.loads(read_blob(listing)))
    except (signing.BadSignature, FileNotFoundError):
        raise Refusal("These files are no longer kept. Upload them again.") from None


def _signer(user: Any) -> signing.Signer:
    return signing.Signer(salt=f"upload by {user.pk}")
