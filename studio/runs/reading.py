"""The one reader of a loop's items and results, for the table, downloads, Insight, Compare and previews.

Each query is short, since the run may be writing. Only a few records are in memory at a time, and a value that is
stored apart from its record is loaded only when it is asked for. Outputs come with people's corrections in them.
"""

import json
import uuid
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial, reduce
from itertools import chain, islice, repeat
from operator import getitem
from typing import Any, TypeVar

from django.db.models import Case, Q, QuerySet, TextField, When
from django.db.models.functions import Cast, Length
from django.db.models.lookups import LessThanOrEqual

from graph.rows import RowLayout
from graph.structural import MAX_ITERATIONS, Collect
from runtime.corrections.rows import Cells, cells_of
from runtime.records import IterationRecord, StepRecord, entry_of
from runtime.tally import NO_CALLS, Tally
from runtime.usage import Usage
from studio.runs.corrections import CellCorrection, CorrectedStep, RunCorrections
from studio.runs.deltas import DELTAS, DeltaReader, Packed
from studio.runs.failed_children import CHILD_FAILED
from studio.runs.models import Iteration, PassRow, Run
from studio.runs.packing import unpack_made, unpack_step
from studio.runs.paths import WIDTH, path_key, path_of
from studio.runs.searching import SEARCHED_LENGTH
from studio.storage.repeats import start_of_table
from studio.storage.values import open_value

HELD_AT_ONCE = 50
# A longer record is fetched by itself, so that those held at once take a megabyte at most.
LONGEST_BATCHED = 20_000
ENTRIES_AT_ONCE = 200
WIDEST_GAP = 20


T = TypeVar("T")
StoredCollect = Collect | dict[str, Any]
"""As a slot has it."""


def aligned(keys: Iterable[str], found: Iterator[tuple[str, T]], missing: T) -> Iterator[T]:
    """A value for each key, from those that were found. Both are in item order."""
    following = next(found, None)
    for key in keys:
        if following and following[0] == key:
            value, following = following[1], next(found, None)
            yield value
        else:
            yield missing


class StoredSteps:
    """The steps of one item. Every output that a report shows comes from `output_of`."""

    __slots__ = ("_deltas", "corrected", "last", "packed")

    def __init__(self, record: Packed, deltas: DeltaReader) -> None:
        self.packed: list[Packed] = record["steps"]
        """As stored, which is enough for a step's node, status and error, but not for its output or settings."""
        self.last: str | None = record["last"]
        self.corrected: dict[str, CorrectedStep] = {}
        """By node, the steps that have or had corrections."""
        self._deltas = deltas

    @property
    def corrections(self) -> list[CellCorrection]:
        """Also those that do not apply in this run."""
        return [each for step in self.corrected.values() for each in step.corrections]

    def own_output(self, node: str | None) -> Any:
        """As the step gave it, before any correction."""
        return self.corrected[node].own if node in self.corrected else self.output(node)

    def output_of(self, step: Packed) -> Any:
        if self.corrected and step["node"] in self.corrected:
            return self.corrected[step["node"]].shown
        return self._deltas.fill(step, "output")["output"] if DELTAS in step else step["output"]

    def output(self, node: str | None) -> Any:
        """None if the item has no such step."""
        for step in self.packed:
            if step["node"] == node:
                return self.output_of(step)
        return None

    def outputs(self) -> dict[str, Any]:
        return {step["node"]: self.output_of(step) for step in self.packed}

    def entry(self, collect: Collect) -> Any:
        """What the item adds to its loop's output, if it succeeded."""
        if collect == "last" and len(self.packed) > 1:
            return self.output(self.last)
        return entry_of(self.outputs(), self.last, collect)

    def tally(self) -> Tally:
        """Of the calls that succeeded, those of inner loops and child runs included."""
        made = (step for step in self.packed if "made" in step)
        return sum((Tally.of_result(unpack_made(step["made"]), reused="reused" in step) for step in made), NO_CALLS)

    def whole(self, step: Packed) -> Packed:
        """That step with its output and its settings."""
        output = self.output_of(step)
        return self._deltas.fill(step) | {"output": output}

    def shown(self, step: Packed) -> Packed:
        """As `whole`, but of a large table in its settings only the start is read."""
        pointers = []
        for pointer in step.pop(DELTAS, ()):
            (field, *way), source, _ = pointer
            if field == "settings" and (start := not isinstance(source, str) and start_of_table(source)):
                reduce(getitem, way[:-1], step[field])[way[-1]] = start
            else:
                pointers.append(pointer)
        step[DELTAS] = pointers
        return self.whole(step)

    def records(self, *, with_settings: bool) -> list[StepRecord]:
        if with_settings:
            return [unpack_step(self.shown(step)) for step in self.packed]
        return [unpack_step(step | {"output": self.output_of(step), "settings": None}) for step in self.packed]


