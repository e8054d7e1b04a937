"""A run's step records as one list, though they are stored inside its iteration rows."""

from collections.abc import Iterator
from typing import Any

from graph.plan import Plan, PlanNode
from runtime.records import Path
from studio.runs.models import Iteration, Run
from studio.runs.packing import unpack_step
from studio.runs.paths import path_key, path_of
from studio.runs.presenting import show_step, show_top_step


def select_steps(
    run: Run, plan: Plan, node: str | None, path: Path | None, offset: int, limit: int
) -> tuple[int, list[dict[str, Any]]]:
    """How many records match, and those in the window: the top level's, then each loop's in item order."""
    top = [] if path else [packed for packed in run.steps if node in (None, packed["node"])]
    shown = [show_top_step(run, packed) for packed in top[offset : offset + limit]]
    count = len(top)
    for loop in plan.nodes.values():
        for row_id, matching in _rows(run, loop, node, path):
            if count + matching > offset and len(shown) < limit:
                key, record = Iteration.objects.values_list("path", "record").get(pk=row_id)
                wanted = _matching(record, node)[max(0, offset - count) :][: limit - len(shown)]
                shown += (show_step(unpack_step(packed), path_of(key)) for packed in wanted)
            count += matching
    return count, shown


def _rows(run: Run, loop: PlanNode, node: str | None, path: Path | None) -> Iterator[tuple[int, int]]:
    """Each row's id and its number of matching records. Only a row that stopped short must be read for that."""
    if not loop.body or (node is not None and node not in loop.body.positions):
        return
    rows = Iteration.objects.filter(run=run, loop=loop.id)
    if path is not None:
        rows = rows.filter(path=path_key(path))
    short = rows.exclude(status="succeeded").values_list("pk", "record")
    counted = {row_id: len(_matching(record, node)) for row_id, record in short}
    whole = len(loop.body.nodes) if node is None else 1
    for row_id, status in rows.order_by("path").values_list("pk", "status"):
        yield row_id, whole if status == "succeeded" else counted.get(row_id, 0)


def _matching(record: dict[str, Any], node: str | None) -> list[dict[str, Any]]:
    return [packed for packed in record["steps"] if node in (None, packed["node"])]
