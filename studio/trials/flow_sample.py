"""A flow's sample: making one from a run's rows, and what it comes to in the draft's list."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, groupby, islice
from typing import Any

from graph.lengths import LoopLength
from graph.made_rows import made_rows
from graph.plan import Plan, PlanNode
from graph.problems import Refusal
from graph.templates import FillError
from graph.values import quote
from runtime.errors import StepError
from runtime.loops.identities import Identifier
from runtime.loops.sources import at_indexes
from runtime.samples import MOST_PICKED, SampleKind, Sampling, UnfitSample, feeding_loops, sampled_loop, value_in
from studio.reports.items.selection import Selection
from studio.reports.scoring.choice import scorer_for
from studio.runs.models import Iteration, Run
from studio.runs.outline import outline_of
from studio.runs.paths import path_key, path_of
from studio.runs.reading import ENTRIES_AT_ONCE, LoopReader
from studio.trials.known import NotKnown, StoredList, first_rows, list_in, rows_of
from studio.trials.sample import Sample

# The editor asks after each save, so a longer list is read only by the trial itself.
MOST_COUNTED = 50_000
ROWS_LOOKED_AT = 200
MOST_COLUMNS = 200


def picked_rows(run: Run, loop: PlanNode, indexes: Iterable[int]) -> Sampling:
    if loop.parent:
        raise Refusal(f"{quote(loop.title)} is an inner loop, which a trial runs in full. Pick the items around it.")
    indexes, own = sorted(set(indexes)), LoopReader(run.pk, loop.id).indexes if loop.id in run.loops else ()
    if (absent := next((index for index in indexes if index not in own), None)) is not None:
        raise Refusal(f"Run {run.number} has no item {absent + 1:,} in {quote(loop.title)}.")
    return _of_rows(run, loop, indexes, "picked", MOST_PICKED)


def wrong_rows(run: Run, loop: PlanNode, most: int) -> Sampling:
    """For an inner loop, the outermost items that hold one."""
    scored = scorer_for(run, loop).selected(run, Selection(loop.id, status="succeeded"))
    indexes = (index for index, _ in groupby(path_of(row.key)[0] for row in scored if row.verdict == "wrong"))
    *_, outermost = loop, *outline_of(run).loops_around(loop)
    sampling = _of_rows(run, outermost, indexes, "wrong", most)
    if not sampling.identities:
        raise Refusal(
            f"No row of run {run.number} is known to be wrong. A row is wrong if its result differs from its column of "
            "expected answers, or was corrected."
        )
    return sampling


def _of_rows(run: Run, loop: PlanNode, indexes: Iterable[int], kind: SampleKind, most: int) -> Sampling:
    """Of those items of an outermost loop, in ascending order. Of more than `most`, that many at random."""
    if run.batch:
        raise Refusal("The rows of a batch are no items of the flow's own loops, so they cannot be its sample.")
    if "items" not in loop.templates:
        raise Refusal(f"{quote(loop.title)} is a Count loop, so it has no rows to try again.")
    plan = outline_of(run)
    loop = plan.nodes[loop.id]
    identities = heapq.nsmallest(most, _identities(run, plan, loop, indexes))
    loop = _first_with(run, plan, loop, identities)
    return Sampling(kind, len(identities), None, run.flow.ids_now(run.version, [loop.id])[loop.id], tuple(identities))


def _identities(run: Run, plan: Plan, loop: PlanNode, indexes: Iterable[int]) -> Iterator[str]:
    """An item's row has none until it begins, nor in a flow without calls. The list gives those."""
    stored, rest, lacking = LoopReader(run.pk, loop.id), iter(indexes), list[int]()
    while some := list(islice(rest, ENTRIES_AT_ONCE)):
        found = dict(stored.fields([path_key((index,)) for index in some], "identity"))
        yield from filter(None, found.values())
        lacking += (index for index in some if not found.get(path_key((index,))))
    if lacking:
        identifier = Identifier(loop.key, batched=bool(loop.config.get("batch_size")), made=made_rows(plan, loop))
        yield from (identity.own for identity in at_indexes(identifier.each(stored.whole_list()), lacking))


def _first_with(run: Run, plan: Plan, loop: PlanNode, identities: list[str]) -> PlanNode:
    """The earliest loop that the same rows went through. Sampling there spares it the rest of its list."""
    for earlier in sorted(feeding_loops(plan, loop), key=lambda each: each.position):
        if Iteration.objects.filter(run=run, loop=earlier.id, identity__in=identities).count() == len(identities):
            return earlier
    return loop


@dataclass(frozen=True)
class Outlook:
    """What a sample comes to in the draft's list, as far as that is known without running anything."""

    items: int | None = None
    total: int | None = None
    values: int | None = None
    missing: int = 0
    problem: str | None = None
    columns: list[str] = field(default_factory=list)


def outlook(draft: Sample, sampling: Sampling) -> Outlook:
    loop = sampled_loop(draft.plan, sampling)
    if loop is None:
        return Outlook()
    try:
        known = list_in(loop, "items", draft.scope(loop))
    except (NotKnown, FillError, StepError):
        return Outlook()
    columns, total = _columns(known.rows), draft.turn(loop).total
    # Until an earlier loop has gone through its whole list, this one's is not known.
    if total is None or any(feeding_loops(draft.plan, loop)):
        return Outlook(columns=columns)
    if sampling.kind in ("first", "random"):
        return Outlook(min(total, sampling.size), total, columns=columns)
    if not known.is_whole or len(known.rows) > MOST_COUNTED:
        return Outlook(total=total, columns=columns)
    size = draft.number(loop, "batch_size")
    identifier = Identifier(loop.key, batched=bool(size), made=made_rows(draft.plan, loop))
    rows = _Rows(known.rows, getattr(known.rows, "identity", None), total * (size or 1), size)
    return replace((_chosen if rows.identity else _chosen.__wrapped__)(rows, identifier, sampling), columns=columns)


@dataclass(frozen=True)
class _Rows:
    """A loop's list, as the key of a cache."""

    rows: Sequence[Any] = field(compare=False)
    identity: str | None
    stop: int
    batch_size: int | None

    def items(self) -> Iterator[Any]:
        at_once = self.rows.rows_at_once if isinstance(self.rows, StoredList) else ROWS_LOOKED_AT
        pages = (rows_of(self.rows, start, start + at_once) for start in range(0, self.stop, at_once))
        rows = islice(chain.from_iterable(pages), self.stop)
        return iter(lambda: list(islice(rows, self.batch_size)), []) if self.batch_size else rows


@lru_cache(maxsize=16)
def _chosen(rows: _Rows, identifier: Identifier, sampling: Sampling) -> Outlook:
    total = LoopLength(min(len(rows.rows), rows.stop), None, rows.batch_size).iterations
    try:
        choice = sampling.choose(identifier.paired(rows.items()))
    except UnfitSample as error:
        return Outlook(total=total, problem=str(error))
    return Outlook(len(choice.indexes), total, len(choice.sizes) or None, choice.missing)


def _columns(rows: Sequence[Any]) -> list[str]:
    """Those of plain cells, the likeliest to hold categories first."""
    some = [row for row in first_rows(rows, ROWS_LOOKED_AT) if isinstance(row, dict)]
    names = dict.fromkeys(name for row in some for name, cell in row.items() if not isinstance(cell, dict | list))
    values = {name: len({value_in(row, name) for row in some}) for name in islice(names, MOST_COLUMNS)}
    # One value throughout may be the start of a sorted list, which is likelier than an id or a text.
    return sorted(values, key=lambda name: values[name] if values[name] > 1 else len(some) / 2)
