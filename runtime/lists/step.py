"""The base of the list steps, and their account of every row."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from graph.cells import CellError
from graph.datasets import compact_json, stop_if_abandoned
from graph.kinds import Local, setting
from graph.plan import PlanNode
from graph.structural import DEFAULT_LOOP_VAR, ListSettings
from runtime.context import Attempt
from runtime.datasets.indexed import LARGEST_INLINE, DatasetWriter, IndexedDataset
from runtime.errors import StepError
from runtime.filling import as_list, in_thread
from runtime.frames import Lookup
from runtime.lists.reading import RowExpression
from runtime.records import Reason, RowAccount
from runtime.step import Step

EACH_ROW = Local(DEFAULT_LOOP_VAR, of="items")
# A join or a split can multiply its rows, and must not fill the disk.
MOST_ROWS, MOST_BYTES = 10_000_000, 4 * 10**9
# Inside a loop they go into each item's record.
MOST_LISTED_IN_LOOP = 20


def key_setting(title: str, default: Any = ..., *, local: Local = EACH_ROW, description: str | None = None) -> Any:
    return setting(title, default, fill="value", widget="key", local=local, description=description)


def ignore_case_setting() -> Any:
    return setting("Ignore upper and lower case", False)


@dataclass(frozen=True)
class Shaped:
    rows: Sequence[Any]
    account: RowAccount


class Shaping:
    """One list step at work. It takes the rows that the step gives, and those that it sets aside."""

    def __init__(self, rows: Sequence[Any], node: PlanNode, lookup: Lookup, given: DatasetWriter, aside: DatasetWriter):
        self.rows, self.node, self.lookup = rows, node, lookup
        self._given, self._aside = given, aside
        self.set_aside_count = 0
        self.joined: Sequence[str] = ()

    def expression(self, setting: str, rows: Sequence[Any] | None = None) -> RowExpression:
        """That setting, to be filled in for each of the rows: by default those of `items`."""
        return RowExpression(self.node, setting, self.lookup, self.rows if rows is None else rows)

    def give(self, row: Any) -> None:
        self.give_json(compact_json(row))

    def give_json(self, row: str) -> None:
        self._given.add_json(row)
        self._check_size()

    def give_in_pieces(self, pieces: Iterable[str]) -> None:
        """The JSON of one row that may not fit in memory."""
        self._given.add_pieces(pieces)
        self._check_size()

    def set_aside(self, number: int, row: Any) -> None:
        self.set_aside_count += 1
        is_full = self.set_aside_count > MOST_LISTED_IN_LOOP or self._aside.size > LARGEST_INLINE
        if not (self.node.parent and is_full):
            self._aside.add_json(compact_json({"row": number, "item": row}))

    def _check_size(self) -> None:
        stop_if_abandoned()
        if len(self._given) > MOST_ROWS or self._given.size > MOST_BYTES:
            message = f"It would give more than {MOST_ROWS:,} rows or {MOST_BYTES // 10**9} GB. Give it fewer rows."
            raise StepError(message, cause="too many rows", retry=False)


def numbered(rows: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    """From 1. It stops once nobody waits for the work."""
    for entry in enumerate(rows, 1):
        stop_if_abandoned()
        yield entry


class ListStep(ListSettings, Step):
    reason: ClassVar[Reason] = "dropped"
    """Why it sets a row aside."""

    def rows(self) -> Sequence[Any]:
        return as_list(self.items)

    def shape(self, work: Shaping) -> None:
        """Runs in a thread, and raises StepError."""
        raise NotImplementedError

    def shaped(self, node: PlanNode, lookup: Lookup) -> Shaped:
        """It blocks, and stores nothing: a long list is in a temporary file."""
        rows = self.rows()
        with DatasetWriter() as given, DatasetWriter() as aside:
            work = Shaping(rows, node, lookup, given, aside)
            try:
                self.shape(work)
            except CellError as error:
                raise StepError(str(error), cause="the keys cannot be compared", retry=False) from None
            output, listed = _short_as_plain(given.finish()), aside.finish()
        kept = list(listed) if node.parent else _short_as_plain(listed)
        return Shaped(output, RowAccount(len(rows), len(output), work.set_aside_count, self.reason, kept, work.joined))

    async def run(self, attempt: Attempt) -> Sequence[Any]:
        shaped = await in_thread(self.shaped, attempt.node, attempt.lookup)
        attempt.rows = shaped.account
        return shaped.rows


def _short_as_plain(rows: IndexedDataset) -> Sequence[Any]:
    return rows.load(0, len(rows)) if rows.size <= LARGEST_INLINE else rows
