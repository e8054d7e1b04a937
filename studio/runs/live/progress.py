"""Turns what is committed to a run into messages for its viewers, whichever process owns the run."""

import asyncio
import logging
import uuid
from time import monotonic
from typing import Any

from asgiref.sync import sync_to_async
from channels.layers import get_channel_layer
from django.db import DatabaseError

from studio.runs.api.serializers.state import RunStateSerializer, StandingSerializer
from studio.runs.models import Iteration, Run
from studio.runs.paths import path_of

logger = logging.getLogger(__name__)

LOOK_SECONDS = 0.1
# Past this many changes a viewer does better to fetch the map.
MOST_CHANGES = 1000

Message = dict[str, Any]


def read_progress(run_id: uuid.UUID, since: int | None) -> Message | None:
    """The run's state and what has changed after `since`, or None if nothing has. Without `since`, a snapshot."""
    if since is not None and Run.objects.values_list("seq", flat=True).get(pk=run_id) == since:
        return None
    run = Run.objects.defer("inputs", "steps", "output", "variables").get(pk=run_id)
    changed = []
    if since is not None:
        rows = Iteration.objects.filter(run=run, seq__gt=since, seq__lte=run.seq)
        changed = list(rows.values_list("loop", "path", "status")[: MOST_CHANGES + 1])
    iterations = [
        {"loop": loop, "iteration": list(path_of(key)), "status": run.shown_status(status)}
        for loop, key, status in sorted(changed[:MOST_CHANGES])
    ]
    overflow = since is None or since < run.cleared_at or len(changed) > MOST_CHANGES
    changes = {"iterations": iterations, "overflow": overflow, "in_flight": run.in_flight.get("steps", [])}
    return {**RunStateSerializer(run).data, **StandingSerializer(run).data, **changes}


def group_of(run_id: uuid.UUID) -> str:
    return f"run.{run_id.hex}"


class Publisher:
    """Looks at one run for all who watch it."""

    def __init__(self, run_id: uuid.UUID, since: int) -> None:
        self.run_id, self.since, self.viewers = run_id, since, 0
        self.task = asyncio.create_task(self._publish())

    async def _publish(self) -> None:
        layer, group = get_channel_layer(), group_of(self.run_id)
        assert layer
        while True:
            since, began = self.since, monotonic()
            try:
                message = await sync_to_async(read_progress)(self.run_id, since)
            except Run.DoesNotExist:
                return await layer.group_send(group, {"type": "run.deleted"})
            except DatabaseError as error:
                logger.warning("The progress of run %s cannot be read for now: %s", self.run_id, error)
            else:
                if message:
                    self.since = message["seq"]
                    await layer.group_send(group, {"type": "run.progress", "since": since, "message": message})
            await asyncio.sleep(max(LOOK_SECONDS - (monotonic() - began), LOOK_SECONDS / 2))


class Publishers:
    def __init__(self) -> None:
        self._by_run: dict[uuid.UUID, Publisher] = {}

    def join(self, run_id: uuid.UUID, seen: int) -> None:
        publisher = self._by_run.get(run_id) or self._by_run.setdefault(run_id, Publisher(run_id, seen))
        # Of two viewers who come at once, the second to join may have been the first to read.
        publisher.since = min(publisher.since, seen)
        publisher.viewers += 1

    def leave(self, run_id: uuid.UUID) -> None:
        self._by_run[run_id].viewers -= 1
        if not self._by_run[run_id].viewers:
            self._by_run.pop(run_id).task.cancel()


publishers = Publishers()
