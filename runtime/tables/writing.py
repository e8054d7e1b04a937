"""CSV for spreadsheets or for programs, and JSON Lines."""

import codecs
import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from graph.cells.numbers import number_readings
from graph.values import as_text

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# -A$5 and -USD5 are amounts, but a spreadsheet would take them for formulas.
_CELL_REFERENCE = re.compile(r"(?<![\d.,])[A-Za-z]+\$?\d")
# JSON allows these as they are, but some readers take them for the end of a line.
_LINE_ENDS = re.compile("[\x85\u2028\u2029]")
_CHUNK = 64 * 1024


def write_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """For spreadsheets. Without the byte order mark, Excel reads the file in the machine's legacy code page."""
    return _csv(header, rows, _guarded, codecs.BOM_UTF8)


def write_plain_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """For programs, to which the byte order mark and the guard on formulas would be part of the text."""
    return _csv(header, rows, as_text, b"")


def _csv(
    header: Sequence[str], rows: Iterable[Sequence[Any]], text_of: Callable[[Any], str], start: bytes
) -> Iterator[bytes]:
    """Stream a table as UTF-8, taking rows only as the bytes are asked for."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in chain([header], rows):
        writer.writerow(map(text_of, row))
        if buffer.tell() >= _CHUNK:
            yield start + _drain(buffer)
            start = b""
    if buffer.tell():
        yield start + _drain(buffer)


def write_json_lines(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    for row in rows:
        line = _LINE_ENDS.sub(lambda end: f"\\u{ord(end[0]):04x}", encode(dict(zip(header, row, strict=True))))
        yield f"{line}\n".encode(errors="backslashreplace")


def _guarded(value: Any) -> str:
    text = as_text(value)
    if not isinstance(value, str) or not text.startswith(_FORMULA_STARTS):
        return text
    is_number = text == text.strip() and number_readings(text) != (None, None)
    return text if is_number and not _CELL_REFERENCE.search(text) else f"'{text}"


def _drain(buffer: io.StringIO) -> bytes:
    data = buffer.getvalue().encode(errors="backslashreplace")
    buffer.seek(0)
    buffer.truncate()
    return data
