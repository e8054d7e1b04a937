"""The queue in front of a connection, shared by every run of the process, whatever its thread."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field

from runtime.models.connection import Connection
from runtime.models.ledger import Ledger
from runtime.models.pace import PATIENCE, Hold, Limits, Pace, Sent

Wait = Callable[[float], Awaitable[None]]
# Those behind the head of the queue are woken when they reach it, so their own sleep need never end.
UNTIL_WOKEN = 3600.0


@dataclass(eq=False)
class _Waiter:
    loop: asyncio.AbstractEventLoop
    woken: asyncio.Event = field(default_factory=asyncio.Event)

    def wake(self) -> None:
        self.loop.call_soon_threadsafe(self.woken.set)

    async def sleep(self, seconds: float, wait: Wait) -> None:
        sleeping, waking = asyncio.ensure_future(wait(seconds)), asyncio.ensure_future(self.woken.wait())
        try:
            await asyncio.wait((sleeping, waking), return_when=asyncio.FIRST_COMPLETED)
        finally:
            self.woken.clear()
            waking.cancel()
            interruption = None if sleeping.cancel() or sleeping.cancelled() else sleeping.exception()
        if interruption:
            raise interruption


class Pacer:
    """Runs take turns, one request each, so a small run never waits for a large one's backlog."""

    def __init__(self, clock: Callable[[], float] = time.monotonic, ledger: Ledger | None = None) -> None:
        self.clock, self._ledger = clock, ledger
        self._lock = threading.Lock()
        self._pace = Pace()
        self._queues: dict[Hashable, deque[_Waiter]] = {}

    async def turn(self, run: Hashable, limits: Limits, tokens: int, wait: Wait) -> Sent:
        """Returns when a request of about that many tokens may go. `wait` sleeps, and may raise to give up."""
        sent, _ = await self._try(None, limits, tokens)
        if sent:
            return sent
        waiter = _Waiter(asyncio.get_running_loop())
        with self._lock:
            self._queues.setdefault(run, deque()).append(waiter)
        try:
            while True:
                sent, delay = await self._try(waiter, limits, tokens)
                if sent:
                    with self._lock:
                        self._queues[run] = self._queues.pop(run)
                    return sent
                await waiter.sleep(delay, wait)
        finally:
            with self._lock:
                self._queues[run].remove(waiter)
                if not self._queues[run]:
                    del self._queues[run]
                self._wake_head()

    async def _try(self, waiter: _Waiter | None, limits: Limits, tokens: int) -> tuple[Sent | None, float]:
        """The request, if it may go now, or else how long to wait. One that is in no queue goes only if none waits."""
        with self._lock:
            delay = self._pace.delay(limits, tokens, self.clock()) if self._head() is waiter else UNTIL_WOKEN
            if delay > 0:
                return None, delay
            sent = self._pace.send(tokens, self.clock())
        obstacle = await self._ledger.book(sent, limits) if self._ledger else None
        if obstacle is None:
            return sent, 0
        with self._lock:
            self._pace.put_off(sent, self.clock() + obstacle.seconds)
            if isinstance(obstacle, Hold):
                self._pace.join_hold(obstacle, self.clock())
        return None, obstacle.seconds

    def answered(self, sent: Sent, tokens: int | None) -> None:
        with self._lock:
            self._pace.answered(sent, tokens)
            self._wake_head()
        if self._ledger and tokens is not None:
            self._ledger.correct(sent, tokens)

    def refused(self, sent: Sent, retry_after: float | None) -> None:
        with self._lock:
            hold = self._pace.refused(sent, retry_after, self.clock())
            self._wake_head()
        if self._ledger:
            self._ledger.refused(sent, hold)

    def is_hopeless(self, waiting_since: float) -> bool:
        """Whether there have been only 429s for too long. A call that has just begun, as on resuming, starts anew."""
        since = self._pace.refused_since
        return since is not None and self.clock() - max(since, waiting_since) >= PATIENCE

    def _head(self) -> _Waiter | None:
        return next((queue[0] for queue in self._queues.values()), None)

    def _wake_head(self) -> None:
        if head := self._head():
            with suppress(RuntimeError):
                head.wake()


_pacers: dict[object, Pacer] = {}


def pacer_for(connection: Connection, new_ledger: Callable[[Connection], Ledger] | None = None) -> Pacer:
    key = connection.account, new_ledger
    return _pacers.get(key) or _pacers.setdefault(key, Pacer(ledger=new_ledger(connection) if new_ledger else None))
