"""Picks a file's reader, and stores the rows as a dataset while they are read."""

import errno
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path, PurePath
from tempfile import NamedTemporaryFile

from graph.cells import NotationEvidence
from graph.values import quote
from runtime.datasets.indexed import DatasetWriter, TemporaryDataset
from runtime.documents.decoding import Text, decode
from runtime.documents.file import OFFICE_SIGNATURE, ZIP_SIGNATURE, File
from runtime.subprocesses import read_alone
from runtime.tables.delimited import read_delimited
from runtime.tables.documents import is_pdf, read_documents
from runtime.tables.entries import read_json, read_json_lines, read_lines
from runtime.tables.notation import evidence_in, with_notation
from runtime.tables.table import (
    AUTOMATIC,
    MAX_BYTES,
    Format,
    Reading,
    StoredTable,
    StreamedTable,
    TableError,
    errors_carry,
    with_rows,
)

_FORMATS: dict[str, Format] = {
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    ".json": "json",
}
_LINE_READERS = {"jsonl": read_json_lines, "lines": read_lines}
_ADVICE = {
    **dict.fromkeys((".docx", ".doc", ".odt", ".rtf", ".pages", ".pptx"), "Save it as PDF or as plain text."),
    ".numbers": "Export it as an Excel workbook or as CSV.",
    ".zip": "Unpack it, and give the files inside.",
}
_UNREADABLE = {b"\x1f\x8b": "a compressed archive", b"\x89PNG": "an image", b"\xff\xd8\xff": "an image"}
# Text of this size cannot take much memory, whatever it holds, and is not worth a process.
_SMALL = 8 * 2**20
_HEAD = 4096
_MARKUP = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*+(?:<|MIME-Version:)")
_OPENING_FENCE = re.compile(r"```\w*(?=[\r\n])")


def read_list(name: str, data: bytes, reading: Reading = AUTOMATIC) -> StoredTable:
    return read_files([File(name, data)], reading)


def read_files(files: Sequence[File], reading: Reading = AUTOMATIC) -> StoredTable:
    """One file as a list, or several as a list of documents."""
    if (size := sum(file.size for file in files)) > MAX_BYTES:
        subject = "The file is" if len(files) == 1 else "Together, the files are"
        raise TableError(f"{subject} larger than {MAX_BYTES // 2**20} MB. Split the list into smaller parts.")
    formats = [_format_of(file) for file in files]
    if len(files) > 1 and reading.format != "documents":
        if reading.format:
            raise TableError("Several files can only be read as one document each. Give a list in one file.")
        for file, found in zip(files, formats, strict=True):
            if found not in ("lines", "documents"):
                raise TableError(
                    f"Several files are read as one document each, but {quote(file.name)} is a list. "
                    "Give it on its own, or give only text, Markdown and PDF files."
                )
    reading = replace(reading, format=reading.format or (formats[0] if len(files) == 1 else "documents"))
    is_plain = reading.format != "workbook" and size <= _SMALL and not any(map(is_pdf, files))
    with errors_carry(reading):
        table = _read(files, reading) if is_plain else _read_in_subprocess(files, reading)
    if reading.sheet and reading.format != "workbook":
        table.notes.append(f"The sheet {quote(reading.sheet)} was not looked for, since this is no workbook.")
    if reading.list and not table.lists:
        table.notes.append(f"The list {quote(reading.list)} was not looked for, since this is no JSON object.")
    return table


def _read_in_subprocess(files: Sequence[File], reading: Reading) -> StoredTable:
    """The rows come back in a temporary file, and stay there."""
    with NamedTemporaryFile(prefix="loopstudio-") as rows:
        table, length, digest, size = read_alone(partial(_read_into, Path(rows.name), files, reading))
        return with_rows(table, TemporaryDataset(os.fdopen(os.dup(rows.fileno()), "rb"), length, digest, size))


