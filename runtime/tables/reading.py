"""Picks a file's reader, and stores the rows as a dataset while they are read."""

import errno
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from graph.cells import NotationEvidence
from graph.values import quote
from runtime.datasets.indexed import DatasetWriter, TemporaryDataset
from runtime.documents.archives import unpacked
from runtime.documents.contents import advice_for
from runtime.documents.decoding import Text, decode
from runtime.documents.file import OFFICE_SIGNATURE, ZIP_SIGNATURE, File
from runtime.subprocesses import read_alone
from runtime.tables.delimited import read_delimited
from runtime.tables.documents import read_documents, still_left_out
from runtime.tables.entries import read_json, read_json_lines, read_lines
from runtime.tables.notation import evidence_in, with_notation
from runtime.tables.table import (
    AUTOMATIC,
    DOCUMENT_FORMATS,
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
_GZIP_SIGNATURE = b"\x1f\x8b"
# Text of this size cannot take much memory, whatever it holds, and is not worth a process.
_SMALL = 8 * 2**20
_HEAD = 4096
_MARKUP = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*+(?:<|MIME-Version:)")
_OPENING_FENCE = re.compile(r"```\w*(?=[\r\n])")


def read_list(name: str, data: bytes, reading: Reading = AUTOMATIC) -> StoredTable:
    with errors_carry(reading), unpacked([File(name, data)]) as files:
        return read_files(files, reading)


def read_files(files: Sequence[File], reading: Reading = AUTOMATIC) -> StoredTable:
    """One file as a list, or documents as a list of them. Zips have been `unpacked` before."""
    reading = replace(reading, format=_format_for(files, reading.format))
    with errors_carry(reading):
        if reading.format in DOCUMENT_FORMATS:
            table = read_documents(files, reading)
        elif files[0].size > MAX_BYTES:
            raise TableError(f"The file is larger than {MAX_BYTES >> 20} MB. Split the list into smaller parts.")
        elif reading.format == "workbook" or files[0].size > _SMALL:
            table = _read_in_subprocess(files[0], reading)
        else:
            table = _read(files[0], reading)
    if reading.sheet and reading.format != "workbook":
        table.notes.append(f"The sheet {quote(reading.sheet)} was not looked for, since this is no workbook.")
    if reading.list and not table.lists:
        table.notes.append(f"The list {quote(reading.list)} was not looked for, since this is no JSON object.")
    return table


def like_earlier(files: Sequence[File], given: Reading, earlier: Reading) -> Reading:
    """Documents that replace others are read as those were, but for the options that are given anew."""
    leave_out = dict.fromkeys([*still_left_out(files, earlier.leave_out or ()), *(given.leave_out or ())])
    return replace(given, format=given.format or earlier.format, leave_out=list(leave_out))


def is_plain_text(files: Sequence[File]) -> bool:
    return len(files) == 1 and _format_of(files[0]) == "lines"


def _format_for(files: Sequence[File], chosen: Format | None) -> Format:
    if not files:
        raise TableError("The zip or folder holds no files, but for hidden ones.")
    first, *others = files
    if chosen == "pages" and not others and _format_of(first) != "documents":
        # A command's options hold for all its files, and a list has no pages.
        chosen = None
    if chosen in DOCUMENT_FORMATS:
        return chosen
    if others and chosen:
        raise TableError("Several files can only be read as one document each. Give a list in one file.")
    if others and all(_format_of(file) not in ("lines", "documents") for file in files):
        raise TableError(
            f"Several files are read as one document each, but {quote(first.base_name)} and the rest are lists. "
            "Give one on its own."
        )
    found = _format_of(first)
    if others or (first.folder is not None and found in ("lines", "documents") and not chosen):
        return "documents"
    if advice := advice_for(first):
        raise TableError(f"{quote(first.name)} is in a format that cannot be read. {advice}")
    if first.head(2) == _GZIP_SIGNATURE:
        raise TableError(f"{quote(first.name)} is a compressed archive. Unpack it, or pack its files as a zip.")
    return chosen or found


def _read_in_subprocess(file: File, reading: Reading) -> StoredTable:
    """The rows come back in a temporary file, and stay there while it is open."""
    with TemporaryDirectory(prefix="loopstudio-", ignore_cleanup_errors=True) as folder:
        table, length, digest, size = read_alone(partial(_read_into, path := Path(folder, "rows"), file, reading))
        return with_rows(table, TemporaryDataset(path.open("rb"), length, digest, size))


def _read_into(path: Path, source: File, reading: Reading) -> tuple[StreamedTable, int, str, int]:
    table = _read(source, reading)
    with path.open("wb") as file:
        file.writelines(chain(table.rows.json_pieces(), table.rows.index_pieces()))
    return with_rows(table, ()), len(table.rows), table.rows.digest, table.rows.size


def _read(file: File, reading: Reading) -> StoredTable:
    try:
        if reading.format == "workbook":
            from runtime.tables.workbooks import read_workbook

            return read_workbook(file, reading)
        return _stored(_read_text(file, reading), reading)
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
    if file.kind != "other" or advice_for(file):
        return "documents"
    head = file.head(_HEAD)
    if head.startswith((ZIP_SIGNATURE, OFFICE_SIGNATURE)):
        return "workbook"
    found = _FORMATS.get(file.extension, "lines")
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
        table = read_delimited(text, replace(reading, list=None), expects_tabs=file.extension == ".tsv")
        if _FORMATS.get(file.extension) == "workbook":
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
