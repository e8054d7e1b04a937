"""CSV for spreadsheets, and JSON Lines for programs."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from graph.values import as_text

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = re.compile(r"[+-](?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
# JSON allows these as they are, but some readers take them for the end of a line.
_LINE_ENDS = re.compile("[\x85\u2028\u2029]")
_CHUNK = 64 * 1024


def write_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """Stream a table as UTF-8, taking rows only as the bytes are asked for."""
    # Without the mark, Excel reads the file in the machine's legacy code page.
    start = codecs.BOM_UTF8
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in chain([header], rows):
        writer.writerow(map(_cell, row))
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


def _cell(value: Any) -> str:
    text = as_text(value)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(text) else text


def _drain(buffer: io.StringIO) -> bytes:
    data = buffer.getvalue().encode(errors="backslashreplace")
    buffer.seek(0)
    buffer.truncate()
    return data
