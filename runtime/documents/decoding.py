"""Bytes to text, which is read as a stream, as often as it is needed."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import IO, NamedTuple

from graph.values import quote
from runtime.documents.file import DocumentError, File

PIECE = 2**17

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_SAMPLE = 8192
# As a stream, these would insist on a byte order mark.
_UNMARKED = {"utf-16": "utf-16-le", "utf-32": "utf-32-le"}


@dataclass(frozen=True)
class Text:
    """A file's text, or the characters from `start` up to `stop` of it."""

    file: File
    encoding: str
    mark_size: int
    """In bytes, of its byte order mark."""
    errors: str = "strict"
    start: int = 0
    stop: int | None = None

    def part(self, start: int, stop: int | None = None) -> "Text":
        return replace(self, start=self.start + start, stop=self.stop if stop is None else self.start + stop)

    def pieces(self, *, whole_lines: bool = True) -> Iterator[str]:
        with self._opened() as stream:
            position = 0
            while (self.stop is None or position < self.stop) and (piece := stream.read(PIECE)):
                piece += stream.readline() if whole_lines else ""
                if wanted := piece[max(self.start - position, 0) : None if self.stop is None else self.stop - position]:
                    yield wanted
                position += len(piece)

    def head(self, length: int) -> str:
        return self.part(0, length if self.stop is None else min(length, self.stop - self.start)).whole()

    def whole(self) -> str:
        return "".join(self.pieces(whole_lines=False))

    @contextmanager
    def _opened(self) -> Iterator[IO[str]]:
        with self.file.open() as file:
            file.seek(self.mark_size)
            with io.TextIOWrapper(file, _UNMARKED.get(self.encoding, self.encoding), self.errors, newline="") as stream:
                yield stream


class Decoded(NamedTuple):
    text: Text
    notes: list[str]
    """On anything that was assumed to get the text."""


def decode(file: File, encoding: str | None) -> Decoded:
    chosen = codec(encoding) if encoding else None
    if not file.size:
        return Decoded(Text(file, chosen or "utf-8", 0), [])
    text = next(filter(_is_readable, _candidates(file, chosen)), None)
    if text is None or _is_binary(text.head(_SAMPLE)):
        raise DocumentError("The file does not look like text. If it is, save it as UTF-8, or name its encoding.")
    shown = re.sub(r"^cp(?=125\d$)", "Windows-", text.encoding)
    notes = []
    if chosen and not text.encoding.startswith(chosen.removesuffix("-sig")):
        notes.append(f"The file is not in {encoding}, so it was read as {shown}.")
    elif not text.encoding.startswith("utf"):
        advice = "" if chosen else " If letters look wrong, save it as UTF-8, or name its encoding."
        notes.append(f"The file is not Unicode, and was read as {shown}.{advice}")
    if text.errors == "replace":
        notes.append("Some bytes could not be read, and became \ufffd.")
    return Decoded(text, notes)


def _candidates(file: File, chosen: str | None) -> Iterator[Text]:
    """The likeliest first. Only if no encoding fits are bytes replaced."""
    from bs4.dammit import EncodingDetector

    head = file.head(4)
    rest, marked = EncodingDetector.strip_byte_order_mark(head)
    usual = [Text(file, codec(name), len(head) - len(rest)) for name in (marked, chosen or "utf-8", "cp1252") if name]
    yield from usual
    for name in EncodingDetector(_beyond_ascii(file)).encodings:
        try:
            guess = codec(name)
        except DocumentError:
            continue
        yield replace(usual[0], encoding=guess)
    yield from (replace(text, errors="replace") for text in usual if text.encoding != "ascii")


def _beyond_ascii(file: File) -> bytes:
    """A sample from which to guess the encoding, since a long file may begin with nothing but ASCII."""
    with file.open() as stream:
        while (piece := stream.read(PIECE)) and piece.isascii():
            pass
        return piece + stream.readline(PIECE)


def _is_readable(text: Text) -> bool:
    try:
        for _ in text.pieces(whole_lines=False):
            pass
    except ValueError:
        return False
    return True


def codec(name: str) -> str:
    try:
        # Looking the name up is not enough: that also finds codecs such as base64, which do not give text.
        "".encode(name)
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise DocumentError(f"There is no encoding called {quote(name)}. Try utf-8, cp1250 or shift_jis.") from None


def _is_binary(sample: str) -> bool:
    # Real exports hold the odd NUL, while a tenth of arbitrary bytes are control characters.
    return len(_CONTROL.findall(sample)) > max(3, len(sample) // 20)


def lines_in(pieces: Iterator[str]) -> Iterator[str]:
    """With their ends. Each piece must end with a whole line."""
    for piece in pieces:
        # StringIO is the quicker, but holds a copy at four bytes a character.
        yield from io.StringIO(piece, "") if len(piece) < 4 * PIECE else (line[0] for line in _LINE.finditer(piece))
