"""What the running items have done so far. Their rows say nothing of it until they end."""

from collections import Counter
from collections.abc import Container, Iterator
from typing import Any

from graph.plan import PlanNode
from runtime.activity import Activity
from runtime.records import StepRecord
from runtime.scope import Frame
from studio.runs.recording.node_counts import Steps, by_node
from studio.runs.recording.visits import show_visit

# It is written and sent again ten times a second, so a longer text shows only its end.
LONGEST_TEXT = 8000


def in_flight(activity: Activity, stored_top: Container[str]) -> dict[str, Any]:
    """`nodes` counts all their steps, and `steps` has those of the items that someone follows."""
    under_way = [(frame, node, step) for frame in activity.items for node, step in _steps(frame)]
    if top := activity.top:
        under_way += ((top, node, step) for node, step in _steps(top) if node.id not in stored_top)
    counts: Steps = Counter((node.id, step.status if step else "running") for _, node, step in under_way)
    followed = [entry for entry in under_way if activity.is_followed(entry[0].path)] if activity.followed else []
    return {"nodes": by_node(counts), "steps": [_show(activity, *entry) for entry in followed]}


def _steps(frame: Frame) -> Iterator[tuple[PlanNode, StepRecord | None]]:
    """A step that is running has no record."""
    for node in frame.level.nodes:
        if frame.is_running(node):
            yield node, None
        elif node.position in frame.records:
            yield node, frame.records[node.position]


def _show(activity: Activity, frame: Frame, node: PlanNode, step: StepRecord | None) -> dict[str, Any]:
    if step:
        text = step.output if isinstance(step.output, str) else ""
    else:
        text = "".join(activity.texts.get((node.id, frame.path), ()))
    shown = text if len(text) <= LONGEST_TEXT else "…" + text[-LONGEST_TEXT:]
    return {**show_visit(node, frame.path, step), "text": shown}
