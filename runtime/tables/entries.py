"""Files that are lists already: JSON, JSON Lines and plain lines."""

import json
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from graph.text import column_names, filled_lines
from graph.values import describe, parse_json, quote
from graph.wording import listed
from runtime.tables.notes import counted, some
from runtime.tables.table import MAX_ROWS, Reading, Table, TableError, check_row_count, errors_carry

_LIST_START = re.compile(r"\s*\[\s*")
_COMMA = re.compile(r"\s*,\s*")
_MOST_LISTS = 100

_Found = tuple[tuple[str, ...], list[Any]]
"""The keys that lead to a list, and the list."""


def read_lines(text: str) -> Table:
    lines = list(islice(filled_lines(text), MAX_ROWS + 1))
    check_row_count(len(lines))
    return Table(lines)


def read_json(text: str, reading: Reading) -> Table:
    if not text.strip():
        return Table([], reading=replace(reading, list=None))
    if text.count(",") >= MAX_ROWS:
        check_row_count(_count_entries(text))
    try:
        value = parse_json(text)
    except ValueError as error:
        hint = " If it holds one value per line, name it .jsonl." if "extra data" in str(error) else ""
        raise TableError(f"{error}{hint}") from None
    if isinstance(value, list):
        return replace(_table(value), reading=replace(reading, list=None))
    found = list(islice(_lists_in(value), _MOST_LISTS))
    if not found:
        raise TableError(f"The file must hold a JSON list, or an object with one in it, but holds {describe(value)}.")
    lists = dict(zip(column_names(".".join(keys) for keys, _ in found), found, strict=True))
    with errors_carry(replace(reading, list=None), lists=list(lists)):
        name = _chosen(lists, reading.list)
        keys, entries = lists[name]
        check_row_count(len(entries))
    others = some(map(quote, _keys_beside(value, keys)))
    note = f"Read the list {quote(name)}" + (f", and not {others}." if others else ".")
    return replace(_table(entries), notes=[note], reading=replace(reading, list=name), lists=list(lists))


def _lists_in(value: Any) -> Iterator[_Found]:
    """At any depth of objects, the outer ones first."""
    waiting: deque[tuple[tuple[str, ...], Any]] = deque([((), value)] if isinstance(value, dict) else [])
    while waiting:
        keys, entries = waiting.popleft()
        for key, entry in entries.items():
            if isinstance(entry, list):
                yield (*keys, key), entry
            elif isinstance(entry, dict):
                waiting.append(((*keys, key), entry))


def _chosen(lists: dict[str, _Found], wanted: str | None) -> str:
    if wanted:
        if wanted not in lists:
            raise TableError(f"The file has no list {quote(wanted)}. It has {listed(lists)}.")
        return wanted
    (first, (keys, entries)), *others = lists.items()
    # Words in "meta.fields" are no rival to the records in "data".
    if all(len(inner) > len(keys) and _has_objects(entries) and not _has_objects(its) for _, (inner, its) in others):
        return first
    sizes = (f"{quote(name)} ({counted(len(entries), 'item')})" for name, (_, entries) in islice(lists.items(), 10))
    raise TableError(f'The file holds several lists: {", ".join(sizes)}. Choose one, by the option "list".')


def _has_objects(entries: list[Any]) -> bool:
    return bool(entries) and isinstance(entries[0], dict | list)


def _keys_beside(value: Any, keys: tuple[str, ...]) -> Iterator[str]:
    for depth, key in enumerate(keys):
        yield from (".".join((*keys[:depth], other)) for other in value if other != key)
        value = value[key]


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


def _table(entries: list[Any]) -> Table:
    columns = dict.fromkeys(chain.from_iterable(entry for entry in entries if isinstance(entry, dict)))
    return Table(entries, list(columns))
