"""Files that are lists already: JSON, JSON Lines and plain lines."""

import json
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from graph.text import column_names
from graph.values import check_json, describe, parse_json, quote
from graph.wording import listed
from runtime.documents.decoding import Text, lines_in
from runtime.tables.notes import counted, some
from runtime.tables.table import Reading, StreamedTable, Table, TableError, check_row_count, errors_carry

_LIST_START = re.compile(r"[ \t\r\n]*\[")
_SPACE = re.compile(r"[ \t\r\n]*")
_ENTRY_END = re.compile(r"[ \t\r\n]*([],])")
_HEAD = 1000
_MOST_LISTS = 100

_Found = tuple[tuple[str, ...], list[Any]]
"""The keys that lead to a list, and the list."""


def read_lines(text: Text) -> StreamedTable:
    return Table(line for _, line in _filled_lines(text))


def read_json_lines(text: Text) -> StreamedTable:
    return Table(_parse_line(number, line) for number, line in _filled_lines(text))


def _filled_lines(text: Text) -> Iterator[tuple[int, str]]:
    """Stripped, each with its number. They are counted first, which takes far less time than parsing them."""
    check_row_count(sum(not line.isspace() for line in lines_in(text.pieces())))
    return ((number, line.strip()) for number, line in enumerate(lines_in(text.pieces()), 1) if not line.isspace())


def _parse_line(number: int, line: str) -> Any:
    try:
        return parse_json(line)
    except ValueError as error:
        hint = " If the file is one JSON list, name it .json." if line == "[" else ""
        raise TableError(f"Line {number:,}, {quote(line)}, cannot be read. {error}{hint}") from None


def read_json(text: Text, reading: Reading) -> StreamedTable:
    """A list is read entry by entry. An object is read whole, since any of the lists in it may be the one."""
    if start := _LIST_START.match(text.head(_HEAD)):
        return Table(_entries_of_list(text, start.end()), reading=replace(reading, list=None))
    value = [] if all(map(str.isspace, text.pieces(whole_lines=False))) else _parse_whole(text)
    if isinstance(value, list):
        check_row_count(len(value))
        return Table(value, reading=replace(reading, list=None))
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
    return Table(entries, notes=[note], reading=replace(reading, list=name), lists=list(lists))


def _parse_whole(text: Text) -> Any:
    try:
        return parse_json(text.whole())
    except ValueError as error:
        hint = " If it holds one value per line, name it .jsonl." if "extra data" in str(error) else ""
        raise TableError(f"{error}{hint}") from None


def _entries_of_list(text: Text, start: int) -> Iterator[Any]:
    count = 0
    try:
        for page in _pages_of_list(text.part(start).pieces(whole_lines=False)):
            check_json(page)
            check_row_count(count := count + len(page))
            yield from page
    except (ValueError, RecursionError):
        # Only the whole text can tell where the mistake is. An empty list comes here too, and is none.
        yield from _parse_whole(text)[count:]


def _pages_of_list(pieces: Iterator[str]) -> Iterator[list[Any]]:
    """`pieces` are what follows the opening bracket. Raises ValueError unless they are entries and the list's end."""
    decode, unread, needed = json.JSONDecoder().raw_decode, "", 0
    for piece in chain(pieces, [""]):
        unread += piece
        if piece and len(unread) < needed:
            continue
        page, at = [], 0
        with suppress(json.JSONDecodeError):
            # An entry is whole only if a comma or a bracket follows, since a number may go on in the next piece.
            while end := _ENTRY_END.match(unread, (found := decode(unread, _after_space(unread, at)))[1]):
                page.append(found[0])
                at = end.end()
                if end[1] == "]":
                    if not all(map(_SPACE.fullmatch, chain([unread[at:]], pieces))):
                        raise ValueError("Something follows the list.")
                    yield page
                    return
        yield page
        # Waiting for twice as much keeps a long entry from being parsed again after every piece.
        unread, needed = unread[at:], 2 * (len(unread) - at)
    raise ValueError("The list does not end.")


def _after_space(text: str, start: int) -> int:
    space = _SPACE.match(text, start)
    return space.end() if space else start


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
