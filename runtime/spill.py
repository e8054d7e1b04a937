"""Working storage for what a run notes about each item, which for a long list would not fit in memory."""

import sqlite3
import threading
import weakref
from typing import Generic, TypeVar

V = TypeVar("V", int, str)


class SpillMap(Generic[V]):
    """A mapping that holds its latest entries in memory, and the rest in a temporary file that goes with it."""

    def __init__(self, most_in_memory: int = 20_000) -> None:
        self._most_in_memory = most_in_memory
        self._latest: dict[str | int, V] = {}
        self._file: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    def get(self, key: str | int) -> V | None:
        with self._lock:
            value = self._latest.get(key)
            if value is None and self._file:
                row = self._file.execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchone()
                return row[0] if row else None
            return value

    def put(self, key: str | int, value: V) -> None:
        with self._lock:
            self._latest[key] = value
            if len(self._latest) >= self._most_in_memory:
                self._file = self._file or self._new_file()
                with self._file:
                    self._file.executemany("REPLACE INTO entries VALUES (?, ?)", sorted(self._latest.items()))
                self._latest.clear()

    def _new_file(self) -> sqlite3.Connection:
        return temporary_database(self, "CREATE TABLE entries (key PRIMARY KEY, value) WITHOUT ROWID")


def temporary_database(owner: object, schema: str) -> sqlite3.Connection:
    """It takes 2 MB of memory at most, and is deleted with its owner. Any one thread at a time may use it."""
    # For an empty name, SQLite makes a file that is deleted when it is closed or its process dies.
    file = sqlite3.connect("", check_same_thread=False)
    weakref.finalize(owner, file.close)
    file.executescript(f"PRAGMA journal_mode = OFF; {schema}")
    return file
