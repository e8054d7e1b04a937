"""The files that `output_file` saves among a run's own."""

import io
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from graph.values import quote
from runtime.errors import StepError
from runtime.records import Path
from studio.runs.leases import Lease
from studio.runs.models import Run, RunFile
from studio.runs.paths import path_key
from studio.storage import run_folder

FILES_AT_ONCE = 500


def save_run_file(lease: Lease, name: str, data: bytes, order: Path) -> None:
    """Of several files with one name, the last in `order` is kept."""
    key = path_key(order)
    existing = RunFile.objects.filter(run=lease.run_id, name=name).first()
    if existing and existing.path > key:
        return
    if existing:
        default_storage.delete(existing.stored_as)
    try:
        stored_as = default_storage.save(f"{run_folder(lease.run_id)}/{name}", ContentFile(data))
    except (FileExistsError, NotADirectoryError):
        message = f"The file {quote(name)} needs a folder with the name of another of the run's files."
        raise StepError(message, cause="the file name cannot be used", retry=False) from None
    with transaction.atomic():
        lease.update()
        RunFile.objects.update_or_create(run_id=lease.run_id, name=name, defaults={"path": key, "stored_as": stored_as})


class _Outflow(io.RawIOBase):
    """It cannot seek, so `ZipFile` writes each part's size after the part."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def take(self) -> bytes:
        written, self._written = self._written, bytearray()
        return bytes(written)


def zipped_files(run: Run) -> Iterator[bytes]:
    outflow, now = _Outflow(), time.localtime()[:6]
    with ZipFile(outflow, "w") as archive:
        for name, stored_as in _files_of(run):
            entry = ZipInfo(name, now)
            entry.compress_type, entry.external_attr = ZIP_DEFLATED, 0o644 << 16
            # A run that is going on may be replacing the file just now.
            with suppress(FileNotFoundError), default_storage.open(stored_as) as file, archive.open(entry, "w") as part:
                for piece in file.chunks():
                    part.write(piece)
                    yield outflow.take()
    yield outflow.take()


def _files_of(run: Run) -> Iterator[tuple[str, str]]:
    """In short queries, since the run may be writing."""
    files, after = RunFile.objects.filter(run=run).order_by("name").values_list("name", "stored_as"), ""
    while some := list(files.filter(name__gt=after)[:FILES_AT_ONCE]):
        yield from some
        after = some[-1][0]
