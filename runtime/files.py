"""Files and datasets as a step saves and opens them: `attempt.files` and `attempt.datasets`.

A file's value is {"$file": its SHA-256, "name", "type", "size"}. It is plain JSON, and the bytes stay in storage.
"""

import asyncio
import hashlib
import io
import mimetypes
import re
import shutil
from collections.abc import AsyncIterable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import IO, Any, Protocol

from graph.datasets import Dataset
from graph.values import check_json, describe, quote
from runtime.datasets.indexed import LARGEST_INLINE, DatasetWriter, IndexedDataset
from runtime.errors import StepError

FILE_KEY = "$file"
DIGEST = re.compile("[0-9a-f]{64}")

_ENTRIES_AT_ONCE = 100


class Storage(Protocol):
    """One workspace's files and datasets."""

    async def save_file(self, digest: str, size: int, content: IO[bytes]) -> None: ...

    def open_file(self, digest: str) -> IO[bytes]:
        """Raises FileNotFoundError. It may block."""

    async def save_dataset(self, dataset: IndexedDataset) -> Dataset: ...


def is_file(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get(FILE_KEY), str) and bool(DIGEST.fullmatch(value[FILE_KEY]))


def measure(file: IO[bytes]) -> tuple[str, int]:
    """The SHA-256 and the size of the whole file, which is left at its start."""
    file.seek(0)
    digest, size = hashlib.sha256(), 0
    while piece := file.read(2**16):
        digest.update(piece)
        size += len(piece)
    file.seek(0)
    return digest.hexdigest(), size


@dataclass(frozen=True)
class Files:
    storage: Storage

    async def save(self, name: str, content: bytes | IO[bytes], type: str | None = None) -> dict[str, Any]:
        """Gives the file's value. An open file must be seekable. `type` is by default guessed from the name."""
        file = io.BytesIO(content) if isinstance(content, bytes) else content
        digest, size = await asyncio.to_thread(measure, file)
        await self.storage.save_file(digest, size, file)
        type = type or mimetypes.guess_type(name)[0] or "application/octet-stream"
        return {FILE_KEY: digest, "name": name, "type": type, "size": size}

    async def open(self, file: Any) -> IO[bytes]:
        """The caller closes it, and reads it in a thread. Fails the attempt if the value is no file here."""
        if not is_file(file):
            raise StepError(f"A file was expected, but the value is {describe(file)}.", cause="not a file", retry=False)
        try:
            return await asyncio.to_thread(self.storage.open_file, file[FILE_KEY])
        except FileNotFoundError:
            name = quote(str(file.get("name") or file[FILE_KEY]))
            raise StepError(
                f"The file {name} is not in this workspace. Add it again.", cause="no such file", retry=False
            ) from None

    async def read(self, file: Any) -> bytes:
        with await self.open(file) as opened:
            return await asyncio.to_thread(opened.read)


@dataclass(frozen=True)
class Datasets:
    storage: Storage

    async def save(self, entries: Iterable[Any] | AsyncIterable[Any]) -> list[Any] | Dataset:
        """The list of those entries, to give as the step's output. A short one is a plain list.

        A plain iterable is consumed in a thread, so it may block.
        """
        with DatasetWriter() as writer:
            if isinstance(entries, AsyncIterable):
                batch = []
                async for entry in entries:
                    batch.append(entry)
                    if len(batch) == _ENTRIES_AT_ONCE:
                        await asyncio.to_thread(writer.extend, _checked(batch))
                        batch = []
                entries = batch
            await asyncio.to_thread(writer.extend, _checked(entries))
            dataset = await asyncio.to_thread(writer.finish)
        if dataset.size <= LARGEST_INLINE:
            return dataset.load(0, len(dataset))
        return await self.storage.save_dataset(dataset)


def _checked(entries: Iterable[Any]) -> Iterator[Any]:
    for entry in entries:
        try:
            check_json([entry])
        except ValueError as error:
            raise StepError(f"An entry of the list cannot be stored. {error}", retry=False) from None
        yield entry


class TemporaryStorage:
    """For runs that are not recorded. Files last as long as this object, so one run can hand them to the next."""

    @cached_property
    def _folder(self) -> "TemporaryDirectory[str]":
        return TemporaryDirectory(prefix="loopstudio-")

    async def save_file(self, digest: str, size: int, content: IO[bytes]) -> None:
        await asyncio.to_thread(self._write, Path(self._folder.name, digest), content)

    def open_file(self, digest: str) -> IO[bytes]:
        return Path(self._folder.name, digest).open("rb")

    async def save_dataset(self, dataset: IndexedDataset) -> Dataset:
        return dataset

    @staticmethod
    def _write(path: Path, content: IO[bytes]) -> None:
        # Under another name first, since another item may be reading an equal file.
        with NamedTemporaryFile(dir=path.parent, delete=False) as part:
            shutil.copyfileobj(content, part)
        Path(part.name).replace(path)
