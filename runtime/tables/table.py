"""What reading a file takes and gives, and how much it may hold."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any, Generic, Literal, TypeVar

from graph.cells import DateOrder, DecimalSign, Notation
from graph.problems import Refusal
from runtime.datasets.indexed import IndexedDataset
from runtime.documents.file import File

# Of a file that is a list.
MAX_BYTES = 100 * 2**20
# The most that one loop can go through.
MAX_ROWS = 1_000_000
# What a file may grow to: a workbook's parts, the text in its cells, or a header repeated for each row.
MAX_UNPACKED = 400 * 2**20

Format = Literal["csv", "workbook", "json", "jsonl", "lines", "documents", "pages"]
DOCUMENT_FORMATS = ("documents", "pages")
State = Literal["text", "partly", "scan", "unreadable"]
Items = TypeVar("Items", bound=Iterable[Any], covariant=True)
NewItems = TypeVar("NewItems", bound=Iterable[Any])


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
    skip_last: int | None = None
    """Filled rows at the end."""
    header: bool | None = None
    header_rows: int | None = None
    list: str | None = None
    """Of the lists in a JSON object: its key, or the keys that lead to it with dots between."""
    decimal: DecimalSign | None = None
    dates: DateOrder | None = None
    """This and `decimal` are only ever what the user chose. What was worked out is in `Table.notation`."""
    leave_out: Sequence[str] | None = None
    """The paths of the documents that give no item."""


AUTOMATIC = Reading()


class TableError(Refusal):
    """The file cannot be read as a list. The message says why, and where."""

    reading = AUTOMATIC
    """As far as it had been worked out. With `sheets` and `lists`, it lets the user choose another."""
    sheets: Sequence[str] = ()
    lists: Sequence[str] = ()

    def as_json(self) -> dict[str, Any]:
        choices = {"sheets": list(self.sheets), "lists": list(self.lists)}
        return {**super().as_json(), "reading": asdict(self.reading), **choices}


@contextmanager
def errors_carry(reading: Reading, sheets: Sequence[str] = (), lists: Sequence[str] = ()) -> Iterator[None]:
    """The innermost use knows the most, and wins."""
    try:
        yield
    except Refusal as refusal:
        error = refusal if isinstance(refusal, TableError) else TableError(str(refusal))
        if error.reading == AUTOMATIC:
            error.reading, error.sheets, error.lists = reading, sheets, lists
        raise error from None


@dataclass(frozen=True)
class Undo:
    """The reading options that take back what a note says was assumed."""

    note: str
    fact: str
    """The note without its advice on options, for where a button does the same."""
    label: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Example:
    """A cell whose meaning depends on a part of the notation."""

    setting: Literal["decimal", "dates"]
    cell: str
    meaning: str | None


@dataclass(frozen=True)
class Document:
    """One of the files that were read as documents."""

    path: str
    """No other of them has it."""
    file: File
    value: dict[str, Any]
    """The file as its items name it. Whoever keeps the rows must store the file."""
    items: int
    state: State = "text"
    pages: int | None = None
    note: str = ""

    @property
    def known_as(self) -> list[str]:
        return with_top([self.path], self.file.top)


def with_top(paths: Sequence[str], top: str) -> list[str]:
    """Each also with the folder that holds all the files, by which it is known once there is a second folder."""
    return [*paths, *(f"{top}/{path}" for path in paths if top)]


@dataclass(frozen=True)
class Table(Generic[Items]):
    """A file as a list, and how it was read. `rows` may be a stream until `read_files` has made it a dataset."""

    rows: Items
    columns: list[str] = field(default_factory=list)
    """The keys of the rows that are objects, in order."""
    notes: list[str] = field(default_factory=list)
    """Sentences for the user on what was skipped, renamed or assumed."""
    reading: Reading = AUTOMATIC
    sheets: list[str] = field(default_factory=list)
    cell_types: dict[str, Any] = field(default_factory=dict)
    """Which of a workbook's cells were not text: see `cell_types.py`."""
    lists: list[str] = field(default_factory=list)
    """Those that a JSON object holds."""
    undos: list[Undo] = field(default_factory=list)
    notation: Notation = field(default_factory=Notation)
    """How its numbers and dates are written: as the user chose, or else as its cells show."""
    examples: list[Example] = field(default_factory=list)
    real_numbers: frozenset[str] = frozenset()
    """A workbook's numeric cells such as 1.125, which a decimal comma would turn into thousands."""
    documents: list[Document] = field(default_factory=list)
    row_numbers: Sequence[int] = ()
    """Of a sheet: each row's number, as a spreadsheet shows it."""


StreamedTable = Table[Iterable[Any]]
StoredTable = Table[IndexedDataset]


@dataclass(frozen=True)
class MappedRows:
    """Like `map`, but it can be gone through as often as `rows` can."""

    rows: Iterable[Any]
    change: Callable[[Any], Any]

    def __iter__(self) -> Iterator[Any]:
        return map(self.change, self.rows)


def with_rows(table: StreamedTable, rows: NewItems) -> Table[NewItems]:
    return Table(**{**vars(table), "rows": rows})


def check_row_count(count: int) -> None:
    if count > MAX_ROWS:
        raise TableError(f"The file has more than {MAX_ROWS:,} rows. Split it into smaller files.")
