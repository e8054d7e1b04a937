"""Executes the studio's runs on one event loop: in the child process of `serve`, or in a worker."""

import asyncio
import logging
import time
import uuid
from collections import deque
from collections.abc import Iterable
from contextlib import suppress

from django import db
from django.conf import settings

from runtime.control import abandon
from runtime.errors import JournalError
from runtime.network.clients import close_clients
from studio.environment import SECOND_SIGNAL
from studio.execution import lifecycle
from studio.execution.executor import Executor
from studio.execution.leases import Lease, LeaseLost
from studio.execution.threads import off_loop
from studio.operations.retention.tidying import keep_tidy
from studio.triggers.schedules import keep_schedules
from studio.workers import recovery
from studio.workers.notices import keep_sending
from studio.workers.provider_batches import keep_collecting
from studio.workers.quarantine import Quarantine
from studio.workers.supervisor import ABANDON, STOP

logger = logging.getLogger(__name__)


class Runner:
    """Make it on its event loop. `advance`, `stop` and `abandon_calls` may be called from any thread."""

    def __init__(self, sweep_seconds: float) -> None:
        self._sweep_seconds = sweep_seconds
        self._executors: dict[Executor, asyncio.Task[None]] = {}
        self._announced: deque[tuple[uuid.UUID, int | None]] = deque()
        self._stopping, self._abandoning, self._notification = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._quarantine = Quarantine(self._stopping)
        self._soon = asyncio.get_running_loop().call_soon_threadsafe

    def advance(self, run_id: uuid.UUID, parent_token: int | None) -> None:
        self._announced.append((run_id, parent_token))
        self._notify(self._notification)

    def stop(self) -> None:
        self._notify(self._stopping)
        self._notify(self._notification)

    def abandon_calls(self) -> None:
        """After `stop`, ends the wait for the calls in flight."""
        self._notify(self._abandoning)

    def _notify(self, event: asyncio.Event) -> None:
        # The event loop may have closed.
        with suppress(RuntimeError):
            self._soon(event.set)

    async def work(self) -> None:
        """Returns after `stop`, once its runs have been handed back."""
        beside = (keep(self._stopping) for keep in (keep_schedules, keep_collecting, keep_sending, keep_tidy))
        await asyncio.gather(self._execute_runs(), *beside)

    async def work_only_on(self, leases: Iterable[Lease]) -> None:
        """Returns once those runs have stopped moving, or after `stop`."""
        self._execute(leases)
        await _until(self._stopping, self._executors.values())
        await self._hand_back()

    async def _execute_runs(self) -> None:
        sweep_at = 0.0
        while not self._stopping.is_set():
            self._notification.clear()
            if time.monotonic() >= sweep_at:
                await self._take_up(None, None)
                sweep_at = time.monotonic() + self._sweep_seconds
            elif self._announced:
                await self._take_up(*self._announced.popleft())
            else:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._notification.wait(), sweep_at - time.monotonic())
        await self._hand_back()

    async def _take_up(self, run_id: uuid.UUID | None, parent_token: int | None) -> None:
        """That run, or all that have no owner."""
        executing = {executor.lease.run_id for executor in self._executors} | self._quarantine.queued
        try:
            if run_id and parent_token is not None:
                found = recovery.Swept(await off_loop(lifecycle.claim_offered, run_id, parent_token))
            else:
                found = await off_loop(recovery.sweep, executing, run_id, [*self._quarantine.delegated])
        except db.Error as error:
            return logger.error("Runs cannot be taken up for now: %s", error)
        self._execute(found.leases)
        self._quarantine.take(found.quarantined)

    def _execute(self, leases: Iterable[Lease]) -> None:
        for executor in map(Executor, leases):
            self._executors[executor] = asyncio.create_task(self._advance(executor))

    async def _advance(self, executor: Executor) -> None:
        lease, began = executor.lease, time.monotonic()
        # A loop can have a child for each of its items.
        level = logging.DEBUG if lease.is_child else logging.INFO
        logger.log(level, "Run %s %s.", lease.run_id, "goes on" if lease.resuming else "begins")
        try:
            status = await executor.advance()
            logger.log(level, "Run %s: %s after %.1f s.", lease.run_id, status, time.monotonic() - began)
        except LeaseLost:
            logger.log(level, "Run %s was taken over or cancelled by another process.", lease.run_id)
        except JournalError as error:
            logger.error("Run %s has stopped. %s", lease.run_id, error)
        finally:
            del self._executors[executor]

    async def _hand_back(self) -> None:
        for executor in self._executors:
            executor.hand_back()
        self._quarantine.tell(STOP)
        if self._executors:
            waits = "Stopping once the calls in flight have finished, or in %s s. %s"
            logger.warning(waits, settings.STOP_SECONDS, SECOND_SIGNAL)
        with suppress(TimeoutError):
            async with asyncio.timeout(settings.STOP_SECONDS):
                await _until(self._abandoning, [*self._executors.values(), *self._quarantine.tasks])
        for executor in self._executors:
            executor.abandon_calls()
        self._quarantine.tell(ABANDON)
        await asyncio.gather(*self._executors.values(), *self._quarantine.tasks)
        await close_clients()


async def _until(event: asyncio.Event, tasks: Iterable["asyncio.Task[None]"]) -> None:
    """Waits for the event, or for all the tasks to end. It cancels none of them."""
    if going := list(tasks):
        either = [asyncio.create_task(event.wait()), asyncio.create_task(asyncio.wait(going))]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            await abandon(either)
