"""Putting more rows in order than fit in memory."""

import re
import struct
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from graph.cells import CellError, is_blank
from graph.cells.comparing import each_sort_key
from graph.values import as_text, describe
from runtime.datasets.indexed import indexed
from runtime.spill import temporary_database

Stored = int | bytes | None

_ACCENTS = re.compile(r"(?<=[a-zα-ω])[\u0300-\u036f]+")  # noqa: RUF001
_INVERTED = bytes(range(255, -1, -1))
_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


class Ordering:
    """A stable sort of texts by `width` keys, in a temporary file. None comes last in either direction."""

    def __init__(self, width: int, *, descending: bool = False) -> None:
        keys = [f"key{number}" for number in range(width)]
        self._file = temporary_database(self, f"CREATE TABLE entries ({', '.join([*keys, 'text'])})")
        self._insert = f"INSERT INTO entries VALUES ({', '.join('?' * (width + 1))})"
        order = [f"{key} {'DESC' if descending else 'ASC'} NULLS LAST" for key in keys]
        self._select = f"SELECT text FROM entries ORDER BY {', '.join([*order, 'rowid'])}"

    def extend(self, entries: Iterable[Sequence[Any]]) -> None:
        """Each is the keys, and then the text."""
        self._file.executemany(self._insert, entries)

    def __iter__(self) -> Iterator[str]:
        for (text,) in self._file.execute(self._select):
            yield text


def column_keys(cells: Sequence[Any], *, as_written: bool) -> Iterator[Stored]:
    """A key for each cell, by which `Ordering` puts them as expressions would. Raises CellError."""
    filled = (cell for cell in cells if not is_blank(cell))
    if as_written:
        keys: Iterable[Any] = (as_text(cell).strip().lower() for cell in filled)
    else:
        keys = each_sort_key(indexed(map(_plain_cell, filled)), fold=True)
    stored = map(_stored, keys)
    return (None if is_blank(cell) else next(stored) for cell in cells)


def _plain_cell(cell: Any) -> Any:
    if isinstance(cell, list | dict):
        raise CellError(f"Rows cannot be put in order by {describe(cell)}. Pick a column of text, numbers or dates.")
    return cell


def _stored(key: Any) -> Stored:
    if isinstance(key, str):
        # Bytes, since SQLite would refuse a lone surrogate.
        return (key if key.isascii() else f"{_unaccented(key)}\0{key}").encode(errors="surrogatepass")
    if isinstance(key, datetime):
        key = key.replace(tzinfo=key.tzinfo or UTC) - _EPOCH
    return key // _MICROSECOND if isinstance(key, timedelta) else _number(key)


def _unaccented(text: str) -> str:
    """So that Émile stands among the Es, and not after Zoe."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def _number(number: float) -> bytes:
    """Bytes that are in the order of the numbers, exactly. SQLite's own integers end at 19 digits, and ids do not."""
    size = abs(number)
    whole = int(size)
    length = (whole.bit_length() + 7) // 8
    digits = length.to_bytes(2) + whole.to_bytes(length) + struct.pack(">d", size - whole)
    return b"\1" + digits if number >= 0 else b"\0" + digits.translate(_INVERTED)
