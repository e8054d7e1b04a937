"""Runs one node under the step policies: retries, timeout, guardrail, output variable and output file."""

import logging
import re
from collections.abc import Callable
from dataclasses import replace
from time import monotonic
from typing import Any

from pydantic import ValidationError

from graph.plan import PlanNode
from graph.values import MISSING, as_text, quote
from graph.wording import explain
from runtime.backoff import backoff
from runtime.calls.keys import call_key
from runtime.calls.pending import ChildRun, Gathering, PendingCall, PendingResult, Question
from runtime.context import Attempt
from runtime.engine.state import RunState
from runtime.errors import Interruption, Rejection, StepError, Waiting
from runtime.filling import fill
from runtime.frames import Frame
from runtime.records import AttemptRecord, CallRecord, Made, StepRecord
from runtime.usage import NO_USAGE

logger = logging.getLogger(__name__)

LONGEST_CAUSE = 160
# Most file systems allow 255 bytes for one part of a path.
LONGEST_FILE_NAME = 240
UNSAFE_IN_FILE_NAME = re.compile(r"[\x00-\x1f\\\ud800-\udfff]|^[A-Za-z]:/")
QUOTED_EXPRESSION = re.compile(r"^In \{\{ .*? \}\}: ")
DESCRIBED_VALUE = re.compile(r'the text "(?:[^"\\]|\\.)*"|the number [-+.\de]*\d|a list of [\d,]*\d')


