"""The files that `output_file` saves from Python, under the working directory."""

import asyncio
import pathlib
import shutil
from collections.abc import Callable
from contextlib import suppress

from graph.values import quote
from runtime.documents.file import File
from runtime.errors import StepError
from runtime.memory import MemoryJournal
from runtime.output_files import Content, OutputFile, as_on_disk, renames_for
from runtime.records import ItemPath
from studio.whole_files import whole_file

CAUSE = "the file name cannot be used"


class Folder:
    def __init__(self) -> None:
        self.root = pathlib.Path.cwd().resolve()
        self._names: dict[ItemPath, str] = {}
        self._holders: dict[str, OutputFile] = {}
        self._writing = asyncio.Lock()

    @property
    def names(self) -> list[str]:
        """In the order in which a sequential run saves them."""
        return [name for _, name in sorted(self._names.items())]

    def name_of(self, path: str) -> str:
        """The path from the folder, links followed. Raises StepError if it leads outside."""
        try:
            return (self.root / path).resolve().relative_to(self.root).as_posix()
        except (ValueError, OSError, RuntimeError):
            message = f"The file {quote(path)} is not under the working directory, {self.root}."
            raise StepError(message, cause=CAUSE, retry=False) from None

    async def save(self, file: OutputFile, data: Content) -> None:
        await self._change(lambda: self._save(file, data), file.wanted)

    async def forget(self, start: ItemPath) -> None:
        await self._change(lambda: self._remove([order for order in self._names if order[: len(start)] == start]))

    async def _change(self, change: Callable[[], None], name: str = "") -> None:
        try:
            async with self._writing:
                await asyncio.to_thread(change)
        except OSError as error:
            message = f"The file {error.filename or self.root / name} cannot be written: {error.strerror}."
            raise StepError(message, cause=CAUSE, retry=False) from None

    def _save(self, file: OutputFile, data: Content) -> None:
        if file.order in self._names and self._holder_of(self._names[file.order]) != file:
            self._remove([file.order])
        *making_way, (_, name) = renames_for(file, self._holder_of)
        self._rename(making_way)
        path = self.root / self.name_of(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(path) as written, File(name, data).open() as content:
            shutil.copyfileobj(content, written)
        self._note(file, name)

    def _remove(self, orders: list[ItemPath]) -> None:
        freed = set()
        for order in orders:
            name = self._names.pop(order)
            freed.add(self._holders.pop(as_on_disk(name)).wanted)
            (self.root / name).unlink(missing_ok=True)
        in_order = sorted(self._holders.values(), key=lambda file: file.order) if freed else []
        for heir in {file.wanted: file for file in in_order if file.wanted in freed}.values():
            self._rename(renames_for(heir, self._holder_of))

    def _rename(self, renames: list[tuple[OutputFile, str]]) -> None:
        for file, name in renames:
            before = self._names[file.order]
            # The script itself may have moved it.
            with suppress(FileNotFoundError):
                (self.root / before).replace(self.root / name)
            del self._holders[as_on_disk(before)]
            self._note(file, name)

    def _holder_of(self, name: str) -> OutputFile | None:
        return self._holders.get(as_on_disk(name))

    def _note(self, file: OutputFile, name: str) -> None:
        self._names[file.order], self._holders[as_on_disk(name)] = name, file


class Unrecorded(MemoryJournal):
    """The journal of a run that leaves nothing behind but the files that it is asked for."""

    def __init__(self, folder: Folder) -> None:
        super().__init__()
        self.folder = folder

    async def add_file(self, file: OutputFile, data: Content) -> None:
        await self.folder.save(file, data)

    async def forget_files(self, start: ItemPath) -> None:
        await self.folder.forget(start)
