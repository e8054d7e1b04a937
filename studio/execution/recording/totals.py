"""What a run's rows add up to: steps by node and status, each loop's reused and unchanged rows, calls and savings."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple, get_args

from django.db.models import QuerySet

from graph.plan import Plan
from runtime.records import ItemPath, IterationRecord, IterationStatus, StepRecord
from runtime.saved import Saved, minus, plus, total
from runtime.tally import NO_CALLS, Tally, all_reused, tally_of
from studio.runs.counts import FELL_BACK, PARTLY_DONE, Counts
from studio.runs.models import Iteration, Run
from studio.runs.new_rows import EarlierRows
from studio.runs.packing import unpack_step
from studio.runs.paths import path_key
from studio.runs.reading import HELD_AT_ONCE
from studio.runs.status_chunks import KINDS, letter_reader

Steps = Counter[tuple[str, str]]
"""By node and status."""


class RowCounts(NamedTuple):
    """What one item adds to its run's totals."""

    steps: list[tuple[str, str]]
    """The node and the status of each."""
    tally: Tally
    saved: Saved
    is_reused: bool
    compared_by: tuple[str, str] | None = None
    """Its identity and its fingerprint, if it may be unchanged."""
    is_unchanged: bool = False
    is_partial: bool = False


Rows = dict[tuple[str, ItemPath], RowCounts]
"""By loop and path."""

NO_STEPS = RowCounts([], NO_CALLS, {}, False)
UNFINISHED = ("queued", "waiting")


def statuses_of(steps: Sequence[StepRecord]) -> list[tuple[str, str]]:
    return [
        (step.node, FELL_BACK if step.fell_back else PARTLY_DONE if step.is_partly_done else step.status)
        for step in steps
    ]


def saved_by(steps: Iterable[StepRecord]) -> Saved:
    return total(step.saved for step in steps if step.saved)


def by_node(steps: Steps) -> dict[str, Counts]:
    nodes: dict[str, Counts] = defaultdict(dict)
    for (node, status), count in steps.items():
        nodes[node][status] = count
    return dict(nodes)


class RowTotals:
    """Sums over the stored rows. A row that is replaced or deleted is read back, and taken out of them."""

    def __init__(self, run: Run, plan: Plan, top: Collection[StepRecord], *, resuming: bool) -> None:
        self._run_id, self._nodes = run.pk, plan.nodes
        self._loops = {node.id for node in plan.nodes.values() if node.body}
        in_loops = run.node_counts.keys() - {step.node for step in top}
        self.steps: Steps = Counter(
            {(node, status): n for node in in_loops for status, n in run.node_counts[node].items()}
        )
        self.reused: Counter[str] = Counter(run.reused_rows)
        self.unchanged: Counter[str] = Counter(run.unchanged_rows)
        self.earlier = EarlierRows(run, plan)
        self.tally = Tally(*run.tally) - self.tally_of(top)
        self.saved = minus(run.saved, saved_by(top))
        self._rows: Rows = {}
        # Of the rows that have steps, only those of an item that stopped short or is queued again are ever replaced.
        self._may_replace = resuming
        self._replaced = {*UNFINISHED}

    def note(self, record: IterationRecord, was: IterationStatus, fingerprint: str | None) -> None:
        counts = self._counts_of(record.status, record.steps) if record.steps else NO_STEPS
        if fingerprint and record.loop in self.earlier.loops:
            counts = counts._replace(compared_by=(record.identity, fingerprint))
        if record.partial and record.status == "succeeded":
            counts = counts._replace(is_partial=True)
        self._rows[record.loop, record.path] = counts
        if record.status in UNFINISHED:
            self._may_replace = True
            self._replaced = self._replaced | {was}

    def take(self) -> Rows:
        rows, self._rows = self._rows, {}
        return rows

    def add(self, rows: Rows) -> None:
        """Call it once, before those rows are written. It marks those among them that are unchanged."""
        self._mark_unchanged(rows)
        keys = defaultdict(list)
        for loop, path in rows if self._may_replace else ():
            keys[loop].append(path_key(path))
        # Asked for by status, SQLite would go through all the rows that wait, at every commit.
        others = [status for status in get_args(IterationStatus) if status not in self._replaced]
        replaced = Iteration.objects.filter(run=self._run_id).exclude(status__in=others)
        self._subtract(row for loop in keys for row in self._stored(replaced.filter(loop=loop, path__in=keys[loop])))
        self.steps.update(chain.from_iterable(row.steps for row in rows.values()))
        self.reused.update(loop for (loop, _), row in rows.items() if row.is_reused)
        self.unchanged.update(loop for (loop, _), row in rows.items() if row.is_unchanged)
        self.tally = sum((row.tally for row in rows.values() if row.tally is not NO_CALLS), self.tally)
        self.saved = plus(self.saved, total(row.saved for row in rows.values()))

    def remove(self, rows: QuerySet[Iteration]) -> None:
        """Call it once, before those rows are deleted."""
        self._subtract(self._stored(rows))

    def tally_of(self, steps: Iterable[StepRecord]) -> Tally:
        """Without loops, whose calls are counted with their own rows."""
        return tally_of([step for step in steps if step.node not in self._loops], self._nodes)

    def _mark_unchanged(self, rows: Rows) -> None:
        for loop in self.earlier.loops:
            own = {place: row.compared_by for place, row in rows.items() if place[0] == loop and row.compared_by}
            unchanged = self.earlier.unchanged(loop, dict(own.values())) if own else ()
            for place, (identity, _) in own.items():
                if identity in unchanged:
                    rows[place] = rows[place]._replace(is_unchanged=True)

    def _counts_of(self, status: str, steps: Sequence[StepRecord]) -> RowCounts:
        statuses = statuses_of(steps)
        for step in steps:
            if step.attempts or step.made or step.reused or step.saved:
                is_reused = status == "succeeded" and all_reused(steps)
                return RowCounts(statuses, self.tally_of(steps), saved_by(steps), is_reused)
        return RowCounts(statuses, NO_CALLS, {}, False)

    def _stored(self, rows: QuerySet[Iteration]) -> Iterator[tuple[str, RowCounts]]:
        # Only its status chunk says that a row is unchanged.
        letter_of = letter_reader(self._run_id)
        for loop, key, status, record in rows.values_list("loop", "path", "status", "record").iterator(HELD_AT_ONCE):
            counts = self._counts_of(status, [unpack_step(step) for step in record["steps"]])
            is_unchanged = (
                status == "succeeded" and self.unchanged[loop] > 0 and letter_of(loop, key) in KINDS["unchanged"]
            )
            yield loop, counts._replace(is_unchanged=is_unchanged)

    def _subtract(self, rows: Iterable[tuple[str, RowCounts]]) -> None:
        """Nothing changes unless all of them could be read, since a failed read is tried again."""
        steps: Steps = Counter()
        reused, unchanged, tally = Counter[str](), Counter[str](), NO_CALLS
        saved = self.saved
        for loop, row in rows:
            steps.update(row.steps)
            reused[loop] += row.is_reused
            unchanged[loop] += row.is_unchanged
            tally += row.tally
            saved = minus(saved, row.saved)
        self.unchanged, self.saved = self.unchanged - unchanged, saved
        self.steps, self.reused, self.tally = self.steps - steps, self.reused - reused, self.tally - tally
