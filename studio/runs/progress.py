"""Turns what is committed to a run into messages for its viewers, whichever process owns the run."""

import asyncio
import logging
import uuid
from collections import Counter
from typing import Any

from asgiref.sync import sync_to_async
from channels.layers import get_channel_layer
from django.db import DatabaseError

from studio.runs.models import Iteration, Run
from studio.runs.paths import path_of
from studio.runs.serializers import RunStateSerializer
from studio.runs.standing_serializers import StandingSerializer

logger = logging.getLogger(__name__)

LOOK_SECONDS = 0.1
# Past this many changes a viewer does better to fetch the map.
MOST_CHANGES = 1000

Message = dict[str, Any]


def read_progress(run_id: uuid.UUID, since: int | None) -> Message | None:
    """The run's state and what has changed after `since`, or None if nothing has. Without `since`, a snapshot."""
    runs = Run.objects.filter(pk=run_id).defer("inputs", "steps", "output", "variables")
    run = (runs if since is None else runs.filter(seq__gt=since)).first()
    if run is None:
        return None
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


class Publishers:
    """One task for each watched run, however many are watching it."""

    def __init__(self) -> None:
        self._viewers: Counter[uuid.UUID] = Counter()
        self._tasks: dict[uuid.UUID, asyncio.Task[None]] = {}

    def join(self, run_id: uuid.UUID, seen: int) -> None:
        self._viewers[run_id] += 1
        if run_id not in self._tasks:
            self._tasks[run_id] = asyncio.create_task(_publish(run_id, seen))

    def leave(self, run_id: uuid.UUID) -> None:
        self._viewers[run_id] -= 1
        if not self._viewers[run_id]:
            del self._viewers[run_id]
            self._tasks.pop(run_id).cancel()


async def _publish(run_id: uuid.UUID, since: int) -> None:
    layer = get_channel_layer()
    assert layer
    while True:
        await asyncio.sleep(LOOK_SECONDS)
        try:
            message = await sync_to_async(read_progress)(run_id, since)
        except DatabaseError as error:
            logger.warning("The progress of run %s cannot be read for now: %s", run_id, error)
            continue
        if message:
            await layer.group_send(group_of(run_id), {"type": "run.progress", "since": since, "message": message})
            since = message["seq"]


publishers = Publishers()
