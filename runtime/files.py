"""Files and datasets as a step saves and opens them: `attempt.files` and `attempt.datasets`."""

import asyncio
import io
import mimetypes
import shutil
from collections.abc import AsyncIterable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import IO, Any, Protocol, TypeVar

from graph.datasets import Dataset
from graph.files import FILE_KEY, file_value, is_file
from graph.problems import Refusal
from graph.values import check_json, describe, quote
from runtime.datasets.indexed import LARGEST_INLINE, DatasetWriter, IndexedDataset
from runtime.documents.file import File, measure
from runtime.documents.reading import one_page_of
from runtime.errors import StepError

_ENTRIES_AT_ONCE = 100

Result = TypeVar("Result")


class Storage(Protocol):
    """One workspace's files and datasets."""

    async def save_file(self, digest: str, size: int, content: IO[bytes]) -> None: ...

    def file_path(self, digest: str) -> Path:
        """Where the file is, if the workspace has it."""

    async def save_dataset(self, dataset: IndexedDataset) -> Dataset: ...


async def from_reader(file: File, job: Future[Result]) -> Result:
    """Awaits a job of `runtime.documents.reading`, and fails the attempt if the file cannot be read."""
    try:
        return await asyncio.wrap_future(job)
    except Refusal as refusal:
        message = f"{quote(file.name)} cannot be read. {refusal}"
        raise StepError(message, cause="a file cannot be read", retry=False) from None


@dataclass(frozen=True)
class Files:
    storage: Storage

    async def save(self, name: str, content: bytes | IO[bytes], type: str | None = None) -> dict[str, Any]:
        """Gives the file's value. An open file must be seekable. `type` is by default guessed from the name."""
        file = io.BytesIO(content) if isinstance(content, bytes) else content
        digest, size = await asyncio.to_thread(measure, file)
        await self.storage.save_file(digest, size, file)
        type = type or mimetypes.guess_type(name)[0] or "application/octet-stream"
        return file_value(digest, name, type, size)

    async def find(self, file: Any) -> File:
        """For `runtime.documents.reading`. Fails the attempt if the value is no file here."""
        if not is_file(file):
            raise StepError(f"A file was expected, but the value is {describe(file)}.", cause="not a file", retry=False)
        name, path, page = (
            str(file.get("name") or file[FILE_KEY]),
            self.storage.file_path(file[FILE_KEY]),
            file.get("page"),
        )
        if not await asyncio.to_thread(path.is_file):
            message = f"The file {quote(name)} is not in this workspace. Add it again."
            raise StepError(message, cause="no such file", retry=False)
        return File(name, path, str(file.get("type") or ""), page if type(page) is int else None)

    async def content(self, file: Any) -> bytes | Path:
        """Where its bytes are, which must not be changed. One page of a PDF comes as the bytes of a PDF of its own."""
        found = await self.find(file)
        return found.content if found.page is None else await from_reader(found, one_page_of(found))

    async def open(self, file: Any) -> IO[bytes]:
        """The caller closes it, and reads it in a thread."""
        return await asyncio.to_thread(File("", await self.content(file)).open)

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
        await asyncio.to_thread(self._write, self.file_path(digest), content)

    def file_path(self, digest: str) -> Path:
        return Path(self._folder.name, digest)

    async def save_dataset(self, dataset: IndexedDataset) -> Dataset:
        return dataset

    @staticmethod
    def _write(path: Path, content: IO[bytes]) -> None:
        # Under another name first, since another item may be reading an equal file.
        with NamedTemporaryFile(dir=path.parent, delete=False) as part:
            shutil.copyfileobj(content, part)
        Path(part.name).replace(path)