def _read_into(path: Path, files: Sequence[File], reading: Reading) -> tuple[StreamedTable, int, str, int]:
    table = _read(files, reading)
    with path.open("r+b") as file:
        file.writelines(chain(table.rows.json_pieces(), table.rows.index_pieces()))
    return with_rows(table, ()), len(table.rows), table.rows.digest, table.rows.size


def _read(files: Sequence[File], reading: Reading) -> StoredTable:
    try:
        if reading.format == "documents":
            return read_documents(files, reading)
        if reading.format == "workbook":
            from runtime.tables.workbooks import read_workbook

            return read_workbook(files[0], reading)
        return _stored(_read_text(files[0], reading), reading)
    except UnicodeDecodeError:
        # The whole text was decoded once before.
        raise TableError("The file changed while it was being read. Try again once it is complete.") from None
    except OSError as error:
        advice = " Free some space in the temporary folder." if error.errno == errno.ENOSPC else ""
        raise TableError(f"The file could not be read: {error.strerror or error}.{advice}") from None


def _stored(table: StreamedTable, chosen: Reading) -> StoredTable:
    """Goes through the rows once, in which it also finds their notation and their columns."""
    evidence, columns = NotationEvidence(), dict.fromkeys(table.columns)
    with DatasetWriter() as writer:
        for page in evidence_in(table, evidence):
            writer.extend(page)
            if not table.columns:
                columns.update(dict.fromkeys(key for row in page if isinstance(row, dict) for key in row))
        stored = with_rows(table, writer.finish())
    return with_notation(replace(stored, columns=list(columns)), evidence, chosen)


def _format_of(file: File) -> Format:
    """By its first bytes, since a workbook is often renamed to .csv, or else by its extension."""
    if advice := _ADVICE.get(_extension(file)):
        raise TableError(f"{quote(file.name)} is in a format that cannot be read. {advice}")
    head = file.head(_HEAD)
    for signature, kind in _UNREADABLE.items():
        if head.startswith(signature):
            raise TableError(f"{quote(file.name)} is {kind}. Give a sheet, JSON, text, Markdown or a PDF.")
    if head.startswith((ZIP_SIGNATURE, OFFICE_SIGNATURE)):
        return "workbook"
    found = "documents" if is_pdf(file) else _FORMATS.get(_extension(file), "lines")
    # Many systems name CSV .xls so that it opens in Excel. Others give that name to a web page or to XML.
    is_text = bool(head) and not _MARKUP.match(head)
    return "csv" if found == "workbook" and is_text else found


def _read_text(file: File, reading: Reading) -> StreamedTable:
    text, notes = decode(file, reading.encoding)
    encoding = text.encoding
    reading = replace(reading, encoding=encoding, sheet=None)
    if reading.format != "lines" and (fenced := _inside_fence(text)):
        text = fenced
        notes.append("Skipped the Markdown code fence around the contents.")
    if reading.format == "json":
        table = read_json(text, Reading("json", encoding, list=reading.list))
    elif reading.format in _LINE_READERS:
        table = replace(_LINE_READERS[reading.format](text), reading=Reading(reading.format, encoding))
    else:
        table = read_delimited(text, replace(reading, list=None), expects_tabs=_extension(file) == ".tsv")
        if _FORMATS.get(_extension(file)) == "workbook":
            notes.append("The file is named as a workbook, but holds text, and was read as CSV.")
    return replace(table, notes=notes + table.notes)


def _inside_fence(text: Text) -> Text | None:
    if not (fence := _OPENING_FENCE.match(text.head(_HEAD))):
        return None
    position, end = 0, None
    for piece in text.pieces():
        if filled := piece.rstrip():
            end = position + len(filled) - len("```") if filled.endswith("```") else None
        position += len(piece)
    return None if end is None else text.part(fence.end(), end)


def _extension(file: File) -> str:
    return PurePath(file.name).suffix.lower()
