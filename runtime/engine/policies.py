"""Runs one node under the step policies: retries, timeout, guardrail, output variable and output file."""

import logging
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from time import monotonic
from typing import Any

from pydantic import ValidationError

from graph.datasets import Dataset
from graph.packing import rows_per_call
from graph.plan import PlanNode
from graph.structural import ListSettings
from graph.templates import Template
from graph.values import as_text, quote
from graph.wording import explain
from runtime.backoff import backoff
from runtime.calls.pending import Gathering, PendingResult
from runtime.calls.provider_batches import BatchedCall
from runtime.context import Attempt, Task
from runtime.corrections.values import Misfit, fitted, with_value
from runtime.engine.failed_rows import NOTHING, in_order
from runtime.engine.state import RunState
from runtime.errors import Halt, Interruption, Rejection, StepError, Waiting
from runtime.filling import fill, loaded
from runtime.frames import Frame
from runtime.models.loading import load_schema
from runtime.records import AttemptRecord, CallRecord, Corrected, StepRecord
from runtime.saved import plus

logger = logging.getLogger(__name__)

LONGEST_CAUSE = 160
GUARDRAIL_UNMET = "the guardrail was not met"
# Most file systems allow 255 bytes for one part of a path.
LONGEST_FILE_NAME = 240
UNSAFE_IN_FILE_NAME = re.compile(r"[\x00-\x1f\\\ud800-\udfff]|^[A-Za-z]:/")
QUOTED_EXPRESSION = re.compile(r"^In \{\{ .*? \}\}: ")
DESCRIBED_VALUE = re.compile(r'the text "(?:[^"\\]|\\.)*"|the number [-+.\de]*\d|a list of [\d,]*\d')


