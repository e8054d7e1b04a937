"""Picks a file's reader by its extension."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath

from runtime.tables.decoding import decode
from runtime.tables.delimited import read_csv, read_tsv
from runtime.tables.entries import read_json, read_json_lines, read_lines
from runtime.tables.table import MAX_BYTES, Table, TableError

_TEXT_READERS: dict[str, Callable[[str], Table]] = {
    ".csv": read_csv,
    ".tsv": read_tsv,
    ".json": read_json,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
}
_WORKBOOKS = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers"})
_DOCUMENTS = frozenset({".pdf", ".docx", ".doc", ".odt", ".rtf"})
# For files whose extension misleads, such as a workbook renamed to .csv.
_SIGNATURES = {
    b"PK\x03\x04": "a workbook or a ZIP archive",
    b"\xd0\xcf\x11\xe0": "an Office file",
    b"%PDF-": "a PDF",
    b"\x1f\x8b": "a compressed archive",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
}
_OPENING_FENCE = re.compile(r"```\w*(?=[\r\n])")


def read_list(name: str, data: bytes, *, encoding: str | None = None) -> Table:
    """Read a file's contents as a list. `encoding` is for text that is neither Unicode nor Western."""
    if len(data) > MAX_BYTES:
        raise TableError(f"The file is larger than {MAX_BYTES // 2**20} MB. Split it into smaller files.")
    extension = PurePath(name).suffix.lower()
    _refuse_binary(extension, data)
    text, notes = decode(data, encoding)
    if extension in _TEXT_READERS and (fence := _OPENING_FENCE.match(text)) and text.rstrip().endswith("```"):
        text = text[fence.end() : text.rindex("```")]
        notes.append("Skipped the Markdown code fence around the contents.")
    table = _TEXT_READERS.get(extension, read_lines)(text)
    return replace(table, notes=notes + table.notes)


def _refuse_binary(extension: str, data: bytes) -> None:
    if extension in _WORKBOOKS:
        raise TableError(f"Workbooks ({extension}) cannot be read as a list. Save the sheet as CSV.")
    if extension in _DOCUMENTS:
        raise TableError(f"Documents ({extension}) cannot be read as a list. Save the text as a plain text file.")
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise TableError(f"The file is {kind}, not text. Use a CSV, TSV, JSON, JSON Lines or plain text file.")
