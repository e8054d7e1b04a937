"""The queue in front of a connection, shared by every run of the process, whatever its thread."""

import asyncio
import threading
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from runtime.network.ledger import Ledger, Paced
from runtime.network.pace import PATIENCE, Hold, Limits, Minute, Pace, Sent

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
    """Runs take turns, one request each, so a small run never waits for a large one's backlog.

    The limits are the connection's, and a hold is one model's: requests to the others pass those that it holds.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic, ledger: Ledger | None = None) -> None:
        self.clock, self._ledger = clock, ledger
        self._lock = threading.Lock()
        self._paces: dict[str, Pace] = defaultdict(partial(Pace, Minute()))
        self._queues: dict[tuple[Hashable, str], deque[_Waiter]] = {}
        """By run and model, in the order of their turns."""

    async def turn(self, run: Hashable, limits: Limits, tokens: int, wait: Wait, model: str = "") -> Sent:
        """Returns when a request of about that many tokens may go. `wait` sleeps, and may raise to give up."""
        sent, _ = await self._try(None, model, limits, tokens)
        if sent:
            return sent
        waiter, queue = _Waiter(asyncio.get_running_loop()), (run, model)
        with self._lock:
            self._queues.setdefault(queue, deque()).append(waiter)
        try:
            while True:
                sent, delay = await self._try(waiter, model, limits, tokens)
                if sent:
                    with self._lock:
                        self._queues[queue] = self._queues.pop(queue)
                    return sent
                await waiter.sleep(delay, wait)
        finally:
            with self._lock:
                self._queues[queue].remove(waiter)
                if not self._queues[queue]:
                    del self._queues[queue]
                self._wake_heads()

    async def _try(self, waiter: _Waiter | None, model: str, limits: Limits, tokens: int) -> tuple[Sent | None, float]:
        """The request, if it may go now, or else how long to wait."""
        with self._lock:
            pace = self._paces[model]
            if (delay := self._delay(waiter, model, limits, tokens)) > 0:
                return None, delay
            sent = pace.send(tokens, self.clock())
            sent.model = model
        obstacle = await self._ledger.book(sent, limits) if self._ledger else None
        if obstacle is None:
            return sent, 0
        with self._lock:
            pace.put_off(sent, self.clock() + obstacle.seconds)
            if isinstance(obstacle, Hold):
                pace.join_hold(obstacle, self.clock())
            self._wake_heads()
        return None, obstacle.seconds

    def _delay(self, waiter: _Waiter | None, model: str, limits: Limits, tokens: int) -> float:
        """One that is in no queue goes only if none waits that could."""
        heads, now = self._heads(), self.clock()
        if heads.get(model) is not waiter:
            return UNTIL_WOKEN
        if (held := self._paces[model].held_for(now)) > 0:
            return held
        first = next((head for name, head in heads.items() if self._paces[name].held_for(now) <= 0), None)
        return self._paces[model].delay(limits, tokens, now) if first is waiter else UNTIL_WOKEN

    def answered(self, sent: Sent, tokens: int | None) -> None:
        with self._lock:
            self._paces[sent.model].answered(sent, tokens)
            self._wake_heads()
        if self._ledger and tokens is not None:
            self._ledger.correct(sent, tokens)

    def refused(self, sent: Sent, retry_after: float | None) -> None:
        with self._lock:
            hold = self._paces[sent.model].refused(sent, retry_after, self.clock())
            self._wake_heads()
        if self._ledger:
            self._ledger.refused(sent, hold)

    def is_hopeless(self, waiting_since: float, model: str = "", patience: float = PATIENCE) -> bool:
        """Whether there have been only 429s for too long. A call that has just begun, as on resuming, starts anew."""
        since = self._paces[model].refused_since
        return since is not None and self.clock() - max(since, waiting_since) >= patience

    def _heads(self) -> dict[str, _Waiter]:
        """The first that waits for each model."""
        heads: dict[str, _Waiter] = {}
        for (_, model), queue in self._queues.items():
            heads.setdefault(model, queue[0])
        return heads

    def _wake_heads(self) -> None:
        for head in self._heads().values():
            with suppress(RuntimeError):
                head.wake()


_pacers: dict[object, Pacer] = {}


def pacer_for(connection: Paced, new_ledger: Callable[[Paced], Ledger] | None = None) -> Pacer:
    key = connection.account, new_ledger
    return _pacers.get(key) or _pacers.setdefault(key, Pacer(ledger=new_ledger(connection) if new_ledger else None))
