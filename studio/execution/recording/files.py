"""The files that `output_file` saves among a run's own."""

import asyncio
import filecmp
import io
import pathlib
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import PurePosixPath
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from runtime.documents.file import File
from runtime.output_files import Content, OutputFile, as_on_disk, renames_for
from runtime.records import ItemPath
from studio.execution.leases import Lease
from studio.execution.threads import for_run
from studio.runs.models import Run, RunFile
from studio.runs.paths import path_key, path_of
from studio.storage.blobs import read_blob
from studio.storage.folders import run_folder, saved_folder
from studio.whole_files import whole_file

FILES_AT_ONCE = 500


async def save_run_file(lease: Lease, file: OutputFile, data: Content) -> None:
    """The bytes go under a new name in the storage, so an owner that has lost its lease harms no saved file."""
    stored_as = _new_place(lease.run_id)
    if isinstance(data, pathlib.Path):
        # It may be large, and every run waits for the database's thread. That one tries again if this fails.
        with suppress(OSError):
            await asyncio.to_thread(_write, stored_as, data)
    await for_run(lease, _save, lease, file, data, stored_as)


async def forget_run_files(lease: Lease, start: ItemPath) -> None:
    key = path_key(start)
    # The next order of the same length, since a file's can be longer than any item's path.
    rows = RunFile.objects.filter(run=lease.run_id, path__gte=key, path__lt=path_key((*start[:-1], start[-1] + 1)))
    while await for_run(lease, _drop_some, lease, rows):
        pass


def _new_place(run_id: uuid.UUID) -> str:
    return f"{saved_folder(run_id)}/{uuid.uuid4().hex}"


def _save(lease: Lease, file: OutputFile, data: Content, stored_as: str) -> None:
    saved = RunFile.objects.filter(run=lease.run_id, path=path_key(file.order), wanted=file.wanted)
    # A step that is replayed saves its file again.
    if same := next((row.stored_as for row in saved if _holds(row.stored_as, data)), None):
        if same != stored_as:
            default_storage.delete(stored_as)
        return
    if not default_storage.exists(stored_as):
        _write(stored_as, data)
    try:
        _add(lease, file, stored_as)
    except Exception:
        # After a commit whose answer was lost, the row is there all the same.
        if not saved.filter(stored_as=stored_as).exists():
            default_storage.delete(stored_as)
        raise


def _write(stored_as: str, data: Content) -> None:
    with File(stored_as, data).open() as content:
        default_storage.save(stored_as, content)


def _holds(stored_as: str, data: Content) -> bool:
    path = pathlib.Path(default_storage.path(stored_as))
    if not path.exists():
        return False
    return path.read_bytes() == data if isinstance(data, bytes) else filecmp.cmp(path, data, shallow=False)


@transaction.atomic
def _add(lease: Lease, file: OutputFile, stored_as: str) -> None:
    lease.update()
    files, key = RunFile.objects.filter(run=lease.run_id), path_key(file.order)
    _drop(files, list(files.filter(path=key)))
    *making_way, (_, name) = renames_for(file, partial(_holder_of, files))
    _rename(files, making_way)
    files.create(run_id=lease.run_id, path=key, name=name, wanted=file.wanted, mark=file.mark, stored_as=stored_as)


@transaction.atomic
def _drop_some(lease: Lease, rows: QuerySet[RunFile]) -> bool:
    lease.update()
    some = list(rows.order_by("path")[:FILES_AT_ONCE])
    _drop(RunFile.objects.filter(run=lease.run_id), some)
    return len(some) == FILES_AT_ONCE


def _drop(files: QuerySet[RunFile], rows: list[RunFile]) -> None:
    """A name that is set free goes to the last of those that still want it."""
    files.filter(pk__in=[row.pk for row in rows]).delete()
    for row in rows:
        transaction.on_commit(partial(default_storage.delete, row.stored_as))
        if row.name == row.wanted and (heir := files.filter(wanted=row.wanted).order_by("path").last()):
            _rename(files, renames_for(_as_file(heir), partial(_holder_of, files)))


def _rename(files: QuerySet[RunFile], renames: list[tuple[OutputFile, str]]) -> None:
    for file, name in renames:
        files.filter(wanted=file.wanted, path=path_key(file.order)).update(name=name)


def _holder_of(files: QuerySet[RunFile], name: str) -> OutputFile | None:
    return next(map(_as_file, files.filter(name=name)), None)


def _as_file(row: RunFile) -> OutputFile:
    return OutputFile(row.wanted, path_of(row.path), row.mark)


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
        for name, stored_as in _entries_of(run, str.casefold):
            entry = ZipInfo(name, now)
            entry.compress_type, entry.external_attr = ZIP_DEFLATED, 0o644 << 16
            # A run that is going on may be replacing the file just now.
            with suppress(FileNotFoundError), default_storage.open(stored_as) as file, archive.open(entry, "w") as part:
                for piece in file.chunks():
                    part.write(piece)
                    yield outflow.take()
    yield outflow.take()


def lay_out(run: Run) -> None:
    """Puts the files under their own names in the run's folder, as links where the file system has those."""
    folder = run_folder(run.pk)
    for name, stored_as in _entries_of(run, as_on_disk):
        # Release 0.1.0 kept it there, under a name that another file may have taken since.
        if stored_as.startswith(folder) and stored_as != f"{folder}/{name}":
            moved = default_storage.save(_new_place(run.pk), ContentFile(read_blob(stored_as)))
            RunFile.objects.filter(run=run, stored_as=stored_as).update(stored_as=moved)
    for name, stored_as in _entries_of(run, as_on_disk):
        stored, shown = (pathlib.Path(default_storage.path(each)) for each in (stored_as, f"{folder}/{name}"))
        if shown.exists() and shown.samefile(stored):
            continue
        shown.parent.mkdir(parents=True, exist_ok=True)
        shown.unlink(missing_ok=True)
        try:
            shown.hardlink_to(stored)
        except OSError:
            with whole_file(shown) as copy, stored.open("rb") as content:
                shutil.copyfileobj(content, copy)


def _entries_of(run: Run, fold: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """No file has a folder's name, or one that folds to another's: on a disk, one would replace the other."""
    taken = {fold(str(folder)) for row in _files_of(run) for folder in PurePosixPath(row.name).parents}
    for row in _files_of(run):
        name = next(name for name in chain([row.name], _as_file(row).names()) if fold(name) not in taken)
        taken.add(fold(name))
        yield name, row.stored_as


def _files_of(run: Run) -> Iterator[RunFile]:
    """In short queries, since the run may be writing. By place, since a file's name may change meanwhile."""
    files, after = RunFile.objects.filter(run=run).order_by("path"), ""
    while some := list(files.filter(path__gt=after)[:FILES_AT_ONCE]):
        yield from some
        after = some[-1].path
