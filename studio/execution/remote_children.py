"""A run's children that other processes advance: offering one to the workers, and following it until it stops."""

import asyncio
import time
import uuid
from collections.abc import Collection
from typing import Protocol

from runtime.control import Control
from studio.cluster import dispatch
from studio.execution import lifecycle
from studio.execution.leases import Lease, is_owned
from studio.execution.recording.writer import SPENDING
from studio.execution.threads import for_run
from studio.runs.models import Run, Status

POLL_SECONDS = 0.05
# After this long the message is taken to be lost, and the parent executes the child itself.
OFFER_SECONDS = 2

Polled = dict[uuid.UUID, tuple[Run, bool]]
"""Each run, and whether it has an owner."""


class Follower(Protocol):
    """What following remote children needs of their parent's executor."""

    lease: Lease
    control: Control

    @property
    def is_leaving(self) -> bool: ...

    def note_spending(self) -> None: ...


class RemoteChildren:
    def __init__(self, parent: Follower) -> None:
        self.parent = parent
        self._wanted: set[uuid.UUID] = set()
        self._polling: asyncio.Task[Polled] | None = None

    async def offer(self, run_id: uuid.UUID) -> str:
        """Gives the status at which it stops, which is `queued` if no worker has taken it or the one that did died."""
        lease = self.parent.lease
        await for_run(lease, lifecycle.ready_child, lease, run_id)
        if not await asyncio.wrap_future(dispatch.send(run_id, lease.token)):
            return Status.QUEUED
        return await self.follow(run_id, time.monotonic() + OFFER_SECONDS)

    async def follow(self, run_id: uuid.UUID, offered_until: float = 0) -> str:
        """The family pauses together. If only the parent's process stops, the child goes on for the next owner."""
        parent, tokens, is_told_to_pause = self.parent, 0, False
        while not parent.is_leaving:
            if parent.control.reason and not is_told_to_pause:
                is_told_to_pause = True
                await for_run(parent.lease, lifecycle.pause_child, parent.lease, run_id, parent.control.reason)
            child, owned = await self._next_state(run_id)
            if child.usage.total_tokens != tokens:
                tokens = child.usage.total_tokens
                parent.note_spending()
            if owned or (child.status == Status.QUEUED and time.monotonic() < offered_until):
                continue
            if child.status == Status.PAUSED:
                parent.control.halt(child.reason)
            return Status.QUEUED if child.status == Status.RUNNING else child.status
        return Status.QUEUED

    async def _next_state(self, run_id: uuid.UUID) -> tuple[Run, bool]:
        """One query serves all the children."""
        self._wanted.add(run_id)
        self._polling = self._polling or asyncio.create_task(self._poll_soon())
        return (await asyncio.shield(self._polling))[run_id]

    async def _poll_soon(self) -> Polled:
        await asyncio.sleep(POLL_SECONDS)
        wanted, self._wanted, self._polling = self._wanted, set(), None
        return await for_run(self.parent.lease, _poll, wanted)


def _poll(ids: Collection[uuid.UUID]) -> Polled:
    columns = "status", "reason", *SPENDING, "tokens_estimated", "lease_owner", "lease_until"
    return {run.pk: (run, is_owned(run)) for run in Run.objects.filter(pk__in=ids).only(*columns).order_by()}
