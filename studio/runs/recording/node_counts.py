"""For each node in a loop, how many of the steps in the stored rows have each status."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import chain

from django.db.models import QuerySet

from runtime.records import IterationRecord, IterationStatus, Path
from studio.runs.counts import Counts
from studio.runs.models import Iteration
from studio.runs.paths import path_key

Steps = Counter[tuple[str, str]]
"""By node and status."""
Rows = dict[tuple[str, Path], list[tuple[str, str]]]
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
