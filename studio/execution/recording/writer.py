"""Group commit: whatever a run adds while one transaction is being written goes into the next."""

import asyncio
import copy
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from django.db import connection, transaction
from django.db.models import F, Model

from runtime.errors import JournalError
from runtime.usage import NO_USAGE, Usage
from studio.execution.leases import Lease, lock_family
from studio.execution.recording.progress import Columns, Progress, Snapshot
from studio.execution.threads import for_run
from studio.fields import dump_json
from studio.results.models import Result
from studio.results.packing import RESULT_COLUMNS
from studio.runs.counts import Counts, Losses
from studio.runs.models import Call, Iteration, PassRow, Run, StatusChunk, ValueDelta
from studio.runs.packing import (
    CALL_COLUMNS,
    CHUNK_COLUMNS,
    DELTA_COLUMNS,
    ITERATION_WRITTEN,
    PASS_COLUMNS,
    StoredRow,
)
from studio.runs.status_chunks import marked
from studio.storage.references import blobs_named, keep_blobs
from studio.storage.values import save_value

# How long a record that nobody waits for may stay unwritten, which is how late a viewer sees it.
PATIENCE = 0.05
# Other processes share SQLite's one write lock, so a transaction must stay short.
MOST_ROWS, MOST_BYTES = 1000, 2_000_000
SPENDING = ("prompt_tokens", "completion_tokens", "cost")
# One statement for many rows lets SQLite work without coming back for Python's lock after each.
ROWS_PER_STATEMENT = 250

COLUMNS: dict[type[Model], Sequence[str]] = {
    PassRow: PASS_COLUMNS,
    Iteration: ITERATION_WRITTEN,
    StatusChunk: CHUNK_COLUMNS,
    Result: RESULT_COLUMNS,
    Call: CALL_COLUMNS,
    ValueDelta: DELTA_COLUMNS,
}

Planned = tuple[Losses, Callable[[], None]]
"""What the counts will lose, and the write itself, which may have to be repeated."""
Amendment = Callable[[], Planned | None]
"""Plans a change to the rows that are stored, such as deleting them, if one is needed."""


@dataclass
class Group:
    rows: dict[type[Model], dict[StoredRow, StoredRow]] = field(
        default_factory=lambda: {model: {} for model in COLUMNS}
    )
    pass_changes: dict[tuple[str, str], Columns] = field(default_factory=dict)
    """By loop and path. They are made after the rows are written."""
    amendments: list[Amendment] = field(default_factory=list)
    statements: list[tuple[str, Sequence[Any]]] = field(default_factory=list)
    blobs: list[Any] = field(default_factory=list)
    """Values that the rows hold by reference."""
    size: int = 0
    columns: Columns | None = None
    """The run's own, from the first attempt to write it on."""
    taken: asyncio.Event = field(default_factory=asyncio.Event)
    written: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def is_full(self) -> bool:
        return self.size > MOST_BYTES or len(self.rows[Iteration]) >= MOST_ROWS

    def json_texts(self) -> list[str]:
        """The columns that may hold a flow's values."""
        texts = [row[-1] for rows in self.rows.values() for row in rows.values()]
        texts += map(dump_json, self.pass_changes.values())
        return texts + [row[-2] for row in self.rows[Iteration].values()]


