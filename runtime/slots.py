"""The slots of a parallel loop whose rows share calls. A slot is held by a row at work, or by a call for several.

A row that waits for a shared call gives up its slot, and takes one again for its next step. A group of rows that is not
full goes as soon as no row can still join it, which is known from where each row is, and never from a timer.
"""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from graph.packing import rows_per_call
from graph.plan import Level, Plan, PlanNode
from runtime.control import abandon
from runtime.records import StepRecord

# Bounds on the rows in flight. Rows that differ in their wording fill several groups at once, and so need some room.
LEAST_ROOM, MOST_ROOM = 500, 10_000

Work = Callable[[], Coroutine[Any, Any, None]]
Send = Callable[[list[Any]], Coroutine[Any, Any, None]]


def loops_with_slots(plan: Plan) -> set[str]:
    """Any other loop has a fixed number of workers, which costs less."""
    sharing = (node for node in plan.nodes.values() if rows_per_call(node) > 1 or node.config.get("share_identical"))
    return {node.parent for node in sharing if node.parent}


@dataclass(slots=True)
class _Group:
    send: Send
    members: list[Any] = field(default_factory=list)


class Slots:
    """Of one pass. A free slot goes to a row or a call that waits for one, then to a last group, then to a new row."""

    def __init__(self, body: Level, concurrency: int) -> None:
        self.packed = [node for node in body.nodes if rows_per_call(node) > 1]
        sizes = sum(map(rows_per_call, self.packed)) or 1
        self._room = max(min(2 * concurrency * sizes, MOST_ROOM), 2 * sizes, LEAST_ROOM)
        self._free, self._rows = concurrency, 0
        self._queue: deque[Callable[[], object]] = deque()
        self._for_new_row: asyncio.Future[None] | None = None
        self._row_end: asyncio.Future[None] | None = None
        self._has_no_new_rows = False
        self._groups: dict[PlanNode, dict[Hashable, _Group]] = {node: {} for node in self.packed}
        """Those that are not full, the oldest first."""
        self._gathered: Counter[PlanNode] = Counter()
        self.coming: Counter[PlanNode] = Counter()
        """How many of the rows in flight may yet join a group of that step."""
        self.following = 0
        """The rows that wait for another row's call, which may be in a group that is not full."""
        self._tasks: set[asyncio.Task[None]] = set()
        self._over: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def run(self, feed: Work) -> None:
        """Returns when `feed` has, and every row and call that it led to."""
        self._spawn(feed())
        try:
            await self._over
        finally:
            self._over.cancel()
            await abandon(list(self._tasks))

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._ended)

    def _ended(self, task: "asyncio.Task[None]") -> None:
        self._tasks.remove(task)
        error = asyncio.CancelledError() if task.cancelled() else task.exception()
        if self._over.done():
            return
        if error:
            self._over.set_exception(error)
        elif not self._tasks:
            self._over.set_result(None)

    async def for_new_row(self) -> None:
        """Takes a slot, which the caller hands to `begin` or `no_new_row`."""
        turn = self._for_new_row = asyncio.get_running_loop().create_future()
        self.hand_out()
        await turn

    def begin(self, run: Callable[["RowSlot"], Coroutine[Any, Any, None]]) -> None:
        self._has_no_new_rows = False
        self._rows += 1
        self._spawn(run(RowSlot(self)))

    def no_new_row(self) -> None:
        """Until `begin` is called again, as it is for a row that a person has answered."""
        self._has_no_new_rows = True
        self.release()

    def row_ended(self) -> None:
        self._rows -= 1
        if self._row_end:
            self._row_end.set_result(None)
            self._row_end = None

    def next_row_end(self) -> "asyncio.Future[None]":
        self._row_end = asyncio.get_running_loop().create_future()
        return self._row_end

    def take(self) -> "asyncio.Future[None]":
        turn = asyncio.get_running_loop().create_future()
        self._queue.append(lambda: None if turn.cancelled() else turn.set_result(None))
        self.hand_out()
        return turn

    def release(self) -> None:
        self._free += 1
        self.hand_out()

    def join(self, node: PlanNode, key: Hashable, size: int, member: Any, send: Send) -> None:
        group = self._groups[node].setdefault(key, _Group(send))
        group.members.append(member)
        self._gathered[node] += 1
        if len(group.members) >= size:
            self._queue.append(partial(self._start, self._close(node, key)))

    def call_next(self, work: Work) -> None:
        """For a part of a call that was split. It goes first, so that a fault is soon traced to its row."""
        self._queue.appendleft(partial(self._start, work))
        self.hand_out()

    def _close(self, node: PlanNode, key: Hashable) -> Work:
        group = self._groups[node].pop(key)
        self._gathered[node] -= len(group.members)
        return partial(group.send, group.members)

    def _start(self, work: Work) -> None:
        async def in_slot() -> None:
            await work()
            self.release()

        self._spawn(in_slot())

    def hand_out(self) -> None:
        while self._free and not self._over.done():
            if self._queue:
                self._queue.popleft()()
            elif node := self._cannot_fill():
                self._start(self._close(node, next(iter(self._groups[node]))))
            elif self._for_new_row and self._rows < self._room:
                self._for_new_row.set_result(None)
                self._for_new_row = None
            else:
                return
            self._free -= 1

    def _cannot_fill(self) -> PlanNode | None:
        """A step whose oldest group should go as it is."""
        if self._has_no_new_rows and (done := [n for n in self.packed if self._groups[n] and not self.coming[n]]):
            return done[0]
        # With fewer rows held up than that, the others make room by themselves.
        if self._rows >= self._room and 2 * (self._gathered.total() + self.following) >= self._room:
            return next((node for node, rows in self._gathered.most_common(1) if rows), None)
        return None


