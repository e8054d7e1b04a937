"""The archive: a ZIP file that any kind of database and any later release can read.

manifest.json        what it holds, and the migrations that had shaped its tables
tables/NAME.jsonl    the columns' names, and then one list of values for each row
files/…, keys/…      as in the home
"""

import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile, ZipFile

from pydantic import BaseModel, ValidationError

from graph.problems import Refusal
from runtime.documents.file import ZIP_SIGNATURE
from runtime.tables.notes import counted
from studio.encryption import KEY_FILE

FORMAT = 1
MANIFEST, TABLES, FILES, KEYS = "manifest.json", "tables/", "files/", "keys/"
KEY_FILES = ("secret.key", KEY_FILE)
LARGEST_MANIFEST = 2**20
NEWER = "It was made by a newer release of Loop Studio. Install that release or a later one, and restore it there."
# What `zipfile` raises, depending on which byte is wrong.
DAMAGE = (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error, lzma.LZMAError)


class Header(BaseModel):
    """The part of the manifest that no later format changes."""

    product: Literal["loopstudio"]
    format: int


class Manifest(Header):
    made_at: datetime
    migrations: list[tuple[str, str]]
    """The last of each app."""
    rows: dict[str, int]
    """By table."""
    files: int
    keys: list[str]

    def __str__(self) -> str:
        held = self.summary()
        return f"{counted(held['flows'], 'flow')}, {counted(held['runs'], 'run')} and {counted(self.files, 'file')}"

    def summary(self) -> dict[str, Any]:
        flows, runs = self.rows.get("flows_flow", 0), self.rows.get("runs_run", 0)
        return {"made_at": self.made_at.isoformat(), "flows": flows, "runs": runs, "files": self.files}


def table_entry(table: str) -> str:
    return f"{TABLES}{table}.jsonl"


def names_under(archive: ZipFile, folder: str) -> list[str]:
    return [name.removeprefix(folder) for name in archive.namelist() if name.startswith(folder)]


@contextmanager
def opened(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Once every byte has been checked. Raises Refusal, whose text calls the archive "it"."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise Refusal(f"It cannot be read: {error.strerror}.") from None
    with file:
        if file.read(len(ZIP_SIGNATURE)) != ZIP_SIGNATURE:
            raise Refusal("It is not a backup of Loop Studio.")
        try:
            archive = ZipFile(file)
        except DAMAGE:
            raise Refusal("It is cut short, or damaged near its end. Copy it again, or use another backup.") from None
        try:
            manifest = _checked(archive)
        except DAMAGE as error:
            raise Refusal(f"It is damaged ({error}). Copy it again, or use another backup.") from None
        yield archive, manifest


def _checked(archive: ZipFile) -> Manifest:
    manifest = _manifest(archive)
    wanted = {*map(table_entry, manifest.rows), *(KEYS + key for key in manifest.keys)}
    if wanted - {*archive.namelist()} or len(names_under(archive, FILES)) != manifest.files:
        raise BadZipFile("a part is missing")
    if name := archive.testzip():
        raise BadZipFile(f"{name} is not as it was written")
    return manifest


def _manifest(archive: ZipFile) -> Manifest:
    try:
        with archive.open(MANIFEST) as entry:
            text = entry.read(LARGEST_MANIFEST)
        if Header.model_validate_json(text).format > FORMAT:
            raise Refusal(NEWER)
        return Manifest.model_validate_json(text)
    except (KeyError, ValidationError):
        raise Refusal("It is not a backup of Loop Studio.") from None
