"""Whole files as items."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from graph.problems import Refusal
from graph.values import quote
from runtime.datasets.indexed import indexed
from runtime.documents.contents import text_of
from runtime.documents.decoding import decode
from runtime.documents.file import File
from runtime.tables.notes import some
from runtime.tables.table import MAX_UNPACKED, Reading, StoredTable, Table, TableError


def is_pdf(file: File) -> bool:
    return file.head(5) == b"%PDF-" or file.name.lower().endswith(".pdf")


def read_documents(files: Sequence[File], reading: Reading) -> StoredTable:
    notes: list[str] = []
    rows = indexed(_documents(files, reading, notes))
    return Table(rows, ["name", "text"], notes, Reading("documents", reading.encoding))


def _documents(files: Sequence[File], reading: Reading, notes: list[str]) -> Iterator[dict[str, str]]:
    """Adds to `notes` as it goes."""
    size = 0
    for file in files:
        name = PurePath(file.name).name
        try:
            text, doubts = _pdf_text(file) if is_pdf(file) else _plain_text(file, reading.encoding)
        except Refusal as error:
            raise TableError(f"{quote(name)} cannot be read. {error}") from None
        if (size := size + len(text)) > MAX_UNPACKED:
            raise TableError(f"The documents hold more than {MAX_UNPACKED >> 20} MB of text. Give fewer at a time.")
        yield {"name": name, "text": text}
        notes += (f"{name}: {doubt}" for doubt in doubts)


def _plain_text(file: File, encoding: str | None) -> tuple[str, list[str]]:
    decoded, notes = decode(file, encoding)
    text = decoded.whole()
    return text.replace("\r\n", "\n"), notes if text.strip() else ["The file holds no text."]


def _pdf_text(file: File) -> tuple[str, list[str]]:
    pages = text_of(file, None).pages
    if not any(pages):
        raise TableError("It holds no text, and may be a scan. Run it through text recognition (OCR) first.")
    blank = [str(number) for number, text in enumerate(pages, 1) if not text]
    notes = [f"No text was found on page{'s' * (len(blank) > 1)} {some(blank)}. Scans and pictures are not read."]
    return "\n\n".join(filter(None, pages)), notes if blank else []
