"""Runs a step whose effect must not happen twice. One that may have happened fails its row, and is left to a person."""

from dataclasses import replace
from typing import Any

from graph.large_values import ordered_digest
from runtime.calls.handovers import Handover, HandoverFinder, State
from runtime.calls.results import Result, Sort
from runtime.context import Attempt
from runtime.engine.policies import StepRun
from runtime.engine.recorded import RecordedStepRun
from runtime.errors import StepError
from runtime.filling import unblocked
from runtime.records import Made
from runtime.step import AtMostOnce


class AtMostOnceRun(RecordedStepRun):
    __slots__ = ("_handover", "_request")
    _request: str
    _handover: Handover | None

    @property
    def _effect(self) -> AtMostOnce:
        assert isinstance(self.step, AtMostOnce)
        return self.step

    async def _execute(self) -> None:
        self._handover = None
        sort, request = await self.step.request(self._new_attempt(0))
        if Sort.EFFECT in sort:
            await self._do_once(request)
            if self.record.status == "succeeded":
                self.record.output = self.record.output["output"]
        else:
            await self._get_result(sort, request)
        is_guarded = self.node.guardrail and self.record.status == "succeeded"
        if is_guarded and (reason := await StepRun._guardrail_fault(self, self.record.output)):
            raise StepError(reason, cause="the guardrail was not met")

    async def _guardrail_fault(self, output: Any) -> str | None:
        """It is checked once the result is stored, so that it fails the step and repeats nothing."""
        return None

    async def _do_once(self, request: Any) -> None:
        engine, node, frame = self.engine, self.node, self.frame
        # The depth keeps a step apart from one with the same id in a child flow.
        depth = [len(engine.finder.reuse.parent_items), len(frame.path)]
        whom = self._effect.addressees(engine.services)
        addressees = [await self._want(node.id, Sort.EFFECT, [each, *depth]) for each in whom]
        self._wanted, self._request = addressees[0], await unblocked(ordered_digest, request)
        # In a loop's further attempt, the record at this place may be another row's.
        known = await engine.journal.call(node.id, frame.path) if frame.replaying and not frame.repeated else None
        if known:
            self.record = replace(known.step, settings=self.record.settings)
            if self.record.status != "unfinished":
                return
        result, self._idempotency_key = await HandoverFinder(engine.finder).find_handover(addressees, self._request)
        if result := result or self._in_memory.get(frame.path):
            return await self._take_handover(result)
        await self._check_corrections()
        engine.before_call(node, self._wanted)
        await self._attempts()
        if self.record.status == "succeeded":
            self._write("done", self.record.output)
        else:
            self._note()
        await engine.journal.commit()

    @property
    def _in_memory(self) -> dict[Any, Any]:
        """A run that is not recorded has no results to look in when a loop around the step tries again."""
        return {} if self.engine.finder.has_store else self.engine.context.caches[f"{self.node.id} handovers"]

    async def _take_handover(self, result: Result) -> None:
        row, run = self._row_and_run()
        result = replace(result, output=result.output | {"row": row, "run": run})
        if result.output["handover"] == "done":
            return self._take(result, self._idempotency_key)
        self._fail(self._effect.doubt(result.output["output"]))
        self._note(result)

    async def _attempt(self, attempt: Attempt) -> Any:
        try:
            return await super()._attempt(attempt)
        except BaseException as error:
            if not (self._handover and self._handover["handover"] == "unknown"):
                raise
            if attempt.was_refused:
                self._write("not done", self._handover["output"])
            elif isinstance(error, StepError):
                raise self._effect.doubt(self._handover["output"], error) from None
            raise

    async def hand_over(self, output: Any) -> None:
        self._write("unknown", output)
        try:
            await self.engine.journal.commit()
        except BaseException:
            self._write("not done", output)
            raise

    def _write(self, state: State, output: Any) -> None:
        """All attempts share one result, which each replaces."""
        (row, run), is_reusing = self._row_and_run(), self.engine.finder.reuse.whole_flow
        handover = self._handover = Handover(
            handover=state, request=self._request, by_reusing_run=is_reusing, row=row, run=run, output=output
        )
        result_id = self._result_id or self._new_result_id()
        result = Result(result_id, self._wanted.key, handover, self.record.made or Made())
        self._in_memory[self.frame.path] = None if state == "not done" else result
        if state == "done":
            self.record.output = handover
        self._note(result)

    def _row_and_run(self) -> tuple[list[str], list[int]]:
        finder = self.engine.finder
        return HandoverFinder(finder).cells(self._wanted), [finder.reuse.chain, finder.reuse.stamp]

    def _note(self, result: Result | None = None) -> None:
        # Also one that was refused keeps its key, so that a row has one Message-ID however often it is tried.
        self._may_have_happened = Sort.EFFECT in self._wanted.sort
        super()._note(result)