class LoopReader:
    """`keys` are stored paths. An iterator holds a cursor, so finish it in the thread that began it."""

    def __init__(self, run_id: uuid.UUID, loop: str, *, as_run: bool = False) -> None:
        """`as_run` gives the outputs that the run's later steps were given, whatever has been corrected since."""
        self.run_id, self.loop, self._as_run = run_id, loop, as_run
        self._rows = Iteration.objects.filter(run=run_id, loop=loop).order_by("path")
        self._deltas = DeltaReader(run_id)

    @cached_property
    def indexes(self) -> Sequence[int]:
        """Of an outermost loop's items, by their positions in its output. The two differ only in a trial."""
        row = PassRow.objects.filter(run=self.run_id, loop=self.loop, path="").only("first", "count", "choice").first()
        return row.indexes if row else range(MAX_ITERATIONS)

    def position_of(self, index: int) -> int:
        return bisect_left(self.indexes, index)

    @cached_property
    def corrections(self) -> RunCorrections | None:
        found = None if self._as_run else corrections_in(self.run_id)
        return found if found and self.loop in found.loops else None

    def fields(self, keys: Sequence[str], *names: Any, **only: Any) -> Iterator[tuple[Any, ...]]:
        """The path and those columns of the items that have begun, and that `only` lets through. In item order."""
        rows, wanted = self._near(keys).filter(**only).values_list("path", *names), set(keys)
        return (row for row in rows.iterator(HELD_AT_ONCE) if row[0] in wanted)

    def steps(self, keys: Sequence[str], *names: str) -> Iterator[tuple[tuple[Any, ...], StoredSteps]]:
        """Each row of `fields` with its steps, which is several times quicker than `records`."""
        return self._steps_in(self._near(keys), names, set(keys))

    def corrected(self) -> Iterator[tuple[str, StoredSteps]]:
        """The items that have or had corrections. No other is read."""
        keys = self.corrections.places(self.loop) if self.corrections else []
        for start in range(0, len(keys), ENTRIES_AT_ONCE):
            yield from ((key, steps) for (key,), steps in list(self.steps(keys[start : start + ENTRIES_AT_ONCE])))

    def records(self, keys: Sequence[str], *, with_settings: bool = True) -> Iterator[IterationRecord]:
        """One for each key, begun or not, in item order. They leave out what the item wrote to variables."""
        flags = self.flags(keys)
        columns = "status", "error", "cause", "duration", "prompt_tokens", "completion_tokens", "cost"
        keys, begun = sorted(keys), ((row[0], (row, steps)) for row, steps in self.steps(keys, *columns))
        for key, found in zip(keys, aligned(keys, begun, None), strict=True):
            record = IterationRecord(self.loop, path_of(key), "queued")
            if found:
                (_, record.status, error, cause, record.duration, *spent), steps = found
                record.error, record.cause, record.last = error or None, cause or None, steps.last
                record.partial = "partial" in flags.get(key, ())
                record.usage = Usage(spent[0], spent[1], spent[2], "estimated" in flags.get(key, ()))
                record.steps = steps.records(with_settings=with_settings)
            yield record

    def entries(self, collect: StoredCollect, start: int = 0, stop: int = MAX_ITERATIONS) -> Iterator[list[Any]]:
        """An outermost loop's output or a part of it, some entries at a time. No cursor is open between them."""
        for first in range(start, stop, ENTRIES_AT_ONCE):
            entries = list(self._each_entry(collect, first, min(first + ENTRIES_AT_ONCE, stop)))
            if entries:
                yield entries
            if len(entries) < ENTRIES_AT_ONCE:
                return

    def entries_of(self, collect: Collect, keys: Sequence[str]) -> list[Any]:
        """What each of those items, which have ended, adds to the loop's output. In item order."""
        return list(self._entries_in(self._near(keys), collect, set(keys)))

    def not_done(self) -> Iterator[str]:
        """The items that have begun but not succeeded, and those that are "partial". No cursor is left open."""
        rows, after = self._rows.filter(~Q(status="succeeded") | Q(effects__contains='"partial"')), ""
        while some := list(rows.filter(path__gt=after).values_list("path", "status")[:ENTRIES_AT_ONCE]):
            flags, after = self.flags([key for key, _ in some]), some[-1][0]
            yield from (key for key, status in some if status != "succeeded" or "partial" in flags.get(key, ()))

    def flags(self, keys: Sequence[str]) -> dict[str, set[str]]:
        """Which items are "partial", having succeeded though something inside failed, and which "estimated"."""
        marked = self._near(keys).filter(Q(effects__contains='"partial"') | Q(effects__contains='"estimated"'))
        found = self._parsed(marked, (), "effects", set(keys))
        return {key: effects.keys() & {"partial", "estimated"} for (key,), effects in found}

    def with_long_results(self, keys: Sequence[str]) -> list[str]:
        """The items whose `search` column may hold only the start of a result."""
        return [key for key, length in self.fields(keys, Length("search")) if length >= SEARCHED_LENGTH]

    def items(self, keys: Sequence[str]) -> Iterator[tuple[str, Any]]:
        """In item order. It leaves out those of a Count loop, and of a pass just dropped for another attempt."""
        by_pass: dict[str, list[int]] = defaultdict(list)
        for key in sorted(keys):
            by_pass[key[:-WIDTH]].append(int(key[-WIDTH:]))
        passes = PassRow.objects.filter(run=self.run_id, loop=self.loop, path__in=by_pass).order_by("path")
        for row in passes.iterator(HELD_AT_ONCE):
            size = row.batch_size or 1
            # Long rows are read a few at a time.
            at_once = open_value(row.rows).page_size if "blob" in row.rows else ENTRIES_AT_ONCE
            own = set(row.indexes) if row.choice else row.indexes
            wanted = [index for index in by_pass[row.path] if row.rows and index in own]
            for some in _neighbours(wanted, at_once // size):
                rows = self._rows_of(row.rows, some[0] * size, min((some[-1] + 1) * size, row.stop))
                chosen = set(some)
                for index in range(some[0], some[-1] + 1):
                    if (batch := list(islice(rows, size))) and index in chosen:
                        yield row.path + path_key((index,)), batch if row.batch_size else batch[0]

    def whole_list(self) -> Iterator[Any]:
        """An outermost loop's items up to its last one, also those that a sample has left out."""
        row = PassRow.objects.get(run=self.run_id, loop=self.loop, path="")
        at_once = open_value(row.rows).page_size if "blob" in row.rows else ENTRIES_AT_ONCE
        pages = (self._rows_of(row.rows, at, min(at + at_once, row.stop)) for at in range(0, row.stop, at_once))
        rows = chain.from_iterable(pages)
        return iter(lambda: list(islice(rows, row.batch_size)), []) if row.batch_size else rows

    def _rows_of(self, slot: Mapping[str, Any], start: int, stop: int) -> Iterator[Any]:
        """A part of a pass's list."""
        if "loop" in slot:
            return LoopReader(self.run_id, slot["loop"], as_run=True)._each_entry(slot["collect"], start, stop)
        rows: list[Any] = open_value(slot).load(start, stop) if "blob" in slot else slot["value"][start:stop]
        return iter(rows)

    def _each_entry(self, collect: StoredCollect, start: int, stop: int) -> Iterator[Any]:
        if not isinstance(collect, dict):
            return self._outputs(collect, start, stop)
        entries = list(self._outputs("name", start, stop))
        items = (item for _, item in self.items([path_key((at,)) for at in self.indexes[start : start + len(entries)]]))
        # A Count loop has no items.
        return map(RowLayout(**collect).row, chain(items, repeat(None)), entries)

    def _outputs(self, collect: Collect, start: int, stop: int) -> Iterator[Any]:
        if not (indexes := self.indexes[start:stop]):
            return iter(())
        rows = self._rows.filter(path__range=(path_key((indexes[0],)), path_key((indexes[-1],))))
        return self._entries_in(rows, collect)

    def _entries_in(self, rows: QuerySet[Iteration], collect: Collect, wanted: set[str] | None = None) -> Iterator[Any]:
        for (_, status, cause), steps in self._steps_in(rows, ("status", "cause"), wanted):
            yield steps.entry(collect) if status == "succeeded" or cause == CHILD_FAILED else None

    def _steps_in(
        self, rows: QuerySet[Iteration], names: Sequence[str], wanted: set[str] | None
    ) -> Iterator[tuple[tuple[Any, ...], StoredSteps]]:
        corrections = self.corrections
        found = self._parsed(rows, (*names, "identity") if corrections else names, "record", wanted)
        if not corrections:
            yield from ((row, StoredSteps(record, self._deltas)) for row, record in found)
            return
        for row, record in found:
            steps = StoredSteps(record, self._deltas)
            for step in steps.packed:
                if own := corrections.of_step(row[-1], step):
                    cells = partial(_cells_at, corrections, self.loop, row[0], row[-1])
                    steps.corrected[step["node"]] = corrections.laid_over(step, steps.output_of(step), own, cells)
            yield row[:-1], steps

    def _near(self, keys: Sequence[str]) -> QuerySet[Iteration]:
        """Those rows and perhaps some between: preparing a long list of paths costs more than reading a few more."""
        if not keys:
            return self._rows.none()
        first, last = min(keys), max(keys)
        is_dense = int(last) - int(first) < 2 * len(keys)
        return self._rows.filter(Q(path__range=(first, last)) if is_dense else Q(path__in=keys))

    def _parsed(
        self, rows: QuerySet[Iteration], names: Sequence[str], column: str, wanted: set[str] | None = None
    ) -> Iterator[tuple[tuple[Any, ...], Any]]:
        """The path and those columns of each row, with the value of its JSON `column`."""
        if_short = Case(When(LessThanOrEqual(Length(column), LONGEST_BATCHED), then=Cast(column, TextField())))
        stored = rows.values_list("path", *names, if_short).iterator(HELD_AT_ONCE)
        found = (row for row in stored if wanted is None or row[0] in wanted)
        while some := list(islice(found, HELD_AT_ONCE)):
            # Together, since a short text takes longer to hand to the parser than to parse.
            values = json.loads(f"[{','.join([row[-1] or 'null' for row in some])}]")
            for row, value in zip(some, values, strict=True):
                if value is not None:
                    yield row[:-1], value
                elif long := self._rows.filter(path=row[0]).values_list("path", *names, column).first():
                    yield long[:-1], long[-1]


def corrections_in(run_id: uuid.UUID) -> RunCorrections | None:
    """None if the flow has never had any for this run's steps."""
    columns = "flow__corrections_seq", "flow__revision", "trial", "loops"
    seq, revision, trial, loops = Run.objects.filter(pk=run_id, within={}).values_list(*columns).first() or [0] * 4
    if not seq:
        return None
    whole = (loop for loop, its in loops.items() if not trial and its["succeeded"] + its["failed"] == its["total"])
    found = _corrections_in(run_id, seq, revision, frozenset(whole))
    return found if found.all else None


@lru_cache(maxsize=16)
def _corrections_in(run_id: uuid.UUID, seq: int, revision: int, whole_loops: frozenset[str]) -> RunCorrections:
    found = RunCorrections(run_id)
    for loop in whole_loops & found.loops:
        found.find_gone_rows(loop, partial(_identified_items, run_id, loop))
    return found


def _identified_items(run_id: uuid.UUID, loop: str) -> Iterator[tuple[int, str, Any]]:
    """Of an outermost loop: each item's index, identity and value."""
    stored = LoopReader(run_id, loop, as_run=True)
    for start in range(0, len(stored.indexes), ENTRIES_AT_ONCE):
        keys = [path_key((index,)) for index in stored.indexes[start : start + ENTRIES_AT_ONCE]]
        items = dict(stored.items(keys))
        yield from [(int(key), identity, items.get(key)) for key, identity in stored.fields(keys, "identity")]


def items_around(run_id: uuid.UUID, loops: Sequence[str], key: str) -> list[Any]:
    """The item at that path in each of those loops, which go from the outermost inwards. None in a Count loop."""
    places = ((loop, key[: WIDTH * depth]) for depth, loop in enumerate(loops, 1))
    return [dict(LoopReader(run_id, loop).items([place])).get(place) for loop, place in places]


def _cells_at(corrections: RunCorrections, loop: str, key: str, identity: str) -> list[Cells]:
    around = [each.id for each in corrections.plan.loops_around(corrections.plan.nodes[loop])]
    return _kept_cells(corrections.run.pk, (*reversed(around), loop), key, identity, corrections.run.number_columns)


# Each correction that is saved has all the run's corrected rows looked at again.
@lru_cache(maxsize=20_000)
def _kept_cells(
    run_id: uuid.UUID, loops: tuple[str, ...], key: str, identity: str, numbers: frozenset[str]
) -> list[Cells]:
    return list(map(partial(cells_of, number_columns=numbers), items_around(run_id, loops, key), path_of(key)))


def _neighbours(indexes: Sequence[int], most_apart: int) -> Iterator[list[int]]:
    """Sorted indexes in groups that are cheaper to read together, with the few between them, than one by one."""
    group: list[int] = []
    for index in indexes:
        if group and (index - group[-1] > WIDEST_GAP or index - group[0] >= most_apart):
            yield group
            group = []
        group.append(index)
    if group:
        yield group