class StepRun:
    """One node in one frame. Afterwards `record` says how it ended, and `writes` and `port` what follows from it."""

    __slots__ = ("engine", "frame", "lookup", "node", "port", "record", "rules", "step", "writes")

    def __init__(self, engine: RunState, node: PlanNode, frame: Frame) -> None:
        self.engine, self.node, self.frame = engine, node, frame
        self.rules = engine.rules[node]
        self.step = self.rules.step
        self.record = StepRecord(node.id, "unfinished")
        self.writes: dict[str, Any] = {}
        self.port: str | None = None
        self.lookup = frame.scope(node.upstream)

    async def run(self) -> None:
        node, rules, lookup = self.node, self.rules, self.lookup
        failed_rows, lacks = self.engine.failed_rows, NOTHING
        try:
            if failed_rows:
                lacks = await failed_rows.before(node, self.frame)
                self.record.lacks = in_order(lacks)
            if self.frame.replaying and (kept := await self._kept()):
                self.record = kept
            else:
                if rules.is_call and self.engine.rejections:
                    await self.engine.rejections.check(node, self.frame)
                if rules.fill:
                    self._settle(await fill(rules.fill, self.step.scope(lookup, self.engine.services)))
                if node.body and rules.retries and self.frame.replaying:
                    known = await self.engine.journal.call(node.id, self.frame.path)
                    self.record.attempts = known.step.attempts if known else ()
                await self._execute()
        except StepError as error:
            self._fail(error)
        try:
            if node.fallback and self.record.status == "failed":
                await self._fall_back(node.fallback)
            if isinstance(self.record.output, Dataset) and self.frame.path and not node.body:
                # It becomes part of its loop's output, in which no dataset may be.
                self.record.output = await loaded(self.record.output)
            if node.id in self.engine.corrections.roots and self.record.status == "succeeded":
                await self._correct()
            if node.output_file and self.record.status == "succeeded":
                name = file_name(await fill(node.output_file, lookup))
                await self.engine.save_file(node, self.frame, name, self.record.output)
        except StepError as error:
            self._fail(error)
        if self.record.status == "succeeded":
            self.port = self.step.port(self.record.output)
            if rules.output_variable:
                self.writes[rules.output_variable] = self.record.output
            if failed_rows and not self.record.fell_back:
                await failed_rows.after(node, self.frame, self.record, self.writes, lacks)

    async def _kept(self) -> StepRecord | None:
        """What a list step at the top level gave before the run was resumed. Each answer resumes a run."""
        if self.frame.path or not isinstance(self.step, ListSettings):
            return None
        return await self.engine.journal.top_step(self.node.id)

    async def _fall_back(self, fallback: Template) -> None:
        """The journal has the call as failed, so nothing reuses this output."""
        record = self.record
        try:
            output = await fill(fallback, self.lookup)
            self.writes = self.step.fall_back(output)
        except StepError as error:
            message = f"{record.error} Its fallback cannot be used either. {error}"
            raise StepError(message, cause="its fallback cannot be used") from None
        record.status, record.output, record.fell_back, self.frame.partial = "succeeded", output, True, True

    async def _correct(self) -> None:
        """The journal has the call with its own answer, so that is what a later run reuses."""
        if not (corrections := await self.engine.corrections.find(self.node, self.frame)):
            return
        own = output = self.record.output
        if schema := self.step.output_schema():
            await load_schema(schema)
        by = []
        for each in corrections:
            try:
                output, fits = with_value(output, each.field, fitted(schema, own, each.field, each.value)), True
            except Misfit:
                fits = False
            by.append((each.id, each.revision, fits))
        self.record = replace(self.record, output=output, corrected=Corrected(own, by))

    def _settle(self, filled: dict[str, Any]) -> None:
        if self.rules.is_call:
            self.record.settings = self.step.for_record(filled)
        try:
            self.step = self.rules.validate(self.node.config | filled)
        except ValidationError as error:
            raise StepError(f"Once filled in, {explain(error, type(self.step))[0]}", retry=False) from None

    def _execute(self) -> Awaitable[None]:
        return self._attempts()

    def _note(self) -> None:
        """Adds the attempts so far to the journal, so that a resumed run goes on from them."""
        self.engine.journal.add_call(CallRecord(self.frame.path, "", replace(self.record, settings=None)))

    def _new_attempt(self, number: int) -> Attempt:
        rules, path = self.rules, self.frame.path
        attempt = Attempt(self.engine.context, self, self.node, path, self.lookup, rules.timeout, rules.retries, number)
        attempt.slot = self.frame.slot
        if number:
            attempt.rejection = next((past.rejection for past in self.record.attempts[::-1] if past.rejection), None)
        return attempt

    def _attempt_ended(self, attempt: Attempt, duration: float, error: StepError | None = None) -> None:
        message, rejection = (str(error), error.rejection) if error else (None, None)
        ended = AttemptRecord(
            duration,
            attempt.usage,
            message,
            rejection,
            attempt.printed,
            attempt.call_time,
            attempt.reasoning,
            attempt.rows_in_call,
        )
        self.record.attempts = (*self.record.attempts, ended)
        if attempt.saved:
            self.record.saved = plus(self.record.saved or {}, attempt.saved)

    async def _attempts(self) -> None:
        """Tries until the step has ended, going on from the attempts already on its record."""
        record, rules = self.record, self.rules
        number = sum(not each.was_paused for each in record.attempts)
        while True:
            attempt = self._new_attempt(number)
            began = monotonic()
            try:
                record.output = await self._attempt(attempt)
            except Halt:
                if rows_per_call(self.node) > 1 and attempt.usage.total_tokens:
                    self._keep_share(attempt, monotonic() - began)
                raise
            except StepError as error:
                self._attempt_ended(attempt, monotonic() - began, error)
                await self.engine.give_up(self.node, self.frame)
                if not error.retry or number >= rules.retries:
                    return self._fail(error)
                if self.node.body:
                    await self.engine.forget(self.node, self.frame)
                if rules.is_call or self.node.body:
                    self._note()
                    await self.engine.journal.commit()
            else:
                record.status, record.rows, self.writes = "succeeded", attempt.rows, attempt.writes
                record.partial = attempt.partial
                self.frame.partial |= attempt.partial
                if inner := attempt.inner_calls:
                    record.made, record.reused = inner.made, inner.is_reused
                if rules.is_call or number or self.node.body:
                    self._attempt_ended(attempt, monotonic() - began)
                return
            if not attempt.was_batched:
                await attempt.wait(backoff(number))
            number += 1

    def _keep_share(self, attempt: Attempt, duration: float) -> None:
        """The row's share of a call that was split stays on its record, though the attempt begins again."""
        self._attempt_ended(attempt, duration, StepError("The run paused before the row had its answer."))
        *earlier, paused = self.record.attempts
        self.record.attempts = (*earlier, replace(paused, was_paused=True))
        self._note()

    async def _attempt(self, attempt: Attempt) -> Any:
        step, is_call = self.step, self.rules.is_call
        try:
            if is_call:
                self.engine.control.check()
            if attempt.timeout is None or is_call:
                output = await self.engine.run_step(step, attempt, self.frame)
            else:
                async with attempt.timed():
                    output = await self.engine.run_step(step, attempt, self.frame)
        except (StepError, Interruption):
            raise
        except Exception as error:
            logger.debug("Node %s raised an unexpected error", self.node.id, exc_info=True)
            cause = f"unexpected {type(error).__name__}"
            raise StepError(f"The step met an {cause}: {error}", cause=cause, retry=False) from error
        if self.node.guardrail and (reason := await self._guardrail_fault(output)):
            rejection = Rejection(as_text(output), reason) if is_call else None
            raise StepError(reason, cause=GUARDRAIL_UNMET, rejection=rejection)
        return output

    async def _guardrail_fault(self, output: Any) -> str | None:
        if not self.step.is_guarded(output):
            return None
        return await self.engine.guardrail_fault(self.node, self.frame, output)

    def idempotency_key(self) -> str:
        raise _not_recorded()

    async def call(self, attempt: Attempt, name: str, request: Any, make: Callable[[], Awaitable[Any]]) -> Any:
        raise _not_recorded()

    async def defer(self, attempt: Attempt, task: Task, waits: bool) -> Any:
        raise _not_recorded()

    async def hand_over(self, output: Any) -> None:
        raise NotImplementedError

    def batched(self) -> BatchedCall | None:
        return None

    async def gather(self) -> list[PendingResult]:
        engine, frame = self.engine, self.frame
        upstream = [inner for node in frame.level.among(self.node.upstream) for inner in node.walk()]
        order = {node.id: place for place, node in enumerate(upstream) if node in engine.senders}
        if not order or engine.pending_calls is None:
            return []
        checkpoints = [node.id for node in upstream if node in engine.signals.checkpoints]
        await engine.pending_calls.join(order, frame.path)
        results = await engine.pending_calls.gather(Gathering(order, frame.path, self.node.id, checkpoints))
        if results is None:
            engine.control.check()
            raise Waiting
        engine.failed_rows.note_child(self.node.id, [each for result in results for each in result.failed_loops])
        return sorted(results, key=lambda result: (order[result.node], result.path))

    def _fail(self, error: StepError) -> None:
        record = self.record
        record.status, record.output, record.error, record.fell_back = "failed", None, str(error), False
        record.cause = (error.cause or _cause_in(str(error)))[:LONGEST_CAUSE]


def _not_recorded() -> StepError:
    return StepError('The kind makes a call, and so must declare "recorded = True".', retry=False)


def _cause_in(message: str) -> str:
    """Without the item's data, which would part like failures, or the expression, which would hide how they differ."""
    return DESCRIBED_VALUE.sub("a value", QUOTED_EXPRESSION.sub("", message))


def file_name(name: str) -> str:
    """The name itself, if it stays among the run's files."""
    if UNSAFE_IN_FILE_NAME.search(name) or any(part.strip() in ("", ".", "..") for part in name.split("/")):
        fault = 'is not a plain name such as "notes.txt" or "notes/1.txt"'
    elif len(name.encode()) > LONGEST_FILE_NAME:
        fault = f"is longer than {LONGEST_FILE_NAME} bytes"
    else:
        return name
    raise StepError(f"The file name {quote(name)} {fault}.", cause="the file name cannot be used", retry=False)