class StepRun:
    """One node in one frame. Afterwards `record` says how it ended, and `writes` and `port` what follows from it."""

    __slots__ = ("engine", "frame", "key", "lookup", "node", "port", "record", "rules", "step", "writes")

    def __init__(self, engine: RunState, node: PlanNode, frame: Frame) -> None:
        self.engine, self.node, self.frame = engine, node, frame
        self.rules = engine.rules[node]
        self.step = self.rules.step
        self.record = StepRecord(node.id, "unfinished")
        self.writes: dict[str, Any] = {}
        self.port: str | None = None
        self.key, self.lookup = "", frame.scope(node.upstream)

    async def run(self) -> None:
        node, rules, lookup = self.node, self.rules, self.lookup
        try:
            if rules.fill:
                self._settle(await fill(rules.fill, self.step.scope(lookup, self.engine.services)))
            if node.body and rules.retries and self.frame.replaying:
                known = await self.engine.journal.call(node.id, self.frame.path)
                self.record.attempts = known.step.attempts if known else ()
            await (self._call() if rules.is_call else self._attempts())
            if node.output_file and self.record.status == "succeeded":
                name = file_name(await fill(node.output_file, lookup))
                await self.engine.save_file(node, self.frame, name, self.record.output)
        except StepError as error:
            self._fail(error)
        if self.record.status == "succeeded":
            self.port = self.step.port(self.record.output)
            if rules.output_variable:
                self.writes[rules.output_variable] = self.record.output

    def _settle(self, filled: dict[str, Any]) -> None:
        if self.rules.is_call:
            self.record.settings = filled
        try:
            self.step = self.rules.validate(self.node.config | filled)
        except ValidationError as error:
            raise StepError(f"Once filled in, {explain(error, type(self.step))[0]}", retry=False) from None

    async def _call(self) -> None:
        """Makes the call only if neither this run nor one that it retries has made it."""
        engine, node, frame = self.engine, self.node, self.frame
        self.key = call_key(node.id, self.step.fingerprint(engine.services), frame.identities)
        known = await engine.journal.call(node.id, frame.path) if frame.replaying else None
        # The key also changes with the default model, and what ended before that change is still not done again.
        if known and (known.key == self.key or not frame.repeated):
            self.record = replace(known.step, settings=self.record.settings)
            if self.record.status != "unfinished":
                return
        if not self.step.defers:
            if not known and await self._reuse():
                return
            engine.before_call(node)
        if engine.has_local_steps and not self.step.local:
            await engine.journal.commit()
        await self._attempts()
        if self.record.status == "failed" or not self.step.defers:
            self._note_call()
            if not self.step.local:
                await engine.journal.commit()

    async def _reuse(self) -> bool:
        engine, record = self.engine, self.record
        if engine.fresh.covers(self.node.id, self.frame.identities):
            return False
        for earlier in await engine.journal.earlier_outputs(self.key):
            output = await self.step.reusable(earlier)
            if output is not MISSING and not await engine.guardrail_fault(self.node, self.frame, output):
                record.status, record.output, record.reused = "succeeded", output, True
                self._note_call()
                return True
        return False

    def _note_call(self) -> None:
        self.engine.journal.add_call(CallRecord(self.frame.path, self.key, replace(self.record, settings=None)))

    async def _attempts(self) -> None:
        """Tries until the step has ended, going on from the attempts already on its record."""
        record, rules = self.record, self.rules
        number = len(record.attempts)
        while True:
            attempt = Attempt(
                self.engine.context, self, self.node, self.frame.path, self.lookup, rules.timeout, rules.retries, number
            )
            if number:
                attempt.rejection = next((past.rejection for past in reversed(record.attempts) if past.rejection), None)
            began = monotonic()
            try:
                record.output = await self._attempt(attempt)
            except StepError as error:
                record.attempts = (*record.attempts, _recorded(attempt, monotonic() - began, error))
                await self.engine.give_up(self.node, self.frame)
                if not error.retry or number >= rules.retries:
                    return self._fail(error)
                if self.node.body:
                    await self.engine.forget(self.node, self.frame)
                if rules.is_call or self.node.body:
                    self._note_call()
                    await self.engine.journal.commit()
            else:
                record.status, self.writes = "succeeded", attempt.writes
                self.frame.partial |= attempt.partial
                if rules.is_call or number or self.node.body:
                    record.attempts = (*record.attempts, _recorded(attempt, monotonic() - began))
                if rules.is_call:
                    seconds = sum(
                        each.duration if each.call_time is None else each.call_time for each in record.attempts
                    )
                    record.made = Made(record.usage, seconds, attempt.model, attempt.connection)
                return
            await attempt.wait(backoff(number))
            number += 1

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
        if self.node.guardrail and (reason := await self.engine.guardrail_fault(self.node, self.frame, output)):
            rejection = Rejection(as_text(output), reason) if is_call else None
            raise StepError(reason, cause="the guardrail was not met", rejection=rejection)
        return output

    async def defer(self, attempt: Attempt, task: Callable[[str | None], Question | ChildRun], waits: bool) -> Any:
        engine, node, frame = self.engine, self.node, self.frame
        calls = engine.pending_calls
        if calls is None:
            raise StepError("This step works only in a run that is recorded in a studio.", retry=False)
        request = [self.step.fingerprint(engine.services), await self.step.circumstances(attempt)]
        key = call_key(node.id, request, frame.identities)
        pending = PendingCall(node.id, frame.path, attempt.number, waits, key, "".join(frame.identities[-1:]))
        result = (await calls.find(pending) if frame.replaying else None) or await self._send(pending, task)
        if waits and result.status == "open" and result.child:
            async with attempt.timed():
                await calls.wait_for(pending, result.child)
            result = await calls.find(pending) or result
        record = self.record
        record.child, record.answered_by, record.reused = result.child, result.answered_by, result.reused
        if not waits:
            return None
        if result.status == "open":
            engine.control.check()
            raise Waiting
        attempt.usage = result.usage
        if result.status == "failed":
            raise StepError(result.error or "", cause="the child run failed")
        attempt.partial = result.status == "partial"
        return result.output

    async def _send(self, pending: PendingCall, task: Callable[[str | None], Question | ChildRun]) -> PendingResult:
        engine, calls = self.engine, self.engine.pending_calls
        assert calls
        is_fresh = engine.fresh.covers(pending.node, self.frame.identities) and not pending.attempt
        may_have_earlier = calls.is_retry or pending.attempt or self.frame.repeated
        earlier = await calls.earlier(pending) if may_have_earlier and not is_fresh else []
        # The item's own row goes first, or a resumed run would not know that the item had begun.
        await engine.journal.commit()
        for result in earlier if not pending.attempt else ():
            fits = result.status == "succeeded" and result.key == pending.key
            if fits and not await self._is_turned_down(pending, result):
                await calls.adopt(pending, result)
                return replace(result, reused=True, usage=NO_USAGE)
        engine.before_call(self.node)
        # After the guardrail has turned an output down, the same calls would only give it again.
        child = earlier[0].child if earlier and not await self._is_turned_down(pending, earlier[0]) else None
        return await calls.send(pending, task(child))

    async def _is_turned_down(self, pending: PendingCall, result: PendingResult) -> bool:
        has_output = pending.waits and result.status in ("succeeded", "partial")
        return has_output and bool(await self.engine.guardrail_fault(self.node, self.frame, result.output))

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
        return sorted(results, key=lambda result: (order[result.node], result.path))

    def _fail(self, error: StepError) -> None:
        record = self.record
        record.status, record.output, record.error = "failed", None, str(error)
        record.cause = (error.cause or _cause_in(str(error)))[:LONGEST_CAUSE]


def _recorded(attempt: Attempt, duration: float, error: StepError | None = None) -> AttemptRecord:
    message, rejection = (str(error), error.rejection) if error else (None, None)
    return AttemptRecord(
        duration, attempt.usage, message, rejection, attempt.printed, attempt.call_time, attempt.reasoning
    )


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
