"""A user's file, and what sort of document it is."""

import hashlib
import io
import mimetypes
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, Literal

from graph.problems import Refusal

# Of one list's documents.
MAX_FILES = 5000
MAX_TOTAL_BYTES = 2 * 2**30

ZIP_SIGNATURE = b"PK\x03\x04"
OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"

Kind = Literal["pdf", "image", "word", "html", "email", "zip", "other"]

PDF = "application/pdf"
_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_SIGNATURES = {
    PDF: re.compile(rb"\s{0,8}%PDF-"),
    "image/png": re.compile(rb"\x89PNG"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
}
_EXTENSIONS = {
    ".pdf": PDF,
    ".png": "image/png",
    **dict.fromkeys((".jpg", ".jpeg"), "image/jpeg"),
    ".webp": "image/webp",
    ".gif": "image/gif",
    **dict.fromkeys((".docx", ".docm"), _WORD),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "text/html"),
    ".eml": "message/rfc822",
    ".zip": "application/zip",
    ".md": "text/markdown",
}
_KINDS: dict[str, Kind] = {
    PDF: "pdf",
    **dict.fromkeys(("image/png", "image/jpeg", "image/webp", "image/gif"), "image"),
    _WORD: "word",
    **dict.fromkeys(("text/html", "application/xhtml+xml"), "html"),
    "message/rfc822": "email",
    "application/zip": "zip",
}
# Python's own table, without the machine's, so that a file is the same value on every machine.
_TYPES = mimetypes.MimeTypes().types_map[True]


def measure(file: IO[bytes]) -> tuple[str, int]:
    """The SHA-256 and the size of the whole file, which is left at its start."""
    file.seek(0)
    digest, size = hashlib.sha256(), 0
    while piece := file.read(2**16):
        digest.update(piece)
        size += len(piece)
    file.seek(0)
    return digest.hexdigest(), size


class DocumentError(Refusal):
    """The file cannot be read. The message says why, and what to do."""


@dataclass(frozen=True)
class File:
    name: str
    content: bytes | Path
    """A path must lead to a regular file, since it is read several times, and perhaps by another process."""
    label: str = ""
    """The media type that it came with, which counts where neither its bytes nor its name tell."""
    page: int | None = None
    """Of a PDF, the one page that is meant, from 1."""
    folder: str | None = None
    """Where it lay within a zip or a folder: "" at the top, and None if it came on its own. It is only ever text."""
    top: str = ""
    """A folder that holds all the files, and is therefore no part of `folder`."""

    @property
    def base_name(self) -> str:
        return PurePath(self.name).name if self.folder is None else self.name

    @property
    def path(self) -> str:
        """As its owner knows it."""
        return f"{self.folder}/{self.base_name}" if self.folder else self.base_name

    @cached_property
    def digest(self) -> str:
        with self.open() as file:
            return measure(file)[0]

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    @property
    def extension(self) -> str:
        return PurePath(self.name).suffix.lower()

    @cached_property
    def type(self) -> str:
        """Its media type: by its first bytes, since pictures and PDFs are often misnamed, or else by its name."""
        head = self.head(16)
        found = next((type for type, signature in _SIGNATURES.items() if signature.match(head)), None)
        named = _EXTENSIONS.get(self.extension) or self.label or _TYPES.get(self.extension)
        return found or named or "application/octet-stream"

    @property
    def kind(self) -> Kind:
        return _KINDS.get(self.type, "other")

    def open(self) -> IO[bytes]:
        return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")

    def head(self, size: int) -> bytes:
        with self.open() as file:
            return file.read(size)

    def read(self) -> bytes:
        return self.head(-1)
