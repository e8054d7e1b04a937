"""Finds the run that kills its process, by bisection.

Runs whose process has died more than once are quarantined: they go on in child processes of the runner. When one of
those dies, its runs are divided among new ones, and a run that dies alone is paused. So the healthy runs wait for
nothing, and soon share no process with the faulty one.
"""

import asyncio
import logging
import signal
import uuid
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar, TypeVarTuple

from django import db

from studio.execution.leases import QUARANTINE_AFTER, Lease
from studio.execution.threads import off_loop
from studio.workers import recovery
from studio.workers.supervisor import POLL_SECONDS, RESTART_SECONDS, STOP, RunnerProcess

logger = logging.getLogger(__name__)

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

PARTS, MOST_PROCESSES = 4, 8
# After this many deaths the runner has died with its child processes, as when a whole container is killed for its
# memory. Nobody then sees which died first, so the runs must be executed one at a time.
SERIAL_AFTER = QUARANTINE_AFTER + 1
# Twice a model call's default timeout. A run that lasts this long lets the next one start beside it.
SERIAL_SECONDS = 600


class Quarantine:
    def __init__(self, stopping: asyncio.Event) -> None:
        self.tasks: set[asyncio.Task[None]] = set()
        self.queued: set[uuid.UUID] = set()
        """The runs that wait for a process. They have no owner meanwhile, so another worker may take them."""
        self.delegated: set[Lease] = set()
        self._stopping = stopping
        self._processes: set[RunnerProcess] = set()
        self._slots, self._serial = asyncio.Semaphore(MOST_PROCESSES), asyncio.Lock()

    def take(self, deaths: Mapping[uuid.UUID, int]) -> None:
        """`deaths` has the oldest run first."""
        new = [run_id for run_id in deaths if run_id not in self.queued]
        self._divide([run_id for run_id in new if deaths[run_id] < SERIAL_AFTER])
        # The likeliest first: of those with the most deaths, the newest.
        for run_id in sorted(new, key=deaths.__getitem__)[::-1]:
            if deaths[run_id] >= SERIAL_AFTER:
                self._start([run_id], self._execute_serially(run_id))

    def tell(self, command: bytes) -> None:
        for process in self._processes:
            process.tell(command)

    def _divide(self, run_ids: Sequence[uuid.UUID]) -> None:
        for part in filter(None, (run_ids[first::PARTS] for first in range(PARTS))):
            self._start(part, self._execute(part))

    def _start(self, run_ids: Sequence[uuid.UUID], work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self.queued.update(run_ids)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.remove)

    async def _execute_serially(self, run_id: uuid.UUID) -> None:
        async with self._serial:
            # The faulty run may have been found meanwhile.
            is_cleared = await self._retrying(recovery.deaths_of, run_id) in range(SERIAL_AFTER)
            executing = asyncio.create_task(self._execute([run_id]))
            if not is_cleared and not (await asyncio.wait([executing], timeout=SERIAL_SECONDS))[0]:
                await self._retrying(recovery.allow_concurrency, [run_id])
        await executing

    async def _execute(self, run_ids: Sequence[uuid.UUID]) -> None:
        async with self._slots:
            leases = None if self._stopping.is_set() else await self._retrying(recovery.claim_quarantined, run_ids)
            self.queued.difference_update(run_ids)
            if not leases:
                return
            self.delegated.update(leases)
            status = await self._run_process(leases)
        if status != 0:
            # Whatever killed it may be about to end this process too, and then the run is not to blame.
            await self._back_off()
        is_alone = len(leases) == 1 and status is not None and not self._stopping.is_set()
        reason = _reason(status or 0) if is_alone else ""
        left = await self._retrying(recovery.take_back, leases, reason)
        self.delegated.difference_update(leases)
        if left and is_alone:
            logger.error("Run %s is paused. %s", left[0], reason)
        elif left and not self._stopping.is_set():
            self._divide(left)

    async def _run_process(self, leases: Sequence[Lease]) -> int | None:
        """Gives its exit status, or None if it could not be started."""
        try:
            process = RunnerProcess(leases)
        except OSError as error:
            logger.error("No process can be started for the runs whose last one died: %s", error)
            return None
        names = ", ".join(f"run {lease.run_id}" for lease in leases)
        logger.warning("After repeated deaths, process %s executes only: %s.", process.pid, names)
        self._processes.add(process)
        try:
            if self._stopping.is_set():
                process.tell(STOP)
            while process.poll() is None:  # noqa: ASYNC110 (a thread for each would use up the event loop's few)
                await asyncio.sleep(POLL_SECONDS)
            return process.returncode
        finally:
            self._processes.remove(process)
            process.close()

    async def _retrying(self, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T | None:
        """Waits for a database that is away, unless the runner is stopping."""
        while True:
            with suppress(db.Error):
                return await off_loop(work, *arguments)
            if self._stopping.is_set():
                return None
            await self._back_off()

    async def _back_off(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), RESTART_SECONDS)


def _reason(status: int) -> str:
    if status == -signal.SIGKILL:
        how = "was killed, as happens when memory runs out"
    else:
        how = f"crashed ({signal.strsignal(-status)})" if status < 0 else f"exited with status {status}"
    return f"{recovery.KEEPS_DYING} The last one ran nothing else, and {how}. {recovery.AFTER_DEATHS}"
