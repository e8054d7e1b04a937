"""The engine, with a script's callbacks and guardrails, and a memory for its exceptions."""

import asyncio
import traceback
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

from graph.cells.notation import using_file_notation
from graph.plan import Plan, PlanNode
from graph.structural import LOOP_INDEX, LOOP_TOTAL, LoopSettings
from graph.values import MISSING, quote
from runtime.context import Attempt
from runtime.engine.run import Engine, Outcome
from runtime.errors import Failure, StepError
from runtime.files import Files
from runtime.frames import Frame
from runtime.journal import Journal
from runtime.loops.driver import Driver
from runtime.records import ItemPath, IterationRecord, LoopSource
from runtime.services import Services
from runtime.step import Step
from runtime.steps.function import Function
from studio.sdk import progress
from studio.sdk.attachments import saving_to
from studio.sdk.blueprint import Blueprint
from studio.sdk.calling import Calls, Raised
from studio.sdk.context import StepResult
from studio.sdk.errors import RunError
from studio.sdk.placeholders import PREVIOUS
from studio.sdk.scopes import Context, Scope
from studio.sdk.sources import list_at
from studio.sdk.values import bounded_repr, is_json, readable


@dataclass(frozen=True)
class Cause:
    raised: Raised
    index: int = 0


class ScriptEngine(Engine):
    views_loop_outputs = False
    changes_values = True

    def __init__(
        self, blueprint: Blueprint, calls: Calls, plan: Plan, journal: Journal, services: Services, **options: Any
    ) -> None:
        super().__init__(plan, journal, services, **options)
        self.blueprint, self.script, self.calls = blueprint, blueprint.script, calls
        self.rows: Mapping[int, IterationRecord] = {}
        """Those of a batch that have ended."""
        self._scopes: dict[ItemPath, Scope] = {}
        self._causes: dict[ItemPath, Cause] = {}
        """The last exception in each frame. Of a loop's items, the first by index hands its own outwards."""

    async def run(self, inputs: Mapping[str, Any], *, resuming: bool = False) -> Outcome:
        with saving_to(Files(self.services.storage)):
            return await super().run(inputs, resuming=resuming)

    def scope_of(self, frame: Frame) -> Scope:
        return self._scopes.get(frame.path) or self._scopes.setdefault((), Scope(frame))

    def cause_of(self, outcome: Outcome) -> Exception | None:
        return _behind(outcome.error or "", self._causes.get(()))

    async def call(
        self, scope: Scope, function: Callable[..., Any], *arguments: Any, attempt: Attempt | None = None
    ) -> Any:
        """Raises StepError if the function raises."""
        try:
            return await self.calls.call(function, *arguments, alone=not scope.isolated)
        except Raised as raised:
            self._causes[scope.frame.path] = Cause(raised)
            error = raised.error
            if attempt and self.script.record:
                inside = error.__traceback__ and error.__traceback__.tb_next
                attempt.printed = "".join(traceback.format_exception(type(error), error, inside, limit=-10))[-5000:]
            raise StepError(str(raised), cause=type(error).__name__) from None

    def run_step(self, step: Step, attempt: Attempt, frame: Frame) -> Awaitable[Any]:
        if isinstance(step, LoopSettings):
            return self._run_loop(step, attempt, frame)
        return self._run_function(attempt, frame) if isinstance(step, Function) else step.run(attempt)

    async def _run_function(self, attempt: Attempt, frame: Frame) -> Any:
        node = attempt.node
        self.control.check()
        scope, handler = self.scope_of(frame), self.blueprint.tasks[node.id].handler
        assert handler is not None
        result = await self.call(scope, handler, Context(self.script.text, scope, node), attempt=attempt)
        scope.offered = attempt.writes
        if not isinstance(result, StepResult):
            return result
        for name, value in result.variables.items() if result.variables else ():
            # "item.name" belongs to the loop as "item" does.
            if name.partition(".")[0] not in frame.level.loop_names:
                attempt.writes[name] = value
        return result.output

    async def _run_loop(self, settings: LoopSettings, attempt: Attempt, frame: Frame) -> Any:
        if not attempt.node.is_batch:
            settings = await self._with_items(settings, attempt.node, self.scope_of(frame))
        driver = Driver(self, settings, attempt, frame)
        self._loop_begins(driver)
        return await driver.run()

    async def _with_items(self, settings: LoopSettings, node: PlanNode, scope: Scope) -> LoopSettings:
        looping = self.blueprint.loops[node.id]
        if looping.file:
            return settings.model_copy(update={"items": await asyncio.to_thread(looping.file.read, self.script.warn)})
        if not looping.loop.over:
            return settings
        # A parallel iteration copies its own item, so the list need not be copied for it.
        variable = scope.frame.scope(node.upstream) if looping.loop.parallel or scope.isolated else scope.read

        def read(name: str) -> Any:
            value = variable(name)
            return scope.previous_result(node) if value is MISSING and name == PREVIOUS else value

        return settings.model_copy(update={"items": list_at(looping.loop.over, read, scope.names(), settings.limit)})

    def _loop_begins(self, driver: Driver) -> None:
        # An earlier step may have raised, and then passed at its next attempt.
        loop, kept = driver.loop, driver.gatherer.kept
        self._causes.pop(self.scope_of(loop.outer).frame.path, None)
        if loop.node.is_batch and kept is not None:
            self.rows = kept
        if self.script.verbose:
            progress.show_count(loop.node, loop.source)

    def to_identify(self, source: LoopSource) -> LoopSource | None:
        """An unrecorded run reuses nothing."""
        return None

    async def iterate(self, loop: PlanNode, frame: Frame) -> None:
        looping = self.blueprint.loops.get(loop.id)
        path = frame.path
        if looping is None:
            cast(dict[str, Any], frame.inherited).pop(self.blueprint.start["id"], None)
            scope = Scope(frame)
        else:
            if looping.loop.parallel:
                # Also with one worker, which the driver takes for a sequential loop.
                frame.inherited = {}
            scope = Scope(frame, self._scopes[path[:-1]], loop, looping.loop.parallel)
        self._scopes[path] = scope
        try:
            if looping and looping.loop.on_iteration is not None:
                await self._announce(scope, looping.loop.on_iteration, looping.loop.var_name)
            if looping and looping.file:
                # A script reads its file only when the loop begins, too late for the run as a whole.
                with using_file_notation(looping.file.notation, looping.file.numbers):
                    await super().iterate(loop, frame)
            else:
                await super().iterate(loop, frame)
            if self.script.verbose:
                progress.show_item(frame, len(self.script.rows or ()))
            if frame.failures:
                await self._item_failed(scope, looping and looping.loop)
        finally:
            del self._scopes[path]
            if cause := self._causes.pop(path, None):
                self._hand_outwards(cause, loop, frame)

    def perform(self, node: PlanNode, frame: Frame) -> Any:
        task = self.blueprint.tasks.get(node.id)
        performing = super().perform(node, frame)
        if task is None or task.on_task_complete is None:
            return performing
        return self._then_report(performing, task.on_task_complete, node, frame)

    async def guardrail_fault(self, node: PlanNode, frame: Frame, output: Any) -> str | None:
        task, scope = self.blueprint.tasks[node.id], self.scope_of(frame)
        if task.guardrails is None:
            return None
        result = StepResult(output) if task.handler is None else StepResult(output, scope.offered)
        try:
            verdict = await self.call(scope, task.guardrails, result)
        except StepError as error:
            return f"The guardrail cannot be checked on this output. {error}"
        passes, reason = verdict if isinstance(verdict, tuple | list) and len(verdict) == 2 else (verdict, None)
        if passes is verdict and not isinstance(verdict, bool):
            message = f"guardrails must return (ok, reason), but returned {bounded_repr(verdict, 80)}."
            raise StepError(message, cause="the guardrail gave no verdict", retry=False)
        return None if passes else f"The output does not meet the guardrail: {reason or 'it gave no reason.'}"

    async def save_file(self, node: PlanNode, frame: Frame, name: str, output: Any) -> None:
        await super().save_file(node, frame, name, output if is_json(output) else readable(output))

    async def _announce(self, scope: Scope, on_iteration: Callable[..., Any], element: str) -> None:
        variables = scope.frame.loop_variables
        try:
            await self.call(scope, on_iteration, _item(scope, element), variables[LOOP_INDEX], variables[LOOP_TOTAL])
        except StepError as error:
            scope.frame.failures[-1] = Failure(f"on_iteration failed: {error}", f"on_iteration: {error.cause}")

    async def _item_failed(self, scope: Scope, loop: Any) -> None:
        failure, path = scope.frame.failure, scope.frame.path
        if failure and loop and loop.on_error is not None:
            error = _behind(failure.error, self._causes.get(path)) or RunError(failure.error)
            try:
                await self.call(scope, loop.on_error, error, _item(scope, loop.var_name))
            except StepError as again:
                self._causes[path[:-1]] = Cause(self._causes.pop(path).raised, -1)
                message = f"at index {path[-1]} (item {path[-1] + 1}), on_error failed: {again}"
                raise StepError(message, cause=f"on_error: {again.cause}", retry=False) from None

    def _hand_outwards(self, cause: Cause, loop: PlanNode, frame: Frame) -> None:
        outer, index = frame.path[:-1], frame.path[-1]
        first = self._causes.get(outer)
        if frame.failures and loop.config["on_error"] == "stop" and (first is None or index < first.index):
            self._causes[outer] = Cause(cause.raised, index)

    async def _then_report(
        self, performing: Awaitable[tuple[bool, str | None]], callback: Callable[..., Any], node: PlanNode, frame: Frame
    ) -> tuple[bool, str | None]:
        result = await performing
        record, scope = frame.records[node.position], self.scope_of(frame)
        if record.status == "succeeded":
            try:
                metadata = {"task_name": node.title, "loop_state": scope.loop_state()}
                await self.call(scope, callback, record.output, metadata)
            except StepError as error:
                reason = f"on_task_complete raised {error}"
                frame.records[node.position] = replace(record, status="failed", error=reason, cause=error.cause)
                message = f"Step {quote(node.id)} failed: {reason}"
                frame.failures[node.position] = Failure(message, f"{node.title}: {error.cause}")
                return False, None
        return result


def _item(scope: Scope, element: str) -> Any:
    """None in a loop that counts."""
    return scope.read(element) if element in scope.frame.loop_variables else None


def _behind(error: str, cause: Cause | None) -> Exception | None:
    """A later attempt may have failed for another reason than the exception that an earlier one raised."""
    return cause.raised.error if cause and str(cause.raised) in error else None
