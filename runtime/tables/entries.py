"""Files that are lists already: JSON, JSON Lines and plain lines."""

import json
import re
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from graph.text import filled_lines
from graph.values import describe, parse_json, quote
from runtime.tables.table import MAX_ROWS, Table, TableError, check_row_count

_LIST_START = re.compile(r"\s*\[\s*")
_COMMA = re.compile(r"\s*,\s*")


def read_lines(text: str) -> Table:
    lines = list(islice(filled_lines(text), MAX_ROWS + 1))
    check_row_count(len(lines))
    return Table(lines)


def read_json(text: str) -> Table:
    if not text.strip():
        return Table([])
    if text.count(",") >= MAX_ROWS:
        check_row_count(_count_entries(text))
    try:
        value = parse_json(text)
    except ValueError as error:
        hint = " If it holds one value per line, name it .jsonl." if "extra data" in str(error) else ""
        raise TableError(f"{error}{hint}") from None
    if not isinstance(value, list):
        raise TableError(f"The file must hold a JSON list, but it holds {describe(value)}.{_lists_inside(value)}")
    return _table(value)


def _count_entries(text: str) -> int:
    """Up to just past the limit, without keeping them. What is wrong with the JSON is for its reader to say."""
    decode, count = json.JSONDecoder().raw_decode, 0
    mark = _LIST_START.match(text)
    with suppress(ValueError, RecursionError):
        while mark and count <= MAX_ROWS:
            mark, count = _COMMA.match(text, decode(text, mark.end())[1]), count + 1
    return count


def read_json_lines(text: str) -> Table:
    entries = []
    for line in read_lines(text).rows:
        try:
            entries.append(parse_json(line))
        except ValueError as error:
            number = _line_number(text, len(entries))
            hint = " If the file is one JSON list, name it .json." if line == "[" else ""
            raise TableError(f"Line {number:,}, {quote(line)}, cannot be read. {error}{hint}") from None
    return _table(entries)


def _line_number(text: str, entry: int) -> int:
    filled = (number for number, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip())
    return next(islice(filled, entry, None))


def _lists_inside(value: Any) -> str:
    keys = [key for key, entry in value.items() if isinstance(entry, list)] if isinstance(value, dict) else []
    return f" Its lists are under {', '.join(map(quote, keys[:10]))}; save one of them on its own." if keys else ""


def _table(entries: list[Any]) -> Table:
    columns = dict.fromkeys(chain.from_iterable(entry for entry in entries if isinstance(entry, dict)))
    return Table(entries, list(columns))
