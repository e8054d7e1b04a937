"""Finding the rows whose keys are equal, as `==` has it, among more rows than fit in memory."""

import json
import pickle
import threading
import unicodedata
from collections.abc import Hashable, Iterator
from contextlib import suppress
from datetime import UTC
from functools import lru_cache
from typing import Any, NamedTuple

from graph.cells import CellError, equal, is_blank, read_answer
from graph.cells.dates import date_readings
from graph.cells.numbers import number_readings
from graph.text import shortened
from runtime.spill import temporary_database

_SCHEMA = """
    PRAGMA cache_size = -32000;
    CREATE TABLE entries (bucket INTEGER, spelling INTEGER, key BLOB, value BLOB);
    CREATE INDEX by_bucket ON entries (bucket, spelling);
"""
_NEXT_SPELLING = "SELECT spelling, key FROM entries WHERE bucket = ? AND spelling > ? ORDER BY spelling LIMIT 1"
_SPELT_SO = "SELECT rowid, value FROM entries WHERE bucket = ? AND spelling = ? ORDER BY rowid LIMIT ?"
_LONGEST_CACHED = 100
_LONGEST_SHOWN = 80


class Key(NamedTuple):
    bucket: int
    """Keys that are equal share it."""
    parts: Any


def is_empty_key(by: Any) -> bool:
    """Of a setting as it is written."""
    return by == [] or is_blank(by)


def key_faults(name: str, by: Any, *, required: bool = True) -> Iterator[str]:
    parts = by if isinstance(by, list) else [by]
    if is_empty_key(by):
        if required:
            yield f"{name} is missing. Pick a column."
    elif not all(isinstance(part, str) and "{{" in part for part in parts):
        yield f"{name} is the same for every row. Write it like {{{{ item.email }}}}, or as a list of several."


class KeyIndex:
    """Values by key, in a temporary file. Threads may share it."""

    def __init__(self, *, ignore_case: bool) -> None:
        self._ignore_case = ignore_case
        self._file, self._lock = temporary_database(self, _SCHEMA), threading.Lock()

    def key(self, value: Any) -> Key | None:
        """None if it is blank, or all its parts are."""
        parts = self._comparable(value)
        if parts is None or (isinstance(parts, list) and all(part is None for part in parts)):
            return None
        return Key(hash(repr(_meaning(parts))), parts)

    def add(self, key: Key, value: Any) -> None:
        entry = key.bucket, _spelling(key), pickle.dumps(key.parts), pickle.dumps(value)
        with self._lock:
            self._file.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", entry)

    def find(self, key: Key, most: int | None = None) -> list[Any]:
        """The values of the equal keys, in the order in which they were added. Raises CellError."""
        found: list[tuple[int, bytes]] = []
        with self._lock:
            for spelling, parts in self._spellings(key):
                if equal(parts, key.parts):
                    found += self._values(key, spelling, most)
        return [pickle.loads(value) for _, value in sorted(found)[:most]]

    def first(self, key: Key, value: int) -> int:
        """The value that came with the first key equal to this one: this value, if there was none.

        The number 7 equals the texts 7 and 007, which differ. Which of the three belong together would then depend on
        their order, and so it raises CellError.
        """
        with self._lock:
            if known := self._values(key, _spelling(key), 1):
                return int(pickle.loads(known[0][1]))
            near = [(parts, pickle.loads(self._values(key, each, 1)[0][1])) for each, parts in self._spellings(key)]
        if same := next(((parts, first) for parts, first in near if equal(parts, key.parts)), None):
            match, value = same
            for parts, first in near:
                if equal(parts, key.parts) != (first == value):
                    raise _undecided(*((match, key.parts) if first == value else (key.parts, match)), parts)
        self.add(key, value)
        return value

    def _spellings(self, key: Key) -> Iterator[tuple[int, Any]]:
        """Each of its bucket once, however many rows have it."""
        spelling = -1
        while near := self._file.execute(_NEXT_SPELLING, (key.bucket, spelling)).fetchone():
            spelling, parts = near
            yield spelling, pickle.loads(parts)

    def _values(self, key: Key, spelling: int, most: int | None) -> list[tuple[int, bytes]]:
        return self._file.execute(_SPELT_SO, (key.bucket, spelling, most or -1)).fetchall()

    def _comparable(self, value: Any) -> Any:
        if isinstance(value, str):
            # A Mac writes the ë of a file's name as two characters.
            text = (value if value.isascii() else unicodedata.normalize("NFC", value)).strip()
            return (text.casefold() if self._ignore_case else text) or None
        if isinstance(value, list):
            return list(map(self._comparable, value))
        if isinstance(value, dict):
            cells = ((name, self._comparable(value[name])) for name in sorted(value))
            return [part for name, cell in cells if cell is not None for part in (name, cell)]
        return value


def _spelling(key: Key) -> int:
    return hash(repr(key.parts)) % 2**63


def _undecided(*keys: Any) -> CellError:
    between, one, other = (shortened(json.dumps(key, ensure_ascii=False), _LONGEST_SHOWN) for key in keys)
    return CellError(
        f"The key {between} equals both {one} and {other}, which differ from each other. "
        "Add | string to the key to compare them as they are written, or | float to compare them as numbers."
    )


def _meaning(part: Any) -> Hashable:
    """The same for values that could be equal in any notation. Where that decides, `equal` asks for it."""
    if isinstance(part, str):
        return _meaning_of_short(part) if len(part) <= _LONGEST_CACHED else _meaning_of(part)
    if isinstance(part, list):
        return tuple(map(_meaning, part))
    return None if part is None else _digits(part)


def _meaning_of(text: str) -> Hashable:
    point, comma = number_readings(text)
    if (number := comma if point is None else point) is not None:
        return _digits(number)
    if (answer := read_answer(text)) is not None:
        return _digits(answer)
    day_first, month_first = date_readings(text)
    if moment := day_first or month_first:
        with suppress(OverflowError):
            moment = moment.astimezone(UTC) if moment.tzinfo else moment
        return moment.year, *sorted((moment.month, moment.day)), moment.time().isoformat()
    return text


_meaning_of_short = lru_cache(4096)(_meaning_of)


def _digits(number: float) -> str:
    """1.250 is 1.25 or 1250."""
    return repr(int(number) if number == int(number) else number).replace(".", "").strip("-0")
