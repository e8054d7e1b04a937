"""Erasing the blobs that nothing refers to. Equal values are stored once, so no run has a blob to itself."""

from collections import Counter
from collections.abc import Container, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.apps import apps
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Count, QuerySet

from studio.flows.models import Attachment
from studio.operations.rows import delete_gently, pages_of, taking_turns
from studio.results.models import Result
from studio.runs.models import Run
from studio.storage.blobs import index_name
from studio.storage.models import Blob, BlobReference
from studio.storage.references import references_of


def erase_unused_blobs(unused_since: datetime, going: Container[Any], *, dry: bool) -> Iterator[int]:
    """Gives the size of each. A dry run does as if the families and the flows in `going` were gone."""
    # By blob, the references that a dry run would have deleted by now.
    lost: Counter[str] = Counter()
    for stale in _stale_references(going):
        if dry:
            lost.update(stale.values_list("blob", flat=True))
        else:
            delete_gently(stale)
    idle, foreseen = Blob.objects.filter(used_at__lt=unused_since), set()
    for page in pages_of(idle, "name"):
        # The files that a dataset names may be free once it has gone.
        pages = [page]
        while pages:
            counts = list(idle.filter(name__in=pages.pop()).values_list("name").annotate(Count("references")))
            for name in (name for name, count in counts if count == lost[name] and name not in foreseen):
                size = size_of(name) + size_of(index_name(name))
                held = list(pages_of(references_of(Blob(name)), "blob"))
                if dry:
                    foreseen.add(name)
                    lost.update(each for some in held for each in some)
                elif not erase_blob(name, unused_since):
                    continue
                pages += held
                yield size


def erase_blob(name: str, unused_since: datetime) -> bool:
    """False if it has been used meanwhile. The row is held until the file is gone, and `Blob.use` waits for that."""
    with taking_turns(), transaction.atomic():
        blob = Blob.objects.select_for_update().filter(name=name, used_at__lt=unused_since).first()
        if blob is None or blob.references.exists():
            return False
        references_of(blob).delete()
        blob.delete()
        default_storage.delete(index_name(name))
        default_storage.delete(name)
    return True


def size_of(name: str) -> int:
    with suppress(FileNotFoundError):
        return default_storage.size(name)
    return 0


def spare_for_readers(instance: Attachment, **signalled: Any) -> None:
    """An attachment is about to go, and a run that is starting, or an Undo, may have just read it."""
    if Attachment.with_detached().filter(pk=instance.pk, flow__deleted_at=None).exists():
        Blob.use(*references_of(instance).values_list("blob", flat=True))


def _stale_references(going: Container[Any]) -> Iterator[QuerySet[BlobReference]]:
    """Those whose holder is gone, some at a time."""
    for label in list(BlobReference.objects.order_by().values_list("holder_model", flat=True).distinct()):
        references, rows = BlobReference.objects.filter(holder_model=label), apps.get_model(label)._base_manager
        for keys in pages_of(references, "holder_id"):
            if gone := set(keys) - {str(key) for key in _staying(rows.filter(pk__in=keys), going)}:
                yield references.filter(holder_id__in=gone)


def _staying(rows: QuerySet[Any], going: Container[Any]) -> Iterator[Any]:
    """The primary keys of the rows that would not go with a family or a flow."""
    if rows.model is Run:
        return (run.pk for run in rows.only("ancestry") if run.root_id not in going)
    if rows.model is Result and going:
        users = rows.values_list("pk", "calls__run", "calls__run__ancestry").exclude(calls=None)
        return (key for key, run, ancestry in users if not run or Run(pk=run, ancestry=ancestry).root_id not in going)
    owner = "flow" if hasattr(rows.model, "flow") else "pk"
    return (key for key, its_owner in rows.values_list("pk", owner) if its_owner not in going)
