"""Reads what has happened to a run's pending calls."""

import uuid
from dataclasses import dataclass

from django.db.models import QuerySet

from runtime.records import ItemPath
from studio.execution.children import Place
from studio.execution.leases import Lease
from studio.execution.threads import for_run
from studio.runs.models import MOVING, PendingCallRow, Run, Signal, Status
from studio.runs.paths import path_of

Startable = tuple[uuid.UUID, Place]


@dataclass(frozen=True)
class NewSignals:
    last: int
    places: list[tuple[str, ItemPath]]
    children: list[Startable]
    """The child runs among `places` that are ready to be resumed."""
    is_woken: bool
    """A provider batch has ended, or someone has asked to finish now. Such a signal has no place."""


class SignalReader:
    def __init__(self, lease: Lease) -> None:
        self.lease = lease
        self.seen = 0
        """The last signal that the engine was told of."""

    async def read(self) -> NewSignals:
        return await for_run(self.lease, self._read, self.seen)

    async def unfinished_children(self) -> list[Startable]:
        # Found from the children's side, or every question of the run would be read at each answer.
        children = Run.objects.filter(parent=self.lease.run_id, status__in=[*MOVING, Status.PAUSED])
        rows = PendingCallRow.objects.filter(child__in=children.values("pk"))
        return await for_run(self.lease, _startable, rows.order_by("pk"))

    def _read(self, after: int) -> NewSignals:
        signals = list(Signal.objects.filter(run=self.lease.run_id, pk__gt=after).order_by("pk"))
        queued = PendingCallRow.objects.filter(run=self.lease.run_id, child__status=Status.QUEUED)
        return NewSignals(
            signals[-1].pk if signals else after,
            [(signal.node, path_of(signal.path)) for signal in signals if signal.node],
            [
                child
                for signal in signals
                if signal.restarts
                for child in _startable(queued.filter(node=signal.node, path=signal.path))
            ],
            any(not signal.node for signal in signals),
        )


def _startable(rows: QuerySet[PendingCallRow]) -> list[Startable]:
    """A child that is waited for is left to its step."""
    found = rows.filter(waits=False).values_list("child", "node", "path")
    return [(child, Place(node, path_of(path), waits=False)) for child, node, path in found]
