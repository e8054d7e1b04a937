"""A run's step records as one list, though they are stored inside its iteration rows."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from graph.plan import Plan, PlanNode
from runtime.records import Path
from studio.runs.models import Iteration, Run
from studio.runs.packing import unpack_step
from studio.runs.paths import path_key, path_of
from studio.runs.presenting import show_step, show_top_step
from studio.runs.step_asks import add_asks
from studio.runs.stored_items import HELD_AT_ONCE
from studio.runs.strips import LETTERS, read_strips, start_of

Packed = dict[str, Any]


def select_steps(
    run: Run, plan: Plan, node: str | None, path: Path | None, offset: int, limit: int
) -> tuple[int, list[dict[str, Any]]]:
    """How many records match, and those in the window: the top level's, then each loop's in item order."""
    top = [] if path else [packed for packed in run.steps if node in (None, packed["node"])]
    shown = [show_top_step(run, packed) for packed in top[offset : offset + limit]]
    count = len(top)
    for loop in plan.nodes.values():
        if not loop.body or (node is not None and node not in loop.body.positions):
            continue
        steps = LoopSteps(run, loop, node)
        for first, last, matching in steps.spans() if path is None else steps.span_at(path_key(path)):
            if count + matching > offset and len(shown) < limit:
                skip = max(0, offset - count)
                wanted = islice(steps.between(first, last), skip, skip + limit - len(shown))
                shown += (show_step(unpack_step(packed), path_of(key)) for key, packed in wanted)
            count += matching
    add_asks(run, shown)
    return count, shown


class LoopSteps:
    """The records of one step of a loop's body, or of all."""

    def __init__(self, run: Run, loop: PlanNode, node: str | None) -> None:
        assert loop.body
        self.run, self.loop, self.node = run, loop.id, node
        self.in_whole_item = len(loop.body.nodes) if node is None else 1
        self.rows = Iteration.objects.filter(run=run, loop=loop.id)

    def spans(self) -> Iterator[tuple[str, str, int]]:
        """The first and last path of each strip, and its number of records. Only rows that stopped short are read."""
        short: dict[str, int] = {}
        stopped = self.rows.filter(status__in=("failed", "waiting", "queued")).values_list("path", "record")
        for key, record in stopped.iterator(HELD_AT_ONCE):
            short[start_of(key)] = short.get(start_of(key), 0) + len(self._matching(record))
        for strip in read_strips(self.run.pk, self.loop, ()):
            whole = strip.count_of(LETTERS["succeeded"])
            yield strip.path, strip.last_path, whole * self.in_whole_item + short.get(strip.path, 0)

    def span_at(self, key: str) -> Iterator[tuple[str, str, int]]:
        yield key, key, sum(1 for _ in self.between(key, key))

    def between(self, first: str, last: str) -> Iterator[tuple[str, Packed]]:
        rows = self.rows.filter(path__range=(first, last)).order_by("path").values_list("path", "record")
        return ((key, packed) for key, record in rows.iterator(HELD_AT_ONCE) for packed in self._matching(record))

    def _matching(self, record: Packed) -> list[Packed]:
        return [packed for packed in record["steps"] if self.node in (None, packed["node"])]
