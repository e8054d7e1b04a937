"""Finding the rows whose keys are equal, as `==` has it, among more rows than fit in memory."""

import pickle
import threading
import unicodedata
from collections.abc import Hashable, Iterator
from contextlib import closing, suppress
from datetime import UTC
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from graph.cells import Ambiguous, equal, is_blank, number_in, read_answer, read_date
from runtime.spill import temporary_database

_SCHEMA = """
    PRAGMA cache_size = -32000;
    CREATE TABLE entries (bucket INTEGER, key BLOB, value BLOB);
    CREATE INDEX by_bucket ON entries (bucket);
"""
_LONGEST_CACHED = 100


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
        # For this index alone, since what a text means depends on the run's notation.
        self._meaning_of = lru_cache(4096)(_meaning_of)

    def key(self, value: Any) -> Key | None:
        """None if it is blank, or all its parts are."""
        parts = self._comparable(value)
        if parts is None or (isinstance(parts, list) and all(part is None for part in parts)):
            return None
        return Key(hash(repr(self._meaning(parts))), parts)

    def add(self, key: Key, value: Any) -> None:
        with self._lock:
            self._file.execute(
                "INSERT INTO entries VALUES (?, ?, ?)", (key.bucket, pickle.dumps(key.parts), pickle.dumps(value))
            )

    def find(self, key: Key, most: int | None = None) -> list[Any]:
        """The values of the equal keys, in the order in which they were added."""
        query = "SELECT key, value FROM entries WHERE bucket = ? ORDER BY rowid"
        with self._lock, closing(self._file.execute(query, (key.bucket,))) as near:
            found = (value for parts, value in near if equal(pickle.loads(parts), key.parts))
            return list(map(pickle.loads, islice(found, most)))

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

    def _meaning(self, part: Any) -> Hashable:
        if isinstance(part, str):
            return self._meaning_of(part) if len(part) <= _LONGEST_CACHED else _meaning_of(part)
        if isinstance(part, list):
            return tuple(map(self._meaning, part))
        return _whole(part)


def _meaning_of(text: str) -> Hashable:
    """What the text could be equal to, beside itself."""
    if (number := number_in(text)) is not None:
        return _whole(number)
    if (answer := read_answer(text)) is not None:
        return int(answer)
    with suppress(Ambiguous):
        if moment := read_date(text):
            return (moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(),)
    return text


def _whole(number: float | None) -> float | None:
    return int(number) if number is not None and number == int(number) else number
