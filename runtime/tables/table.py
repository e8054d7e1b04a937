"""What reading a file gives, and how much it may hold."""

from dataclasses import dataclass, field
from typing import Any

MAX_BYTES = 100 * 2**20
# The most that one loop can go through.
MAX_ROWS = 1_000_000


class TableError(Exception):
    """The file cannot be read as a list. The message says why, and where."""


@dataclass(frozen=True)
class Table:
    rows: list[Any]
    columns: list[str] = field(default_factory=list)
    """The keys of the rows that are objects, in order."""
    notes: list[str] = field(default_factory=list)
    """Sentences for the user on what was skipped, renamed or assumed."""


def check_row_count(count: int) -> None:
    if count > MAX_ROWS:
        raise TableError(f"The file has more than {MAX_ROWS:,} rows. Split it into smaller files.")
