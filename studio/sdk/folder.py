"""The files that `output_file` saves from Python, under the working directory."""

import asyncio
import pathlib

from graph.values import quote
from runtime.errors import StepError
from runtime.memory import MemoryJournal
from runtime.records import Path
from studio.whole_files import whole_file

CAUSE = "the file name cannot be used"


class Folder:
    def __init__(self) -> None:
        self.root = pathlib.Path.cwd().resolve()
        self._saved: dict[str, Path] = {}
        self._writing = asyncio.Lock()

    @property
    def names(self) -> list[str]:
        """In the order in which a sequential run saves them."""
        return sorted(self._saved, key=self._saved.__getitem__)

    def name_of(self, path: str) -> str:
        """The path from the folder, links followed. Raises StepError if it leads outside."""
        try:
            return (self.root / path).resolve().relative_to(self.root).as_posix()
        except (ValueError, OSError, RuntimeError):
            message = f"The file {quote(path)} is not under the working directory, {self.root}."
            raise StepError(message, cause=CAUSE, retry=False) from None

    async def save(self, name: str, data: bytes, order: Path) -> None:
        """Of several files with one name, the last in `order` is kept."""
        async with self._writing:
            if order >= self._saved.get(name, ()):
                await asyncio.to_thread(self._write, name, data)
                self._saved[name] = order

    def _write(self, name: str, data: bytes) -> None:
        path = self.root / self.name_of(name)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with whole_file(path) as file:
                file.write(data)
        except OSError as error:
            raise StepError(f"The file {path} cannot be written: {error.strerror}.", cause=CAUSE, retry=False) from None


class Unrecorded(MemoryJournal):
    """The journal of a run that leaves nothing behind but the files that it is asked for."""

    def __init__(self, folder: Folder) -> None:
        super().__init__()
        self.folder = folder

    async def add_file(self, name: str, data: bytes, order: Path) -> None:
        await self.folder.save(name, data, order)
