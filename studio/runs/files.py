"""The files that `output_file` saves among a run's own."""

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from graph.values import quote
from runtime.errors import StepError
from runtime.records import Path
from studio.runs.leases import Lease
from studio.runs.models import RunFile
from studio.runs.paths import path_key


def save_run_file(lease: Lease, name: str, data: bytes, order: Path) -> None:
    """Of several files with one name, the last in `order` is kept."""
    key = path_key(order)
    existing = RunFile.objects.filter(run=lease.run_id, name=name).first()
    if existing and existing.path > key:
        return
    if existing:
        default_storage.delete(existing.stored_as)
    try:
        stored_as = default_storage.save(f"runs/{lease.run_id}/{name}", ContentFile(data))
    except (FileExistsError, NotADirectoryError):
        message = f"The file {quote(name)} needs a folder with the name of another of the run's files."
        raise StepError(message, cause="the file name cannot be used", retry=False) from None
    with transaction.atomic():
        lease.update()
        RunFile.objects.update_or_create(run_id=lease.run_id, name=name, defaults={"path": key, "stored_as": stored_as})
