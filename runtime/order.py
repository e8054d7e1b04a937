"""The order rule: a node runs once all its incoming edges are settled and at least one was taken."""

import asyncio
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from graph.plan import PlanNode
from runtime.errors import Halt
from runtime.scope import Frame

if TYPE_CHECKING:
    from runtime.engine import Engine


class Pass:
    """One way through a level."""

    __slots__ = ("engine", "frame", "halt", "ready", "taken", "unsettled")

    def __init__(self, engine: "Engine", frame: Frame) -> None:
        self.engine, self.frame = engine, frame
        self.unsettled = frame.level.incoming.copy()
        self.taken = frame.level.entries
        self.ready: list[PlanNode] = []
        self.halt: Halt | None = None

    async def run(self) -> None:
        """Leaves the results and failures in the frame. Raises Halt if it was paused and nothing failed."""
        self._release(self.frame.level.roots.copy())
        ready = self.ready
        running: set[asyncio.Task[None]] = set()
        try:
            while ready or running:
                if self.frame.failures or self.halt:
                    ready.clear()
                if len(ready) == 1 and not running:
                    # Most bodies are chains, and a task for each step would cost more than the step.
                    await self._visit(ready.pop())
                    continue
                ready.sort(key=lambda node: node.position)
                running.update(asyncio.create_task(self._visit(node)) for node in ready)
                ready.clear()
                if running:
                    done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                    for task in done:
                        task.result()
                    running -= done
        finally:
            if running:
                await abandon(running)
        if self.halt and not self.frame.failures:
            raise self.halt

    async def _visit(self, node: PlanNode) -> None:
        frame = self.frame
        try:
            exit_taken, port = await self.engine.perform(node, frame)
        except Halt as halt:
            self.engine.control.halt(str(halt))
            self.halt = halt
            return
        if node.position in frame.failures:
            return
        if exit_taken:
            if port in node.back_ports and (frame.last is None or frame.last.position < node.position):
                frame.last = node
            for edge_port, target in node.exits:
                if edge_port == port:
                    self.taken |= 1 << target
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
            if self.taken >> node.position & 1:
                self.ready.append(node)
            else:
                self.engine.skip(node, self.frame)
                free += self._settle(node)


async def abandon(tasks: Collection[asyncio.Task[Any]]) -> None:
    """Cancels the tasks and waits until they have cleaned up."""
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
