"""A top-level loop's output, which stays in its iteration rows until an expression needs it."""

import asyncio
from typing import Any

from graph.names import GUARDRAIL_NAME
from graph.plan import PlanNode
from graph.structural import Collect
from graph.templates import FillError, Template
from graph.values import LazyList, NotLoaded
from runtime.errors import StepError
from runtime.frames import Frame, Lookup
from runtime.journal import Journal


class LoopOutput(LazyList):
    def __init__(self, journal: Journal, loop: str, collect: Collect, length: int) -> None:
        super().__init__(length)
        self.journal, self.loop, self.collect = journal, loop, collect
        self._loading = asyncio.Lock()

    async def load(self) -> list[Any]:
        async with self._loading:
            if self.entries is None:
                self.entries = [record.entry(self.collect) async for record in self.journal.iterations(self.loop, ())]
        return self.entries


async def loaded(value: Any) -> Any:
    return await value.load() if isinstance(value, LoopOutput) else value


async def fill(template: Template, lookup: Lookup) -> Any:
    """Fills a template, loading the loop outputs that it turns out to read."""
    while True:
        try:
            return template.fill(lookup)
        except NotLoaded as missing:
            await loaded(missing.lazy)
        except FillError as error:
            raise StepError(str(error), retry=False) from None


async def guardrail_fault(node: PlanNode, frame: Frame, output: Any) -> str | None:
    """Why the output does not pass. One on which the condition cannot be worked out does not pass either."""
    if node.guardrail is None:
        return None
    lookup = frame.scope(node.upstream)
    try:
        passes = await fill(node.guardrail, lambda name: output if name == GUARDRAIL_NAME else lookup(name))
    except StepError as error:
        return f"The guardrail cannot be checked on this output. {error}"
    return None if passes else f"The output does not meet the guardrail {node.policies.guardrail}"
