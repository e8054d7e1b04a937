"""A run decides when its children move. It executes each itself unless a worker takes it, so none can starve."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable, Collection
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Protocol

from runtime.errors import JournalError
from runtime.frames import PassItems
from runtime.records import ItemPath
from studio.execution import lifecycle
from studio.execution.leases import Lease, LeaseLost
from studio.execution.remote_children import Follower, RemoteChildren
from studio.execution.threads import for_run
from studio.runs.models import Status

# A child that is waited for holds its item's slot. These hold none, so they need a bound of their own.
MOST_UNAWAITED = 50


class ChildExecutor(Protocol):
    async def advance(self) -> str: ...

    def abandon_calls(self) -> None: ...


class Parent(Follower, Protocol):
    """What children need of their parent's executor."""

    @property
    def offers_children(self) -> bool: ...

    @property
    def is_abandoned(self) -> bool: ...

    def notify(self) -> None: ...

    def for_child(self, lease: Lease, place: "Place") -> ChildExecutor: ...


@dataclass(frozen=True)
class Place:
    """Where in its parent a child was started."""

    node: str
    path: ItemPath
    waits: bool
    passes: tuple[PassItems | None, ...] = ()
    """Of the loops around its step, if that is running."""


@dataclass
class Child:
    place: Place
    task: "asyncio.Task[None]" = field(init=False)
    executor: ChildExecutor | None = None
    wanted_again: bool = True


class Children:
    def __init__(self, parent: Parent, after_each: Callable[[], Awaitable[None]]) -> None:
        self.parent, self.after_each = parent, after_each
        self.going: dict[uuid.UUID, Child] = {}
        self._by_path: dict[ItemPath, set[uuid.UUID]] = {}
        self._unawaited_slots = asyncio.Semaphore(MOST_UNAWAITED)
        self._remote = RemoteChildren(parent)
        self._executing = 0

    def start(self, run_id: uuid.UUID, place: Place) -> None:
        if child := self.going.get(run_id):
            child.wanted_again = True
            return
        child = self.going[run_id] = Child(place)
        child.task = asyncio.create_task(self._advance(run_id, child))
        for depth in range(len(place.path) + 1):
            self._by_path.setdefault(place.path[:depth], set()).add(run_id)

    async def join(self, nodes: Collection[str] | None = None, parent: ItemPath = ()) -> None:
        def tasks() -> list["asyncio.Task[None]"]:
            under = (self.going[run_id] for run_id in self._by_path.get(parent, ()))
            return [child.task for child in under if nodes is None or child.place.node in nodes]

        while going := tasks():
            await asyncio.wait(going)

    def abandon_calls(self) -> None:
        for child in self.going.values():
            if child.executor:
                child.executor.abandon_calls()

    async def _advance(self, run_id: uuid.UUID, child: Child) -> None:
        parent = self.parent
        try:
            while child.wanted_again:
                child.wanted_again = False
                async with nullcontext() if child.place.waits else self._unawaited_slots:
                    await self._advance_once(run_id, child)
                await self.after_each()
        except JournalError as error:
            parent.control.halt(str(error))
        finally:
            del self.going[run_id]
            for depth in range(len(child.place.path) + 1):
                siblings = self._by_path[child.place.path[:depth]]
                siblings.remove(run_id)
                if not siblings:
                    del self._by_path[child.place.path[:depth]]
            parent.notify()

    async def _advance_once(self, run_id: uuid.UUID, child: Child) -> None:
        parent = self.parent
        # A lone child runs here: sending it to another worker would only add latency.
        may_offer = parent.offers_children and self._executing > 0
        status: str = Status.QUEUED
        while status == Status.QUEUED and not (parent.control.reason or parent.is_leaving):
            if may_offer:
                may_offer, status = False, await self._remote.offer(run_id)
            else:
                status = await self._execute(run_id, child) or await self._remote.follow(run_id)

    async def _execute(self, run_id: uuid.UUID, child: Child) -> str | None:
        """Gives the status at which it stops, or None if it is not this process's to advance."""
        parent = self.parent
        self._executing += 1
        try:
            lease = await for_run(parent.lease, lifecycle.claim_child, parent.lease, run_id)
            if lease is None:
                return None
            child.executor = parent.for_child(lease, child.place)
            if parent.is_abandoned:
                child.executor.abandon_calls()
            return await child.executor.advance()
        except LeaseLost:
            # If the parent's lease is lost too, the heartbeat tells the parent.
            return None
        finally:
            self._executing -= 1
