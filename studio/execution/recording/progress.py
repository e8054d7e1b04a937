"""A run's progress: the columns that go into each transaction beside the rows, for viewers to read."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

from django.db.models import F, QuerySet

from graph.plan import PlanNode
from runtime.activity import Activity
from runtime.frames import Frame
from runtime.records import ItemPath, IterationRecord, IterationStatus, StepRecord
from studio.execution.leases import Lease
from studio.runs import slots
from studio.runs.counts import Counts
from studio.runs.models import Iteration, Run
from studio.runs.packing import pack_step, unpack_step
from studio.runs.paths import path_key
from studio.runs.step_summaries import step_summary

Steps = Counter[tuple[str, str]]
"""By node and status."""
Rows = dict[tuple[str, ItemPath], list[tuple[str, str]]]
"""The node and the status of each step, by loop and path."""

UNFINISHED = ("queued", "waiting")


def by_node(steps: Steps) -> dict[str, Counts]:
    nodes: dict[str, Counts] = defaultdict(dict)
    for (node, status), count in steps.items():
        nodes[node][status] = count
    return dict(nodes)


class NodeCounts:
    def __init__(self, run_id: uuid.UUID, stored: Mapping[str, Counts], *, resuming: bool) -> None:
        self._run_id = run_id
        self._stored: Steps = Counter({(node, status): n for node in stored for status, n in stored[node].items()})
        self._rows: Rows = {}
        # Of the rows that have steps, only those of an item that stopped short or is queued again are ever replaced.
        self._may_replace = resuming
        self._replaced = {*UNFINISHED}

    def note(self, record: IterationRecord, was: IterationStatus) -> None:
        self._rows[record.loop, record.path] = [(step.node, step.status) for step in record.steps]
        if record.status in UNFINISHED:
            self._may_replace = True
            self._replaced = self._replaced | {was}

    def take(self) -> Rows:
        rows, self._rows = self._rows, {}
        return rows

    def add(self, rows: Rows) -> Steps:
        """The counts with those rows. Call it once, before they are written."""
        counts = self._stored + Counter(chain.from_iterable(rows.values()))
        keys = defaultdict(list)
        for loop, path in rows if self._may_replace else ():
            keys[loop].append(path_key(path))
        for loop, paths in keys.items():
            counts -= _steps_in(
                Iteration.objects.filter(run=self._run_id, status__in=self._replaced, loop=loop, path__in=paths)
            )
        self._stored = counts
        return counts

    def remove(self, rows: QuerySet[Iteration]) -> Steps:
        """The counts without those rows. Call it once, before they are deleted."""
        self._stored -= _steps_in(rows)
        return self._stored


def _steps_in(rows: QuerySet[Iteration]) -> Steps:
    records = rows.values_list("record", flat=True).iterator()
    return Counter((step["node"], step.get("status", "succeeded")) for record in records for step in record["steps"])


class TopSteps:
    def __init__(self, run: Run, inputs: Mapping[str, Any]) -> None:
        self._workspace_id = run.workspace_id
        # By identity, since one large value is often an input, a step's output and the run's output at once.
        unedited = {} if run.edits else run.inputs
        self._slots: dict[int, tuple[Any, slots.Slot]] = {
            id(inputs[name]): (inputs[name], slot) for name, slot in unedited.items() if "blob" in slot
        }
        self._packed = {packed["node"]: (unpack_step(packed), packed) for packed in run.steps}
        # A resumed run goes through its top level again. Until it has, what that did before stays on show.
        self.latest = {node: step for node, (step, _) in self._packed.items()}

    def catch_up(self, frame: Frame) -> bool:
        """Gives whether `latest` has changed."""
        before, now = self.latest, {}
        for node in frame.level.nodes:
            step = frame.records.get(node.position) or before.get(node.id)
            if step and not (step.status == "waiting" and frame.is_running(node)):
                now[node.id] = step
        self.latest = now
        return len(before) != len(now) or any(before.get(node) is not step for node, step in now.items())

    def store(self, steps: list[StepRecord]) -> list[dict[str, Any]]:
        """The run's `steps` column."""
        for step in steps:
            if step.node not in self._packed or self._packed[step.node][0] is not step:
                values = {"output": self.slot(step.output), "settings": self.slot(step.settings)}
                self._packed[step.node] = step, pack_step(step) | values
        return [self._packed[step.node][1] for step in steps]

    def slot(self, value: Any) -> slots.Slot:
        if id(value) not in self._slots:
            self._slots[id(value)] = value, slots.store(self._workspace_id, value)
        return self._slots[id(value)][1]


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
    return {**step_summary(node, frame.path, step), "text": shown}


Columns = dict[str, Any]


@dataclass(frozen=True)
class Snapshot:
    """Taken on the event loop together with a group of rows, and stored from the database's thread."""

    rows: Rows
    top: list[StepRecord] | None
    """None if the top level is as it was."""
    in_flight: dict[str, Any]


class Progress:
    def __init__(self, run: Run, lease: Lease, activity: Activity, inputs: Mapping[str, Any]) -> None:
        self.activity, self.top = activity, TopSteps(run, inputs)
        in_loops = {node: counts for node, counts in run.node_counts.items() if node not in self.top.latest}
        self.node_counts = NodeCounts(run.pk, in_loops, resuming=lease.resuming)
        self._stored_top = list(self.top.latest.values())

    def take(self) -> Snapshot:
        changed = self.activity.top and self.top.catch_up(self.activity.top)
        top = list(self.top.latest.values()) if changed else None
        return Snapshot(self.node_counts.take(), top, in_flight(self.activity, self.top.latest))

    def columns(self, snapshot: Snapshot) -> Columns:
        """Call it once, and before the transaction, since it may store large values."""
        top = {}
        if snapshot.top is not None:
            self._stored_top, top = snapshot.top, {"steps": self.top.store(snapshot.top)}
        return {**top, **self._counted(self.node_counts.add(snapshot.rows)), "in_flight": snapshot.in_flight}

    def without(self, rows: QuerySet[Iteration]) -> Columns:
        """Call it once, before those rows are deleted."""
        return {**self._counted(self.node_counts.remove(rows)), "cleared_at": F("seq") + 1}

    def _counted(self, in_loops: Steps) -> Columns:
        return {"node_counts": by_node(in_loops + Counter((step.node, step.status) for step in self._stored_top))}
