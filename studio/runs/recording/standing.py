"""Where a run's steps stand, as columns that go into each transaction beside the rows."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import F, QuerySet

from runtime.activity import Activity
from runtime.records import StepRecord
from studio.runs.leases import Lease
from studio.runs.models import Iteration, Run
from studio.runs.recording.in_flight import in_flight
from studio.runs.recording.node_counts import NodeCounts, Rows, Steps, by_node
from studio.runs.recording.top_steps import TopSteps

Columns = dict[str, Any]


@dataclass(frozen=True)
class Moment:
    """Taken on the event loop together with a group of rows, and stored from the database's thread."""

    rows: Rows
    top: list[StepRecord] | None
    """None if the top level is as it was."""
    in_flight: dict[str, Any]


class Standing:
    def __init__(self, run: Run, lease: Lease, activity: Activity, inputs: Mapping[str, Any]) -> None:
        self.activity, self.top = activity, TopSteps(run, inputs)
        in_loops = {node: counts for node, counts in run.node_counts.items() if node not in self.top.latest}
        self.node_counts = NodeCounts(run.pk, in_loops, resuming=lease.resuming)
        self._stored_top = list(self.top.latest.values())

    def take(self) -> Moment:
        changed = self.activity.top and self.top.catch_up(self.activity.top)
        top = list(self.top.latest.values()) if changed else None
        return Moment(self.node_counts.take(), top, in_flight(self.activity, self.top.latest))

    def columns(self, moment: Moment) -> Columns:
        """Call it once, and before the transaction, since it may store large values."""
        top = {}
        if moment.top is not None:
            self._stored_top, top = moment.top, {"steps": self.top.store(moment.top)}
        return {**top, **self._counted(self.node_counts.add(moment.rows)), "in_flight": moment.in_flight}

    def without(self, rows: QuerySet[Iteration]) -> Columns:
        """Call it once, before those rows are deleted."""
        return {**self._counted(self.node_counts.remove(rows)), "cleared_at": F("seq") + 1}

    def _counted(self, in_loops: Steps) -> Columns:
        return {"node_counts": by_node(in_loops + Counter((step.node, step.status) for step in self._stored_top))}
