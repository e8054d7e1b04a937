"""Erasing the blobs that nothing names. Equal values are stored once, so no run or attachment has one to itself."""

from collections.abc import Container, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, TypeVar

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Model, QuerySet, TextField

from studio.flows.models import Attachment
from studio.operations.rows import stored_rows, taking_turns
from studio.runs.models import Run
from studio.storage.blobs import BLOB_NAME
from studio.storage.models import Blob

M = TypeVar("M", bound=Model)

# About 20 MB of names. Each such batch costs one reading of the runs.
BLOBS_AT_ONCE = 100_000


def unnamed_blobs(unused_since: datetime, going: Container[Any]) -> Iterator[str]:
    """As if the families and the flows in `going` were gone."""
    rest = idle = Blob.objects.filter(used_at__lt=unused_since).order_by("name").values_list("name", flat=True)
    while page := list(rest[:BLOBS_AT_ONCE]):
        names = set(page)
        for attachment, named in _naming(Attachment.with_detached(), "flow"):
            if attachment.flow_id not in going:
                names -= named
        for run, named in _naming(Run.objects.all(), "id", "ancestry"):
            if run.root_id not in going:
                names -= named
        yield from names
        rest = idle.filter(name__gt=page[-1])


def erase_blob(name: str, unused_since: datetime) -> bool:
    """False if it has been used meanwhile. The row is held until the file is gone, and `Blob.use` waits for that."""
    with taking_turns(), transaction.atomic():
        erased, _ = Blob.objects.filter(name=name, used_at__lt=unused_since).delete()
        if erased:
            default_storage.delete(name)
    return bool(erased)


def size_of(name: str) -> int:
    with suppress(FileNotFoundError):
        return default_storage.size(name)
    return 0


def spare_for_readers(instance: Attachment, **signalled: Any) -> None:
    """An attachment is about to go, and a run that is starting, or an Undo, may have just read it."""
    for _, named in _naming(Attachment.with_detached().filter(pk=instance.pk, flow__deleted_at=None)):
        Blob.use(*named)


def _naming(rows: QuerySet[M], *wanted: str) -> Iterator[tuple[M, set[str]]]:
    """Each row that names blobs, with only the wanted fields. Any text counts, so that no new column is missed."""
    meta = rows.model._meta
    texts = [field for field in meta.concrete_fields if isinstance(field, TextField)]
    given = [field for field in meta.concrete_fields if field.name in wanted]
    for values in stored_rows(rows, [*given, *texts]):
        if named := {name for text in values[len(given) :] for name in BLOB_NAME.findall(text or "")}:
            yield rows.model(**{field.attname: value for field, value in zip(given, values, strict=False)}), named
