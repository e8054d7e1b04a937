"""Hosts the studio's runs on one event loop: in the child process of `serve`, or in a worker."""

import asyncio
import logging
import time
import uuid
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from django import db

from runtime.errors import JournalError
from runtime.network.clients import close_clients
from studio.operations.retention.tidying import keep_tidy
from studio.runs import lifecycle
from studio.runs.hosting.host import GRACE_SECONDS, Host
from studio.runs.leases import Lease, LeaseLost
from studio.runs.threads import off_loop
from studio.triggers.schedules import keep_schedules

logger = logging.getLogger(__name__)


class Runner:
    """Make it on its event loop. `advance` and `stop` may be called from any thread."""

    def __init__(self, sweep_seconds: float) -> None:
        self._sweep_seconds = sweep_seconds
        self._hosts: dict[Host, asyncio.Task[None]] = {}
        self._told: deque[tuple[uuid.UUID, int | None]] = deque()
        self._stopping, self._bell = asyncio.Event(), asyncio.Event()
        self._soon = asyncio.get_running_loop().call_soon_threadsafe

    def advance(self, run_id: uuid.UUID, parent_token: int | None) -> None:
        self._told.append((run_id, parent_token))
        self._ring(self._bell)

    def stop(self) -> None:
        self._ring(self._stopping)
        self._ring(self._bell)

    def _ring(self, event: asyncio.Event) -> None:
        # The event loop may have closed.
        with suppress(RuntimeError):
            self._soon(event.set)

    async def work(self) -> None:
        """Returns after `stop`, once its runs have been handed back."""
        await asyncio.gather(self._host_runs(), keep_schedules(self._stopping), keep_tidy(self._stopping))

    async def _host_runs(self) -> None:
        sweep_at = 0.0
        while not self._stopping.is_set():
            self._bell.clear()
            if time.monotonic() >= sweep_at:
                await self._take_up(lifecycle.sweep)
                sweep_at = time.monotonic() + self._sweep_seconds
            elif self._told:
                await self._take_up(lambda hosted: _claim(*self._told.popleft(), hosted))
            else:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._bell.wait(), sweep_at - time.monotonic())
        await self._hand_back()

    async def _take_up(self, claim: Callable[[set[uuid.UUID]], list[Lease]]) -> None:
        try:
            leases = await off_loop(claim, {host.lease.run_id for host in self._hosts})
        except db.Error as error:
            return logger.error("Runs cannot be taken up for now: %s", error)
        for host in map(Host, leases):
            self._hosts[host] = asyncio.create_task(self._advance(host))

    async def _advance(self, host: Host) -> None:
        lease, began = host.lease, time.monotonic()
        # A loop can have a child for each of its items.
        level = logging.DEBUG if lease.is_child else logging.INFO
        logger.log(level, "Run %s %s.", lease.run_id, "goes on" if lease.resuming else "begins")
        try:
            status = await host.advance()
            logger.log(level, "Run %s: %s after %.1f s.", lease.run_id, status, time.monotonic() - began)
        except LeaseLost:
            logger.log(level, "Run %s was taken over or cancelled by another process.", lease.run_id)
        except JournalError as error:
            logger.error("Run %s has stopped. %s", lease.run_id, error)
        finally:
            del self._hosts[host]

    async def _hand_back(self) -> None:
        for host in self._hosts:
            host.hand_back()
        if self._hosts:
            logger.warning("Stopping once the calls in flight have finished, or in %s s.", GRACE_SECONDS)
            await asyncio.wait(self._hosts.values(), timeout=GRACE_SECONDS)
        for host in self._hosts:
            host.abandon_calls()
        await asyncio.gather(*self._hosts.values())
        await close_clients()


def _claim(run_id: uuid.UUID, parent_token: int | None, hosted: set[uuid.UUID]) -> list[Lease]:
    if parent_token is None:
        return lifecycle.sweep(hosted, only=run_id)
    return lifecycle.claim_offered(run_id, parent_token)
