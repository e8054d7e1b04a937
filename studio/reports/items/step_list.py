"""A run's step records as one list, though they are stored inside its iteration rows."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from graph.plan import Plan, PlanNode
from runtime.records import ItemPath
from studio.reports.items.stored_items import HELD_AT_ONCE, StoredItems
from studio.reports.presenting import show_step, show_top_step
from studio.reports.step_asks import add_asks
from studio.runs.deltas import DeltaReader, Packed
from studio.runs.models import Iteration, Run
from studio.runs.packing import unpack_step
from studio.runs.paths import path_key, path_of
from studio.runs.status_chunks import STATUS_CODES, Chunk, read_chunks


def select_steps(
    run: Run, plan: Plan, node: str | None, path: ItemPath | None, offset: int, limit: int
) -> tuple[int, list[dict[str, Any]]]:
    """How many records match, and those in the window: the top level's, then each loop's in item order."""
    top = [] if path else [packed for packed in run.steps if node in (None, packed["node"])]
    shown = [show_top_step(run, packed) for packed in top[offset : offset + limit]]
    count, deltas = len(top), DeltaReader(run.pk)
    for loop in plan.nodes.values():
        if not loop.body or (node is not None and node not in loop.body.positions):
            continue
        steps = LoopSteps(run, loop, node)
        if path is None:
            skip, matching = max(0, offset - count), steps.count
            found = steps.after(skip) if skip < matching else ()
        else:
            own = list(steps.between(path_key(path), path_key(path)))
            found, matching = own[max(0, offset - count) :], len(own)
        for key, packed in islice(found, limit - len(shown)):
            shown.append(show_step(unpack_step(deltas.fill(packed)), path_of(key)))
        count += matching
    add_asks(run, shown)
    return count, shown


class LoopSteps:
    """The records of one step of a loop's body, or of all, each with its item's path."""

    def __init__(self, run: Run, loop: PlanNode, node: str | None) -> None:
        assert loop.body
        self.run, self.loop = run, loop.id
        self.nodes = [node] if node else list(loop.body.positions)
        self.count: int = sum(sum(run.node_counts.get(each, {}).values()) for each in self.nodes)

    def after(self, skip: int) -> Iterable[tuple[str, Packed]]:
        for chunk in read_chunks(self.run.pk, self.loop, ()):
            if skip and skip >= (passed := self._count_in(chunk)):
                skip -= passed
            else:
                yield from islice(self.between(chunk.path, chunk.last_path), skip, None)
                skip = 0

    def between(self, first: str, last: str) -> Iterator[tuple[str, Packed]]:
        rows = Iteration.objects.filter(run=self.run, loop=self.loop, path__range=(first, last)).order_by("path")
        return self._matching(rows.values_list("path", "record").iterator(HELD_AT_ONCE))

    def _count_in(self, chunk: Chunk) -> int:
        """Only the rows that stopped short need be read."""
        done = STATUS_CODES["succeeded"]
        short = [key for key, code in chunk.items(None) if code != done]
        stored = StoredItems(self.run.pk, self.loop).fields(short, "record")
        return chunk.count_of(done) * len(self.nodes) + sum(1 for _ in self._matching(stored))

    def _matching(self, rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[str, Packed]]:
        return ((key, packed) for key, record in rows for packed in record["steps"] if packed["node"] in self.nodes)
