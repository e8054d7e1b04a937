"""Where uploaded files wait while their request lasts."""

from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler


class FileOnDisk(UploadedFile):  # type: ignore[type-arg]
    """Django closes it when the response has been sent."""

    def __init__(self, name: str, path: Path) -> None:
        super().__init__(None, name, size=0)
        self.path = path

    def close(self) -> None:
        self.path.unlink(missing_ok=True)

    __del__ = close


class ClosingUploadHandler(FileUploadHandler):
    """Django's own keeps each file open, and a process may often have only 1,024 open files."""

    def new_file(self, *arguments: Any, **options: Any) -> None:
        super().new_file(*arguments, **options)
        # `file_complete` closes it. Under the name `file`, Django does so if the upload breaks off.
        self.file = NamedTemporaryFile(prefix="loopstudio-", delete=False)  # noqa: SIM115
        self._upload = FileOnDisk(str(self.file_name), Path(self.file.name))

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.file.write(raw_data)

    def file_complete(self, file_size: int) -> FileOnDisk:
        self.file.close()
        self._upload.size = file_size
        return self._upload
