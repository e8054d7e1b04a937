"""A run's progress: the columns that go into each transaction beside the rows, for viewers to read."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import F, QuerySet

from graph.cells.notation import NO_NOTATION, FetchedFiles, Notation
from graph.plan import Plan, PlanNode
from runtime.activity import Activity
from runtime.frames import Frame
from runtime.records import StepRecord
from runtime.saved import plus
from studio.execution.leases import Lease
from studio.execution.recording.totals import Rows, RowTotals, Steps, by_node, saved_by, statuses_of
from studio.runs import slots
from studio.runs.models import Iteration, Run
from studio.runs.packing import SET_ASIDE, StoredRow, pack_step, unpack_step
from studio.runs.paths import path_key
from studio.runs.status_chunks import done_letter
from studio.runs.step_summaries import step_summary

_STEP_VALUES = ("output", "settings", SET_ASIDE)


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
                if step.rows:
                    values[SET_ASIDE] = self.slot(step.rows.listed)
                self._packed[step.node] = step, pack_step(step) | values
        return [self._packed[step.node][1] for step in steps]

    def stored(self, node: str) -> StepRecord | None:
        """A list step that has succeeded, with its values. They are lists, so a large one is not read."""
        packed = self._packed[node][1] if node in self._packed else {}
        if SET_ASIDE not in packed or "status" in packed:
            return None
        return unpack_step(packed | {name: slots.stored_content(packed[name]) for name in _STEP_VALUES})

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
    fetched_notation: Notation | None

    def letters(self) -> dict[StoredRow, str]:
        """Of the rows that are reused, unchanged or partly done, by loop and stored path."""
        special = (
            (place, row) for place, row in self.rows.items() if row.is_reused or row.is_unchanged or row.is_partial
        )
        return {
            (loop, path_key(path)): done_letter(row.is_reused, row.is_unchanged, row.is_partial)
            for (loop, path), row in special
        }


class Progress:
    def __init__(self, run: Run, plan: Plan, lease: Lease, activity: Activity, inputs: Mapping[str, Any]) -> None:
        self.activity, self.top = activity, TopSteps(run, inputs)
        self._stored_top = list(self.top.latest.values())
        self.rows = RowTotals(run, plan, self._stored_top, resuming=lease.resuming)
        chosen, fetched = Notation.from_json(run.chosen_notation), Notation.from_json(run.fetched_notation)
        self.fetched = None if run.parent_id else FetchedFiles(chosen, fetched)
        """A child run keeps its parent's notation."""

    def take(self) -> Snapshot:
        changed = self.activity.top and self.top.catch_up(self.activity.top)
        top = list(self.top.latest.values()) if changed else None
        fetched = self.fetched.notation if self.fetched else None
        return Snapshot(self.rows.take(), top, in_flight(self.activity, self.top.latest), fetched)

    def columns(self, snapshot: Snapshot) -> Columns:
        """Call it once, and before the transaction, since it may store large values."""
        top = {}
        if snapshot.top is not None:
            self._stored_top, top = snapshot.top, {"steps": self.top.store(snapshot.top)}
        self.rows.add(snapshot.rows)
        notation = snapshot.fetched_notation
        fetched = {"fetched_notation": notation.as_json()} if notation and notation != NO_NOTATION else {}
        return {**top, **fetched, **self._totals(), "in_flight": snapshot.in_flight}

    def without(self, rows: QuerySet[Iteration]) -> Columns:
        """Call it once, before those rows are deleted."""
        self.rows.remove(rows)
        return {**self._totals(), "cleared_at": F("seq") + 1}

    def _totals(self) -> Columns:
        rows, top = self.rows, self._stored_top
        return {
            "node_counts": by_node(rows.steps + Counter(statuses_of(top))),
            "reused_rows": dict(rows.reused),
            "unchanged_rows": {loop: rows.unchanged[loop] for loop in rows.earlier.loops},
            "tally": (rows.tally + rows.tally_of(top)).numbers(),
            "saved": plus(rows.saved, saved_by(top)),
        }
