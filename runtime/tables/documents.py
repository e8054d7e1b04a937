"""Whole files as items."""

from collections.abc import Sequence
from pathlib import PurePath

from graph.values import quote
from runtime.tables.decoding import decode
from runtime.tables.notes import some
from runtime.tables.table import MAX_UNPACKED, File, Reading, Table, TableError


def is_pdf(file: File) -> bool:
    return file.data.startswith(b"%PDF-") or file.name.lower().endswith(".pdf")


def read_documents(files: Sequence[File], reading: Reading) -> Table:
    rows, size = [], 0
    notes: list[str] = []
    for file in files:
        name = PurePath(file.name).name
        try:
            text, doubts = _pdf_text(file.data) if is_pdf(file) else _plain_text(file.data, reading.encoding)
        except TableError as error:
            raise TableError(f"{quote(name)} cannot be read. {error}") from None
        if (size := size + len(text)) > MAX_UNPACKED:
            raise TableError(f"The documents hold more than {MAX_UNPACKED >> 20} MB of text. Give fewer at a time.")
        rows.append({"name": name, "text": text})
        notes += (f"{name}: {doubt}" for doubt in doubts)
    return Table(rows, ["name", "text"], notes, Reading("documents", reading.encoding))


def _plain_text(data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    text, _, notes = decode(data, encoding)
    return text.replace("\r\n", "\n"), notes if text.strip() else ["The file holds no text."]


def _pdf_text(data: bytes) -> tuple[str, list[str]]:
    from runtime.tables.pdfs import page_texts

    pages = page_texts(data)
    if not any(pages):
        raise TableError("It holds no text, and may be a scan. Run it through text recognition (OCR) first.")
    blank = [str(number) for number, text in enumerate(pages, 1) if not text]
    notes = [f"No text was found on page{'s' * (len(blank) > 1)} {some(blank)}. Scans and pictures are not read."]
    return "\n\n".join(filter(None, pages)), notes if blank else []
