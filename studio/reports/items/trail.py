"""One item's way through a run: the top level, and each loop down to the item."""

from typing import Any

from graph.plan import Level, Plan
from runtime.records import ItemPath, StepRecord
from studio.reports.items.rows import LoopRows
from studio.reports.items.selection import Selection
from studio.runs.models import Run
from studio.runs.packing import unpack_step
from studio.runs.step_summaries import brief, step_summary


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
            if not rows.count:
                continue
            item, record = rows.at(inner)
            status = run.shown_status(record.status)
            items.append(
                {"loop": loop.id, "iteration": inner, "status": status, "total": rows.count, "value": brief(item)}
            )
            visit(loop.body, inner, list(record.steps))

    # A large output is in a file of its own, and not worth reading for a card.
    visit(plan.top, (), [unpack_step({**packed, "output": packed["output"].get("value")}) for packed in run.steps])
    return {"items": items, "steps": [step for step in steps if not (run.has_ended and step["status"] == "waiting")]}
