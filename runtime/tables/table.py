"""What reading a file takes and gives, and how much it may hold."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from graph.problems import Refusal

MAX_BYTES = 100 * 2**20
# The most that one loop can go through.
MAX_ROWS = 1_000_000
# What a file may grow to: a workbook's parts, the text in its cells, or a header repeated for each row.
MAX_UNPACKED = 400 * 2**20

ZIP_SIGNATURE = b"PK\x03\x04"
OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"

Format = Literal["csv", "workbook", "json", "jsonl", "lines", "documents"]


class File(NamedTuple):
    name: str
    data: bytes


@dataclass(frozen=True)
class Reading:
    """How to read a file, or how it was read. What is None is worked out from the file."""

    format: Format | None = None
    encoding: str | None = None
    separator: str | None = None
    """One character, "tab", or "none" for a single column."""
    sheet: str | None = None
    skip: int | None = None
    """Rows above the header, counted as a spreadsheet counts them."""
    skip_last: int = 0
    header: bool = True


AUTOMATIC = Reading()


class TableError(Refusal):
    """The file cannot be read as a list. The message says why, and where."""

    reading = AUTOMATIC
    """As far as it had been worked out. With `sheets`, it lets the user choose another."""
    sheets: Sequence[str] = ()

    def as_json(self) -> dict[str, Any]:
        return {**super().as_json(), "reading": asdict(self.reading), "sheets": list(self.sheets)}


@contextmanager
def errors_carry(reading: Reading, sheets: Sequence[str] = ()) -> Iterator[None]:
    """The innermost use knows the most, and wins."""
    try:
        yield
    except TableError as error:
        if error.reading == AUTOMATIC:
            error.reading, error.sheets = reading, sheets
        raise


@dataclass(frozen=True)
class Table:
    rows: list[Any]
    columns: list[str] = field(default_factory=list)
    """The keys of the rows that are objects, in order."""
    notes: list[str] = field(default_factory=list)
    """Sentences for the user on what was skipped, renamed or assumed."""
    reading: Reading = AUTOMATIC
    sheets: list[str] = field(default_factory=list)
    cell_types: dict[str, Any] = field(default_factory=dict)
    """Which of a workbook's cells were not text: see `cell_types.py`."""


def check_row_count(count: int) -> None:
    if count > MAX_ROWS:
        raise TableError(f"The file has more than {MAX_ROWS:,} rows. Split it into smaller files.")