class Writer:
    def __init__(
        self, run: Run, lease: Lease, counts: dict[str, Counts], progress: Progress, take_spent: Callable[[], Usage]
    ) -> None:
        """`counts` and `progress` go with the rows added so far. `take_spent` gives the usage since its last call."""
        self.lease, self.seq, self.ancestors = lease, run.seq, run.ancestors
        self.workspace_id = run.workspace_id
        self.counts, self.progress, self.take_spent = counts, progress, take_spent
        flow = Result._meta.get_field("flow").get_db_prep_value(uuid.UUID(run.owner), connection)
        self._stamps = {"chain": run.chain, "stamp": run.stamp}
        self._of_results = {"flow_id": flow, "chain": run.chain}
        self.error: JournalError | None = None
        self._open = Group()
        self._writing: Group | None = None
        self._dirty = False
        self._due, self._wanted = asyncio.Event(), asyncio.Event()
        # What is only in flight is written for the viewers' sake, and no commit waits for it.
        progress.activity.changed = self._due.set

    def add(self, model: type[Model], row: StoredRow) -> None:
        """A later row for the same place replaces an earlier one."""
        self._open.rows[model][row[:2]] = row
        self._open.size += len(row[-1]) + (len(row[-2]) if model is Iteration else 0)
        self.touch()

    def execute(self, statement: str, values: Sequence[Any]) -> None:
        """For a table whose rows other processes change too, and which therefore cannot simply be replaced."""
        self._open.statements.append((statement, values))
        self._open.size += sum(len(value) for value in values if isinstance(value, str))
        self.touch()

    def add_blob(self, value: Any) -> None:
        self._open.blobs.append(value)

    def change_pass(self, loop: str, key: str, **columns: Any) -> None:
        self._open.pass_changes.setdefault((loop, key), {}).update(columns)
        self.touch()

    def amend(self, amendment: Amendment) -> None:
        """It is done after the rows added so far. No write begins until the counts have lost what it gives."""
        self._open.amendments.append(amendment)
        self.touch()

    def next_seq(self) -> int:
        """For an amendment that viewers should see."""
        self.seq += 1
        return self.seq

    def touch(self) -> None:
        """Something has changed that the next commit must hold."""
        self._dirty = True
        self._due.set()

    def may_change(self, model: type[Model], place: StoredRow) -> bool:
        """Whether the stored row at that place may be out of date until the next commit."""
        groups = filter(None, (self._open, self._writing))
        return bool(self.error) or any(group.amendments or place in group.rows[model] for group in groups)

    async def commit(self) -> None:
        group = self._writing
        if self._dirty:
            group = self._open
            self._wanted.set()
        if group and not self.error:
            await group.written.wait()
        if self.error:
            raise self.error

    async def backpressure(self) -> None:
        while self._open.is_full and not self.error:
            self._wanted.set()
            await self._open.taken.wait()
        if self.error:
            raise self.error

    async def keep_writing(self) -> None:
        """Returns only when a write has failed. Nothing is written after that, so the records have no gap."""
        while not self.error:
            await self._due.wait()
            with suppress(TimeoutError):
                async with asyncio.timeout(PATIENCE):
                    await self._wanted.wait()
            self._dirty = False
            self._due.clear()
            self._wanted.clear()
            group = self._writing = self._open
            self._open = Group()
            group.taken.set()
            self.seq += 1
            try:
                counts, snapshot = copy.deepcopy(dict(self.counts)), self.progress.take()
                await for_run(self.lease, self._write, group, counts, snapshot, self.take_spent())
                for amendment in group.amendments:
                    if not (planned := await for_run(self.lease, amendment)):
                        continue
                    losses, write = planned
                    await for_run(self.lease, write)
                    for loop, name, number in losses:
                        self.counts[loop][name] -= number
                    self.touch()
            except JournalError as error:
                self.error = error
            except Exception as error:
                self.error = JournalError(f"The run could not be saved: {error!r}.")
            self._writing = None
            group.written.set()
        self._open.taken.set()
        self._open.written.set()

    def _write(self, group: Group, counts: dict[str, Counts], snapshot: Snapshot, spent: Usage) -> None:
        run_id = Run._meta.pk.get_db_prep_value(self.lease.run_id, connection)
        # Added, not set: a child's usage reaches its parents in the transaction that records its calls.
        added: dict[str, Any] = {name: F(name) + getattr(spent, name) for name in SPENDING} if spent != NO_USAGE else {}
        if spent.estimated:
            added["tokens_estimated"] = True
        is_repeat = group.columns is not None
        columns = group.columns = group.columns or self.progress.columns(snapshot)
        saved = {save_value(self.workspace_id, value)["blob"] for value in group.blobs}
        blobs = blobs_named(self.workspace_id, dump_json(columns.get("steps")), *group.json_texts())
        with transaction.atomic():
            if added and self.ancestors:
                lock_family(self.ancestors[0])
            if is_repeat and self._is_committed():
                added, group.statements = {}, []
            self.lease.update(seq=self.seq, loops=counts, **columns, **added)
            keep_blobs(Run(pk=self.lease.run_id), blobs | saved)
            if added and self.ancestors:
                Run.objects.filter(pk__in=self.ancestors).update(**added)
            items, letters = group.rows[Iteration].values(), snapshot.letters()
            group.rows[StatusChunk] = marked(self.lease.run_id, items, group.rows[StatusChunk], letters)
            for model, rows in group.rows.items():
                if model is Result:
                    # In one order, since two runs may take the same results at once.
                    _upsert(model, self._of_results, sorted(rows.values()), ["id"], kept=["chain"])
                    for row in rows.values() if blobs else ():
                        keep_blobs(Result(pk=row[0]), blobs_named(self.workspace_id, row[-1]))
                    continue
                shared = {"run_id": run_id} | ({"seq": self.seq} if model in (Iteration, StatusChunk) else {})
                shared |= self._stamps if model is Call else {}
                _upsert(model, shared, list(rows.values()), ["run_id", *COLUMNS[model][:2]])
            for (loop, key), changes in group.pass_changes.items():
                PassRow.objects.filter(run=self.lease.run_id, loop=loop, path=key).update(**changes)
            if group.statements:
                with connection.cursor() as cursor:
                    for statement, values in group.statements:
                        cursor.execute(statement, values)

    def _is_committed(self) -> bool:
        """A connection can break after the commit and before its answer."""
        run = Run.objects.select_for_update(no_key=True).filter(pk=self.lease.run_id)
        return self.seq in run.values_list("seq", flat=True)


def _upsert(
    model: type[Model], shared: dict[str, Any], rows: list[StoredRow], unique: list[str], kept: Sequence[str] = ()
) -> None:
    """Not through `bulk_create`, which spends more time on each row than the engine does."""
    if not rows:
        return
    names = [connection.ops.quote_name(name) for name in (*shared, *COLUMNS[model])]
    identifying, unchanged = ([connection.ops.quote_name(name) for name in each] for each in (unique, kept))
    updates = ", ".join(f"{name} = excluded.{name}" for name in names if name not in (*identifying, *unchanged))
    # Django would otherwise rewrite each of some thousand marks for SQLite, at every statement.
    mark = "?" if connection.vendor == "sqlite" else "%s"
    one_row, first = f"({', '.join([mark] * len(names))})", tuple(shared.values())
    with connection.cursor() as cursor:
        for start in range(0, len(rows), ROWS_PER_STATEMENT):
            some = rows[start : start + ROWS_PER_STATEMENT]
            cursor.execute(
                f"INSERT INTO {model._meta.db_table} ({', '.join(names)}) VALUES {', '.join([one_row] * len(some))} "
                f"ON CONFLICT ({', '.join(identifying)}) DO UPDATE SET {updates}",
                list(chain.from_iterable(first + row for row in some)),
            )
