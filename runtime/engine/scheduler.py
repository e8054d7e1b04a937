"""The order rule: a node runs once all its incoming edges are settled and at least one was taken."""

import asyncio

from graph.plan import PlanNode
from runtime.control import abandon
from runtime.engine.state import RunState
from runtime.errors import Halt, Waiting
from runtime.frames import Frame


class Pass:
    """One way through a level."""

    __slots__ = ("engine", "frame", "halt", "ready", "taken", "unsettled", "waiting")

    def __init__(self, engine: RunState, frame: Frame) -> None:
        self.engine, self.frame = engine, frame
        self.unsettled = frame.level.incoming.copy()
        self.taken = frame.level.entries
        self.ready: list[PlanNode] = []
        self.waiting: list[PlanNode] = []
        self.halt: Halt | None = None
        self._release(frame.level.roots.copy())

    async def run(self) -> None:
        """Leaves the results and failures in the frame.

        Unless something failed, raises Halt if it was paused, or else Waiting, after which it can be run again.
        """
        ready, visit = self.ready, self._visit_in_slot if self.frame.slot else self._visit
        running: set[asyncio.Future[None]] = set()
        try:
            while True:
                if self.frame.failures or self.halt:
                    ready.clear()
                elif self.waiting:
                    self._take_signalled()
                if not ready and not running:
                    break
                if len(ready) == 1 and not running and not self.waiting:
                    # Most bodies are chains, and a task for each step would cost more than the step.
                    await visit(ready.pop())
                    continue
                ready.sort(key=lambda node: node.position)
                running.update(asyncio.create_task(visit(node)) for node in ready)
                ready.clear()
                notification = [self.engine.signals.next_notification()] if self.waiting else []
                done, _ = await asyncio.wait([*running, *notification], return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    task.result()
                running -= done
        finally:
            if running:
                await abandon(running)
        if self.frame.failures:
            for node in self.waiting:
                await self.engine.give_up(node, self.frame)
        elif self.halt:
            raise self.halt
        elif self.waiting:
            raise Waiting

    def _take_signalled(self) -> None:
        for node in [node for node in self.waiting if self.engine.signals.take(node, self.frame.path)]:
            self.waiting.remove(node)
            self.ready.append(node)
            self.frame.replaying = True

    async def _visit_in_slot(self, node: PlanNode) -> None:
        frame = self.frame
        assert frame.slot
        await frame.slot.enter(node)
        await self._visit(node)
        frame.slot.leave(node, frame.records, has_failed=bool(frame.failures or self.halt))

    async def _visit(self, node: PlanNode) -> None:
        frame = self.frame
        try:
            exit_taken, port = await self.engine.perform(node, frame)
        except Halt as halt:
            self.engine.control.halt(str(halt))
            self.halt = halt
            return
        except Waiting:
            self.waiting.append(node)
            return
        if node.position in frame.failures:
            return
        if exit_taken:
            if port in node.back_ports and (frame.last is None or frame.last.position < node.position):
                frame.last = node
            for edge_port, target in node.exits:
                if edge_port == port:
                    self.taken |= 1 << target
        if node.exits:
            self._release(self._settle(node))

    def _settle(self, node: PlanNode) -> list[PlanNode]:
        """Settles a node's edges, and gives the nodes that were waiting only for those."""
        free = []
        for _, target in node.exits:
            self.unsettled[target] -= 1
            if not self.unsettled[target]:
                free.append(self.frame.level.nodes[target])
        return free

    def _release(self, free: list[PlanNode]) -> None:
        while free:
            node = free.pop()
            if not self.taken >> node.position & 1 and self.engine.skip(node, self.frame):
                free += self._settle(node)
            else:
                self.ready.append(node)
