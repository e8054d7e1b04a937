"""A run's steps, which are stored inside its iteration rows: as one list, and as one item's way through the run."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from graph.plan import Level, Plan, PlanNode
from runtime.records import ItemPath, StepRecord
from studio.reports.items.rows import LoopRows
from studio.reports.items.selection import Selection
from studio.reports.presenting import show_step, show_top_step
from studio.reports.step_asks import add_asks
from studio.runs.deltas import Packed
from studio.runs.models import Run
from studio.runs.packing import unpack_step
from studio.runs.paths import path_key, path_of
from studio.runs.reading import LoopReader, StoredSteps
from studio.runs.status_chunks import STATUS_CODES, Chunk, read_chunks
from studio.runs.step_summaries import brief, step_summary


def select_steps(
    run: Run, plan: Plan, node: str | None, path: ItemPath | None, offset: int, limit: int
) -> tuple[int, list[dict[str, Any]]]:
    """How many records match, and those in the window: the top level's, then each loop's in item order."""
    top = [] if path else [packed for packed in run.steps if node in (None, packed["node"])]
    shown = [show_top_step(run, packed) for packed in top[offset : offset + limit]]
    count = len(top)
    for loop in plan.nodes.values():
        if not loop.body or (node is not None and node not in loop.body.positions):
            continue
        steps = LoopSteps(run, loop, node)
        if path is None:
            skip, matching = max(0, offset - count), steps.count
            found = steps.after(skip) if skip < matching else ()
        else:
            own = list(steps.of([path_key(path)]))
            found, matching = own[max(0, offset - count) :], len(own)
        for key, stored, packed in islice(found, limit - len(shown)):
            shown.append(show_step(unpack_step(stored.shown(packed)), path_of(key)))
        count += matching
    add_asks(run, shown)
    return count, shown


class LoopSteps:
    """The records of one step of a loop's body, or of all, each with its item's path."""

    def __init__(self, run: Run, loop: PlanNode, node: str | None) -> None:
        assert loop.body
        self.run, self.loop, self._stored = run, loop.id, LoopReader(run.pk, loop.id)
        self.nodes = [node] if node else list(loop.body.positions)
        self.count: int = sum(sum(run.node_counts.get(each, {}).values()) for each in self.nodes)

    def after(self, skip: int) -> Iterable[tuple[str, StoredSteps, Packed]]:
        for chunk in read_chunks(self.run.pk, self.loop, ()):
            if skip and skip >= (passed := self._count_in(chunk)):
                skip -= passed
            else:
                yield from islice(self.of([key for key, _ in chunk.items(None)]), skip, None)
                skip = 0

    def of(self, keys: list[str]) -> Iterator[tuple[str, StoredSteps, Packed]]:
        for (key,), steps in self._stored.steps(keys):
            yield from ((key, steps, packed) for packed in steps.packed if packed["node"] in self.nodes)

    def _count_in(self, chunk: Chunk) -> int:
        """Only the rows that stopped short need be read."""
        done = STATUS_CODES["succeeded"]
        short = [key for key, code in chunk.items(None) if code != done]
        return chunk.count_of(done) * len(self.nodes) + sum(1 for _ in self.of(short))


def trail(run: Run, plan: Plan, wanted: ItemPath) -> dict[str, Any]:
    """Loops side by side each show their item of that index. Loops deeper than the path show their first."""
    items: list[dict[str, Any]] = []
    steps: list[dict[str, Any]] = []

    def visit(level: Level, path: ItemPath, records: list[StepRecord]) -> None:
        steps.extend(
            step_summary(plan.nodes[step.node], path, step) for step in records if step.node in level.positions
        )
        index = wanted[len(path)] if len(path) < len(wanted) else 0
        for loop in level.nodes:
            if not (loop.body and loop.id in run.loops):
                continue
            rows, inner = LoopRows(run, Selection(loop.id, path)), (*path, index)
            if not (total := rows.count()):
                continue
            item, record = rows.at(inner)
            status = run.shown_status(record.status)
            items.append(
                {
                    "loop": loop.id,
                    "iteration": inner,
                    "status": status,
                    "is_partial": record.partial and record.status == "succeeded",
                    "total": total,
                    "value": brief(item),
                }
            )
            visit(loop.body, inner, list(record.steps))

    # A large output is in a file of its own, and not worth reading for a card.
    visit(plan.top, (), [unpack_step({**packed, "output": packed["output"].get("value")}) for packed in run.steps])
    return {"items": items, "steps": [step for step in steps if not (run.has_ended and step["status"] == "waiting")]}
