"""What keeps a blob alive. Retention goes by these references alone, and drops those whose holder is gone."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any

from django.db.models import Model, QuerySet

from graph.datasets import compact_json
from graph.files import DIGEST, FILE_KEY
from studio.storage.blobs import blob_name
from studio.storage.models import Blob, BlobReference

_FILE = re.compile(f'"{re.escape(FILE_KEY)}":"({DIGEST.pattern})"')
_FILE_LENGTH = len(f'"{FILE_KEY}":""') + 64
_NAMES_AT_ONCE = 500


def blobs_named(workspace_id: int, *texts: str) -> set[str]:
    """That workspace's blobs which those texts of compact JSON name, by a file value or by a name in the storage.

    A user's data may look like either. It then keeps a blob of their own workspace for longer, and nothing more.
    """
    text = "".join(texts)
    return {*_stored_name(workspace_id).findall(text), *_files_in(workspace_id, text)}


def files_named(workspace_id: int, pieces: Iterable[bytes]) -> set[str]:
    """The blobs of the file values in one long JSON text."""
    names: set[str] = set()
    text = ""
    for piece in pieces:
        text = text[-_FILE_LENGTH:] + piece.decode()
        names.update(_files_in(workspace_id, text))
    return names


def keep_blobs(holder: Model, names: Collection[str]) -> None:
    """Call it in the transaction that stores the row, of which only the primary key is needed here.

    It may be repeated, and ignores a name that is no blob's.
    """
    model, key, wanted = holder._meta.label_lower, str(holder.pk), sorted(names)
    for start in range(0, len(wanted), _NAMES_AT_ONCE):
        found = Blob.objects.filter(name__in=wanted[start : start + _NAMES_AT_ONCE]).values_list("name", flat=True)
        references = [BlobReference(blob_id=name, holder_model=model, holder_id=key) for name in found]
        BlobReference.objects.bulk_create(references, ignore_conflicts=True)


def keep_named(holder: Model, workspace_id: int, *values: Any) -> None:
    """`keep_blobs` for what those JSON values name."""
    keep_blobs(holder, blobs_named(workspace_id, *map(compact_json, values)))


def keep_only_named(holder: Model, workspace_id: int, value: Any) -> None:
    """For a row whose value changes. What it no longer names stays for a while, since the change may be undone."""
    names = blobs_named(workspace_id, compact_json(value))
    if dropped := set(references_of(holder).values_list("blob", flat=True)) - names:
        Blob.use(*dropped)
        references_of(holder).filter(blob__in=dropped).delete()
    keep_blobs(holder, names)


def references_of(holder: Model) -> QuerySet[BlobReference]:
    return BlobReference.objects.filter(holder_model=holder._meta.label_lower, holder_id=str(holder.pk))


def _files_in(workspace_id: int, text: str) -> Iterator[str]:
    return (blob_name(workspace_id, digest) for digest in _FILE.findall(text))


@lru_cache(maxsize=256)
def _stored_name(workspace_id: int) -> re.Pattern[str]:
    # Release 0.1.0 added a suffix to a name that was taken.
    return re.compile(blob_name(workspace_id, DIGEST.pattern + "(?:_[0-9A-Za-z]{7})?"))
