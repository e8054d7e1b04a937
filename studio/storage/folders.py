"""The backend behind Django's storage API, and the folders in it."""

import posixpath
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.files.base import File
from django.core.files.storage import FileSystemStorage, default_storage

from studio.whole_files import whole_file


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
