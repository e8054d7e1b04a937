"""Blobs: bytes that are stored once in a workspace, under their SHA-256."""

import hashlib
import posixpath
import re
from collections.abc import Iterator

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from studio.storage.models import Blob

# Release 0.1.0 added a suffix to a name that was taken.
BLOB_NAME = re.compile(r"values/[0-9]+/[0-9a-f]{64}(?:_[0-9A-Za-z]{7})?")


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
