"""A user's file, and what sort of document it is."""

import io
import mimetypes
import re
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Literal

from graph.problems import Refusal

ZIP_SIGNATURE = b"PK\x03\x04"
OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"

Kind = Literal["pdf", "image", "word", "html", "email", "zip", "other"]

PDF = "application/pdf"
_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_SIGNATURES = {
    PDF: re.compile(rb"\s{0,8}%PDF-"),
    "image/png": re.compile(rb"\x89PNG"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
}
_EXTENSIONS = {
    ".pdf": PDF,
    ".png": "image/png",
    **dict.fromkeys((".jpg", ".jpeg"), "image/jpeg"),
    ".webp": "image/webp",
    **dict.fromkeys((".docx", ".docm"), _WORD),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "text/html"),
    ".eml": "message/rfc822",
    ".zip": "application/zip",
    ".md": "text/markdown",
}
_KINDS: dict[str, Kind] = {
    PDF: "pdf",
    **dict.fromkeys(("image/png", "image/jpeg", "image/webp"), "image"),
    _WORD: "word",
    **dict.fromkeys(("text/html", "application/xhtml+xml"), "html"),
    "message/rfc822": "email",
    "application/zip": "zip",
}
# Python's own table, without the machine's, so that a file is the same value on every machine.
_TYPES = mimetypes.MimeTypes().types_map[True]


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

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    @property
    def extension(self) -> str:
        return PurePath(self.name).suffix.lower()

    @property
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
