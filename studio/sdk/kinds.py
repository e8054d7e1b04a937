"""The kinds that a script's document is compiled with: a function that can run, and a loop over Python's lists."""

import asyncio
from typing import TYPE_CHECKING, Any, cast

from graph.kinds import Catalogue
from graph.values import MISSING
from runtime.loops.driver import Driver
from runtime.loops.requeue import run_loop
from runtime.services import Services
from runtime.step import Attempt
from runtime.steps.function import Function
from runtime.steps.llm import Llm
from runtime.steps.loop import Loop
from runtime.steps.start import Start
from runtime.usage import Caps
from studio.sdk.context import StepResult
from studio.sdk.placeholders import PREVIOUS
from studio.sdk.scopes import Context
from studio.sdk.sources import list_at

if TYPE_CHECKING:
    from studio.sdk.engine import ScriptEngine


class ScriptFunction(Function):
    def obstacle(self, services: Services, caps: Caps) -> None:
        return None

    async def run(self, attempt: Attempt) -> Any:
        engine, node, frame = cast("ScriptEngine", attempt.engine), attempt.node, attempt.frame
        engine.control.check()
        scope, handler = engine.scope_of(frame), engine.blueprint.tasks[node.id].handler
        assert handler is not None
        result = await engine.call(scope, handler, Context(engine.script.text, scope, node), attempt=attempt)
        scope.offered = attempt.writes
        if not isinstance(result, StepResult):
            return result
        for name, value in result.variables.items() if result.variables else ():
            # "item.name" belongs to the loop as "item" does.
            if name.partition(".")[0] not in frame.level.loop_names:
                attempt.writes[name] = value
        return result.output


class ScriptLoop(Loop):
    async def run(self, attempt: Attempt) -> Any:
        engine = cast("ScriptEngine", attempt.engine)
        settings = self if attempt.node.is_batch else await self._with_items(engine, attempt)
        driver = Driver(settings, attempt)
        engine.loop_begins(driver)
        return await run_loop(driver)

    async def _with_items(self, engine: "ScriptEngine", attempt: Attempt) -> "ScriptLoop":
        node, scope = attempt.node, engine.scope_of(attempt.frame)
        looping = engine.blueprint.loops[node.id]
        if looping.file:
            return self.model_copy(update={"items": await asyncio.to_thread(looping.file.read, engine.script.warn)})
        if not looping.loop.over:
            return self
        # A parallel iteration copies its own item, so the list need not be copied for it.
        variable = scope.frame.scope(node.upstream) if looping.loop.parallel or scope.isolated else scope.read

        def read(name: str) -> Any:
            value = variable(name)
            return scope.previous_result(node) if value is MISSING and name == PREVIOUS else value

        return self.model_copy(update={"items": list_at(looping.loop.over, read, scope.names(), self.limit)})


KINDS: Catalogue = {"start": Start, "loop": ScriptLoop, "llm": Llm, "function": ScriptFunction}
