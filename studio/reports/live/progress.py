"""Turns what is committed to a run into messages for its viewers, whichever process owns the run."""

import asyncio
import json
import logging
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any, Protocol

from asgiref.sync import sync_to_async
from channels.layers import get_channel_layer
from django.db import DatabaseError

from studio.reports.serializers.state import RunProgressSerializer, RunStateSerializer
from studio.runs.models import Iteration, Run
from studio.runs.paths import path_of

logger = logging.getLogger(__name__)

LOOK_SECONDS, REJOIN_SECONDS = 0.1, 2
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
    return {**RunStateSerializer(run).data, **RunProgressSerializer(run).data, **changes}


class Viewer(Protocol):
    def hear(self, since: int, message: Message) -> None:
        """Gets what has changed after `since`. It must not wait."""

    def hear_of_deletion(self) -> None: ...


class Publisher:
    """Looks at one run for all who watch it, unless another `serve` has just done so."""

    def __init__(self, run_id: uuid.UUID, since: int) -> None:
        self.run_id, self.since = run_id, since
        self.viewers: set[Viewer] = set()
        self._look_at = 0.0
        self._relay = Relay(run_id, self._hear)
        self._looking = asyncio.create_task(self._keep_looking())

    def close(self) -> None:
        self._looking.cancel()
        self._relay.close()

    async def _keep_looking(self) -> None:
        while True:
            while (rest := self._look_at - monotonic()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(rest)
            since, began = self.since, monotonic()
            try:
                message = await sync_to_async(read_progress)(self.run_id, since)
            except Run.DoesNotExist:
                for viewer in self.viewers:
                    viewer.hear_of_deletion()
                return
            except DatabaseError as error:
                logger.warning("Progress cannot be read for now: %s", error)
            else:
                if message:
                    self._pass_on(since, message)
                    self._relay.send(since, message)
            self._look_at = max(began + LOOK_SECONDS, monotonic() + LOOK_SECONDS / 2)

    def _hear(self, since: int, message: Message) -> None:
        """A message that leaves a gap is passed over: the next look fills it."""
        if since <= self.since < message["seq"]:
            self._pass_on(since, message)
            self._look_at = monotonic() + 1.5 * LOOK_SECONDS

    def _pass_on(self, since: int, message: Message) -> None:
        self.since = max(self.since, message["seq"])
        for viewer in self.viewers:
            viewer.hear(since, message)


class Publishers:
    def __init__(self) -> None:
        self._by_run: dict[uuid.UUID, Publisher] = {}

    def join(self, run_id: uuid.UUID, viewer: Viewer, seen: int) -> None:
        publisher = self._by_run.get(run_id) or self._by_run.setdefault(run_id, Publisher(run_id, seen))
        # The run may have changed for the last time since the viewer read it.
        publisher.since = min(publisher.since, seen)
        publisher.viewers.add(viewer)

    def leave(self, run_id: uuid.UUID, viewer: Viewer) -> None:
        self._by_run[run_id].viewers.remove(viewer)
        if not self._by_run[run_id].viewers:
            self._by_run.pop(run_id).close()


publishers = Publishers()


class Relay:
    """A run's Channels group, in which the `serve` processes that watch it share what they read.

    Each can read for itself, so what is lost here, as while Redis is away, is never missed.
    """

    def __init__(self, run_id: uuid.UUID, hear: Callable[[int, dict[str, Any]], object]) -> None:
        layer = get_channel_layer()
        assert layer
        self._layer, self._group, self._hear = layer, f"run.{run_id.hex}", hear
        self._name = uuid.uuid4().hex
        self._listening = asyncio.create_task(self._keep_listening())
        self._sending: asyncio.Task[None] | None = None

    def close(self) -> None:
        self._listening.cancel()

    def send(self, since: int, message: dict[str, Any]) -> None:
        if not self._sending or self._sending.done():
            self._sending = asyncio.create_task(self._send(since, message))

    async def _send(self, since: int, message: dict[str, Any]) -> None:
        # As JSON, because the layer's own format refuses lone surrogates.
        event = {"type": "run.progress", "from": self._name, "since": since, "message": json.dumps(message)}
        with _best_effort():
            await self._layer.group_send(self._group, event)

    async def _keep_listening(self) -> None:
        while True:
            with _best_effort():
                await self._listen(await self._layer.new_channel())
            await asyncio.sleep(REJOIN_SECONDS)

    async def _listen(self, channel: str) -> None:
        try:
            await self._layer.group_add(self._group, channel)
            while True:
                event = await self._layer.receive(channel)
                if event["from"] != self._name:
                    self._hear(event["since"], json.loads(event["message"]))
        finally:
            with _best_effort():
                await self._layer.group_discard(self._group, channel)


@contextmanager
def _best_effort() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        logger.warning("Progress cannot be shared for now, and is read from the database. %s", error)
