"""A reply's bytes as they arrive, and the file that they are if they are no text."""

import asyncio
import mimetypes
import re
from collections.abc import Mapping
from contextlib import ExitStack
from email.message import Message
from email.utils import collapse_rfc2231_value
from pathlib import Path, PurePosixPath
from tempfile import NamedTemporaryFile
from typing import IO
from urllib.parse import unquote

from runtime.documents.file import ZIP_SIGNATURE, File
from runtime.errors import StepError
from runtime.network.masking import Masks
from runtime.secrets import STAND_IN
from runtime.web.bodies import UNKNOWN_TYPE, NotText, checked_type, is_text_type, text_of

LARGEST_TEXT_MB, LARGEST_FILE_MB = 20, 100
# More than this goes to disk, so that a thousand downloads at once take little memory.
LARGEST_IN_MEMORY = 100_000
# Any large file holds a shorter secret by chance.
SHORTEST_SOUGHT = 6

_SAMPLE, _PIECE = 2**16, 2**18
# In bytes, before an extension is added.
_LONGEST_NAME = 200
# With the marks that reverse the direction of writing, by which "exe.pdf" can be made of "fdp.exe".
_UNFIT_IN_NAME = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SIGNATURES = {
    "image/tiff": re.compile(rb"II\*\0|MM\0\*"),
    "application/gzip": re.compile(rb"\x1f\x8b"),
    "text/html": re.compile(rb"\s*<(?:!doctype html|html)", re.IGNORECASE),
}
_OFFICE = "application/vnd.openxmlformats-officedocument."
_OFFICE_START = re.compile(rb"PK\x03\x04.{26}(?:\[Content_Types\]|_rels/|docProps/|word/|xl/|ppt/)", re.DOTALL)
_OFFICE_FORMATS = {
    _OFFICE + "wordprocessingml.document": (b"word/document", ".docx"),
    _OFFICE + "spreadsheetml.sheet": (b"xl/workbook", ".xlsx"),
    _OFFICE + "presentationml.presentation": (b"ppt/presentation", ".pptx"),
}
_VAGUE_TYPE = re.compile(r"octet-stream|download|unknown|/binary$")
# Python's own table, without the machine's, so that a file is the same value on every machine.
_TYPES = mimetypes.MimeTypes()
for _type, _extension in {"image/webp": ".webp", "application/gzip": ".gz"}.items():
    _TYPES.add_type(_type, _extension)
for _type, (_, _extension) in _OFFICE_FORMATS.items():
    _TYPES.add_type(_type, _extension)


class Download:
    """Holds the body of one attempt's latest reply."""

    def __init__(self, *, is_file: bool) -> None:
        """`is_file` says that it is kept as a file even if it is text."""
        self._is_file, self._closing = is_file, ExitStack()
        self._held = bytearray()
        self._spilled: IO[bytes] | None = None
        self._size = 0

    def close(self) -> None:
        """It can then take another reply."""
        self._closing.close()
        self._held, self._spilled, self._size = bytearray(), None, 0

    @property
    def content(self) -> bytes | Path:
        return Path(self._spilled.name) if self._spilled else bytes(self._held)

    async def add(self, piece: bytes, content_type: str) -> None:
        before, self._size = self._size, self._size + len(piece)
        check_size(self._size)
        self._held += piece
        if self._size > LARGEST_IN_MEMORY:
            await asyncio.to_thread(self._spill)
        is_past_text = before <= LARGEST_TEXT_MB * 2**20 < self._size and not self._is_file
        if is_past_text and await asyncio.to_thread(starts_as_text, File("", self.content), content_type):
            raise _too_large(f"text of more than {LARGEST_TEXT_MB} MB", ", or set Read as to File")

    def _spill(self) -> None:
        if not self._spilled:
            self._spilled = self._closing.enter_context(NamedTemporaryFile(prefix="loopstudio-"))  # noqa: SIM115
        self._spilled.write(self._held)
        self._spilled.flush()
        self._held.clear()


def check_size(size: int) -> None:
    if size > LARGEST_FILE_MB * 2**20:
        raise _too_large(f"larger than {LARGEST_FILE_MB} MB")


def _too_large(what: str, alternative: str = "") -> StepError:
    message = f"The reply is {what}. Ask the service for less at a time{alternative}."
    return StepError(message, cause=f"the reply is {what}", retry=False)


def starts_as_text(body: File, content_type: str) -> bool:
    try:
        # Up to a line's end, since half a character would count against it.
        sample = body.head(_SAMPLE)
        text_of(sample.rpartition(b"\n")[0] or sample, content_type)
    except NotText:
        return False
    return True


def as_file(content: bytes | Path, headers: Mapping[str, str], address: str, masks: Masks, *, is_text: bool) -> File:
    """Its `label` is its type. `address` is where it came from, masked."""
    name = name_in(masks.text(headers.get("content-disposition", "")), address, masks)
    type = _type_of(File(name, content), masks.text(headers.get("content-type", "")), is_text)
    extension = _TYPES.guess_extension(type) if type != UNKNOWN_TYPE and _named_type(name) != type else None
    return File(name + (extension or ""), content, type)


def name_in(disposition: str, address: str, masks: Masks) -> str:
    header = Message()
    header["content-disposition"] = disposition
    given = [value for key, value in header.get_params([], "content-disposition") if key == "filename"]
    # The last is `filename*` if there is one, which alone can hold any letter.
    names = [collapse_rfc2231_value(value) for value in reversed(given)]
    for written in (*names, unquote(address.partition("?")[0].rpartition("/")[2])):
        path = masks.text(_UNFIT_IN_NAME.sub("", written))
        name = re.split(r"[/\\]", path)[-1].replace(":", "-").strip(". ")
        if name and not STAND_IN.search(path):
            return name.encode()[:_LONGEST_NAME].decode(errors="ignore")
    return "file"


def _type_of(file: File, content_type: str, is_text: bool) -> str:
    """By its bytes, or else by a label that they do not belie, or else by its name."""
    head = file.head(_SAMPLE)
    if (found := File("", head).type) != UNKNOWN_TYPE:
        return found
    if signed := next((type for type, signature in _SIGNATURES.items() if signature.match(head)), None):
        return signed
    if _OFFICE_START.match(head):
        with file.open() as content:
            # A zip ends with the list of its parts.
            content.seek(max(0, file.size - _SAMPLE))
            ends = head + content.read()
        if office := next((type for type, (part, _) in _OFFICE_FORMATS.items() if part in ends), None):
            return office
    for type in checked_type(content_type), _named_type(file.name):
        if type and not _VAGUE_TYPE.search(type) and (is_text or not is_text_type(type)):
            return type
    return "application/zip" if head.startswith(ZIP_SIGNATURE) else UNKNOWN_TYPE


def _named_type(name: str) -> str | None:
    return _TYPES.types_map[True].get(PurePosixPath(name).suffix.lower())


def check_for_secrets(file: File, masks: Masks) -> None:
    """A file cannot be masked, since other bytes in the secret's place would damage it."""
    sought = masks.of_at_least(SHORTEST_SOUGHT)
    if not sought.reach:
        return
    text = ""
    with file.open() as content:
        while piece := content.read(_PIECE):
            # Without NULs, UTF-16 reads as ASCII does.
            text = text[-sought.reach :] + piece.replace(b"\0", b"").decode("latin-1")
            if sought.finds(text):
                raise StepError(
                    "The service answered with a file that holds one of the workspace's secrets, so it was not kept. "
                    "A GET that is read as Page or document text gives a document's words, with the secret masked.",
                    cause="the reply is a file that holds a secret",
                    retry=False,
                )