class RowSlot:
    """One row's hold on a slot, which its parallel branches share. Sets of steps are masks, as in the plan."""

    __slots__ = ("_ahead", "_at_work", "_coming", "_following", "_grouped", "_slot", "_waiting", "slots")

    def __init__(self, slots: Slots) -> None:
        self.slots = slots
        self._slot: asyncio.Future[None] | bool = True
        """Whether it holds one, or its turn for one."""
        self._at_work = self._waiting = self._grouped = self._following = self._coming = 0
        """`_waiting` are the steps that have begun and need no slot."""
        self._ahead = sum(1 << node.position for node in slots.packed)
        """The steps with `rows_per_call` that it may still reach, or ask again."""
        self._count()

    async def enter(self, node: PlanNode) -> None:
        """Before a step begins, or goes on by itself."""
        self._at_work |= 1 << node.position
        self._waiting &= ~(1 << node.position)
        if self._slot is False:
            self._slot = self.slots.take()
        if isinstance(turn := self._slot, asyncio.Future):
            await turn
            self._slot = True

    def leave(self, node: PlanNode, records: Mapping[int, StepRecord], *, has_failed: bool) -> None:
        """After a step has ended or raised, and the steps that it leads to have been skipped or made ready."""
        self._at_work &= ~(1 << node.position)
        self._waiting &= ~(1 << node.position)
        if self.slots.packed:
            asking = sum(1 << position for position, step in records.items() if step.status == "waiting")
            unsettled = (each for each in self.slots.packed if each.position not in records)
            self._ahead = sum(1 << each.position for each in unsettled if not each.upstream & asking)
            if has_failed:
                self._ahead &= self._at_work | self._waiting
        self._settle()

    def end(self) -> None:
        self._ahead = 0
        self._count()
        self.slots.row_ended()
        self._give_up()

    @asynccontextmanager
    async def following(self, node: PlanNode) -> AsyncIterator[None]:
        """For a wait on another row's call."""
        self._following += 1
        self.slots.following += 1
        self._wait(node)
        is_cancelled = False
        try:
            yield
        except asyncio.CancelledError:
            is_cancelled = True
            raise
        finally:
            self._following -= 1
            self.slots.following -= 1
            self._count()
            if not is_cancelled:
                await self.enter(node)

    def join(self, node: PlanNode, key: Hashable, size: int, member: Any, send: Send) -> None:
        """Waits in a group of up to `size` members with that key, for which one `send` is run in a slot.

        The step then goes on without a slot, so that the answers to a call are stored at once.
        """
        self._grouped |= 1 << node.position
        self.slots.join(node, key, size, member, send)
        self._wait(node)

    def answered(self, node: PlanNode) -> None:
        """Its call has ended. Until its step has too, it may have to ask again."""
        self._grouped &= ~(1 << node.position)
        self._count()

    def _wait(self, node: PlanNode) -> None:
        self._at_work &= ~(1 << node.position)
        self._waiting |= 1 << node.position
        self._settle()

    def _settle(self) -> None:
        self._count()
        if self._waiting and not self._at_work:
            self._give_up()
        else:
            self.slots.hand_out()

    def _give_up(self) -> None:
        held, self._slot = self._slot, False
        if held is True:
            self.slots.release()
        else:
            self.slots.hand_out()

    def _count(self) -> None:
        """A follower is waited for nowhere, since its leader may be in the very group that would wait."""
        coming = 0 if self._following else self._ahead & ~self._grouped
        for node in self.slots.packed if coming != self._coming else ():
            self.slots.coming[node] += (coming >> node.position & 1) - (self._coming >> node.position & 1)
        self._coming = coming
