"""Runs one node under the step policies: retries, timeout, guardrail, output variable and output file."""

import logging
import random
import re
from dataclasses import replace
from time import monotonic
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from graph.plan import PlanNode
from graph.values import MISSING, as_text, quote
from graph.wording import explain
from runtime.calls.keys import call_key
from runtime.errors import Interruption, Rejection, StepError
from runtime.frames import Frame
from runtime.loops.views import fill
from runtime.records import CallRecord, StepRecord
from runtime.step import Attempt

if TYPE_CHECKING:
    from runtime.engine.run import Engine

logger = logging.getLogger(__name__)

FIRST_BACKOFF, LONGEST_BACKOFF = 0.5, 20.0
LONGEST_CAUSE = 160
# Most file systems allow 255 bytes for one part of a path.
LONGEST_FILE_NAME = 240
UNSAFE_IN_FILE_NAME = re.compile(r"[\x00-\x1f\\\ud800-\udfff]|^[A-Za-z]:/")
QUOTED_EXPRESSION = re.compile(r"^In \{\{ .*? \}\}: ")
DESCRIBED_VALUE = re.compile(r'the text "(?:[^"\\]|\\.)*"|the number [-+.\de]*\d|a list of [\d,]*\d')


class StepRun:
    """One node in one frame. Afterwards `record` says how it ended, and `writes` and `port` what follows from it."""

    __slots__ = ("engine", "frame", "key", "node", "port", "record", "rules", "step", "writes")

    def __init__(self, engine: "Engine", node: PlanNode, frame: Frame) -> None:
        self.engine, self.node, self.frame = engine, node, frame
        self.rules = engine.rules[node]
        self.step = self.rules.step
        self.record = StepRecord(node.id, "unfinished")
        self.writes: dict[str, Any] = {}
        self.port: str | None = None
        self.key = ""

    async def run(self) -> None:
        node, rules, lookup = self.node, self.rules, self.frame.scope(self.node.upstream)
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
            attempt = Attempt(self.engine, self.node, self.frame, record, rules.timeout, number)
            began = monotonic()
            try:
                record.output = await self._attempt(attempt)
            except StepError as error:
                record.attempts = (*record.attempts, attempt.recorded(monotonic() - began, error))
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
                    record.attempts = (*record.attempts, attempt.recorded(monotonic() - began))
                return
            await attempt.wait(backoff(number))
            number += 1

    async def _attempt(self, attempt: Attempt) -> Any:
        step, is_call = self.step, self.rules.is_call
        try:
            if is_call:
                self.engine.control.check()
            if attempt.timeout is None or is_call:
                output = await step.run(attempt)
            else:
                async with attempt.timed():
                    output = await step.run(attempt)
        except (StepError, Interruption):
            raise
        except Exception as error:
            logger.debug("Node %s raised an unexpected error", self.node.id, exc_info=True)
            cause = f"unexpected {type(error).__name__}"
            raise StepError(f"The step met an {cause}: {error}", cause=cause, retry=False) from error
        if self.node.guardrail and (reason := await attempt.guardrail_fault(output)):
            rejection = Rejection(as_text(output), reason) if is_call else None
            raise StepError(reason, cause="the guardrail was not met", rejection=rejection)
        return output

    def _fail(self, error: StepError) -> None:
        record = self.record
        record.status, record.output, record.error = "failed", None, str(error)
        record.cause = (error.cause or _cause_in(str(error)))[:LONGEST_CAUSE]


def backoff(failures: int) -> float:
    """The jitter keeps items that failed together from coming back together."""
    return min(FIRST_BACKOFF * 2.0**failures, LONGEST_BACKOFF) * random.uniform(0.75, 1)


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
