"""Putting the columns of two rows side by side, so that none is overwritten."""

from collections.abc import Collection, Iterable
from itertools import count
from typing import Any


def as_row(value: Any, name: str) -> dict[str, Any]:
    """Any value as a row. A plain one is the column of that name, and null, which a failed item gives, has none."""
    return value if isinstance(value, dict) else {} if value is None else {name: value}


def names_beside(columns: Collection[str], taken: Collection[str]) -> dict[str, str]:
    """The name of each of the columns in a row that has the `taken` ones too: its own, or else as in `name_2`."""
    names = {}
    for column in columns:
        numbered = (f"{column}_{number}" for number in count(2))
        free = (name for name in numbered if name not in taken and name not in columns)
        names[column] = next(free) if column in taken else column
    return names


def columns_of(rows: Iterable[dict[str, Any]]) -> dict[str, None]:
    """All that any row has, in order of first appearance."""
    columns: dict[str, None] = {}
    for row in rows:
        if not row.keys() <= columns.keys():
            columns |= dict.fromkeys(row)
    return columns
