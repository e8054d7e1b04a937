"""Runs a step that makes calls: replayed from the journal, taken from the flow's results, or made and stored."""

import uuid
from collections.abc import Awaitable, Callable
from dataclasses import replace
from time import monotonic
from typing import Any

from graph.packing import rows_per_call
from graph.plan import PlanNode
from runtime.calls.pending import PendingCall, PendingCalls, PendingResult
from runtime.calls.results import SPENT, Result, Sort
from runtime.calls.reuse import Wanted, request_key, result_id, sized_key
from runtime.context import Attempt, Task
from runtime.engine.batched import RowRequests
from runtime.engine.policies import StepRun
from runtime.engine.state import RunState
from runtime.errors import StepError, Waiting
from runtime.filling import unblocked
from runtime.frames import Frame
from runtime.records import CallRecord, Made, StepRecord
from runtime.saved import Saving, Way, plus
from runtime.usage import NO_USAGE


class RecordedStepRun(StepRun):
    __slots__ = ("_batched", "_idempotency_key", "_may_have_happened", "_met_server_error", "_result_id", "_wanted")
    _wanted: Wanted

    def __init__(self, engine: RunState, node: PlanNode, frame: Frame) -> None:
        super().__init__(engine, node, frame)
        self._result_id: str | None = None
        self._batched: RowRequests | None = None
        self._idempotency_key, self._may_have_happened, self._met_server_error = "", False, False

    async def _execute(self) -> None:
        attempt = self._new_attempt(0)
        await self._get_result(*await self.step.request(attempt))
        if self.record.status == "succeeded":
            self.record.output = await self.step.output_from(attempt, self.record.output)

    async def _get_result(self, sort: Sort, request: Any) -> None:
        engine, node, frame = self.engine, self.node, self.frame
        wanted = self._wanted = await self._want(node.id, sort, request)
        if self.step.may_share and engine.finder.is_in_list(node):
            # Also without `share_identical`, so that a later run which has it can share this one's results.
            wanted.claim = wanted.claim._replace(peers=engine.finder.peers(node, frame))
        known = await engine.journal.call(node.id, frame.path) if frame.replaying else None
        # The key also changes with the default model, and what ended before that change is still not done again.
        if known and (known.key == wanted.key or not frame.repeated):
            self.record = replace(known.step, settings=self.record.settings)
            if self.record.status != "unfinished":
                return
            self._result_id, self._met_server_error = known.result, known.idempotency_key == SPENT
            self._idempotency_key = "" if self._met_server_error else known.idempotency_key
        await self._find_or_call()

    async def _find_or_call(self) -> None:
        engine, wanted = self.engine, self._wanted
        if not self.step.defers:
            result, inherited = await engine.finder.find(wanted, self._passes_guardrail)
            if result:
                return self._take(result, inherited)
            await self._check_corrections()
            engine.before_call(self.node, wanted)
            self._idempotency_key = self._idempotency_key or inherited
        await self._call()

    async def _call(self) -> None:
        engine, step = self.engine, self.step
        if Sort.EFFECT in self._wanted.sort and not step.defers:
            # Written first, so that a retry after a crash knows that it may have been sent, and under which key.
            self._may_have_happened = True
            self._note()
        if self._may_have_happened or (engine.has_local_steps and not step.local):
            await engine.journal.commit()
        await self._attempts()
        await self._store()

    async def _check_corrections(self) -> None:
        live = self.engine.live_corrections
        if not (live and self.rules.follows_call_in_row and Sort.EFFECT in self._wanted.sort):
            return
        if doubt := await (await live.latest()).doubt(self.node, self.frame):
            raise StepError(doubt, cause="a correction must be looked at first", retry=False)

    async def _want(self, name: str, sort: Sort, request: Any) -> Wanted:
        finder = self.engine.finder
        key = await unblocked(request_key, finder.reuse.flow, self.step.info.name, request)
        size = rows_per_call(self.node) if sort == Sort.ANSWER else 1
        wanted = finder.wanted(self.node, self.frame, name, sized_key(key, size), sort)
        wanted.any_size = size > 1 and not self.engine.services.trial
        if Sort.EFFECT in sort and self.engine.corrections.roots:
            wanted.corrected = await self.engine.corrections.last_change(self.node, self.frame)
        return wanted

    async def _passes_guardrail(self, result: Result) -> bool:
        return not (self.node.guardrail and await self._guardrail_fault(result.output))

    async def _guardrail_fault(self, output: Any) -> str | None:
        try:
            output = await self.step.output_from(self._new_attempt(0), output)
        except StepError:
            # The result is kept, and the step then fails with this error.
            return None
        return await super()._guardrail_fault(output)

    def _take(self, result: Result, idempotency_key: str) -> None:
        self._idempotency_key, self._may_have_happened = idempotency_key, bool(idempotency_key)
        record = self.record
        record.status, record.output, record.reused, record.made = "succeeded", result.output, True, result.made
        self._note_saving("reuse", result.made)
        self._note(result)

    def _note_saving(self, way: Way, made: Made | None) -> None:
        if not self.step.local:
            self.record.saved = plus(self.record.saved or {}, {way: Saving.of(made.usage if made else NO_USAGE, 1)})

    async def _store(self) -> None:
        """A pending call that succeeds stays unfinished in the journal, since its handle says what became of it."""
        record = self.record
        if record.status == "failed":
            self._note()
        elif self.step.defers:
            return
        else:
            self._note(Result(self._new_result_id(), self._wanted.key, record.output, record.made))
        if not self.step.local:
            await self.engine.journal.commit()

    def _new_attempt(self, number: int) -> Attempt:
        attempt = super()._new_attempt(number)
        attempt.is_repeat = bool(number or self._idempotency_key)
        return attempt

    def _new_result_id(self) -> str:
        reuse = self.engine.finder.reuse
        return result_id(reuse.stamp, (*reuse.parent_path, *self.frame.path))

    def _note(self, result: Result | None = None) -> None:
        if result:
            self._result_id = result.id
        wanted, step = self._wanted, replace(self.record, settings=None)
        kept = self.idempotency_key() if self._may_have_happened else SPENT if self._met_server_error else ""
        self.engine.journal.add_call(
            CallRecord(self.frame.path, wanted.key, step, wanted.claim, self._result_id, kept), result
        )
        batches = self.engine.provider_batches
        if batches and batches.concerns(self.node.id) and (self._batched or self.frame.replaying):
            # In one commit with the attempt, so that an outcome is neither read twice nor lost.
            batches.close(self.node.id, self.frame.path)

    def batched(self) -> RowRequests | None:
        if not self._batched and (batches := self.engine.provider_batches) and batches.concerns(self.node.id):
            self._batched = RowRequests(self.engine, batches, self._wanted, self._new_attempt(0).shared_as)
        return self._batched

    def _attempt_ended(self, attempt: Attempt, duration: float, error: StepError | None = None) -> None:
        super()._attempt_ended(attempt, duration, error)
        record = self.record
        is_sent = Sort.EFFECT in self._wanted.sort and not self.step.defers
        self._may_have_happened = is_sent and not (error and attempt.was_refused)
        self._met_server_error |= is_sent and attempt.was_refused and bool(error and error.retry)
        if error:
            record.made = None
        elif not self.step.defers:
            seconds = sum(each.duration if each.call_time is None else each.call_time for each in record.attempts)
            # What `call` has taken from earlier runs is on the record already.
            taken = record.made or Made()
            record.made = Made(taken.usage + record.usage, taken.seconds + seconds, attempt.model, attempt.connection)

    def idempotency_key(self) -> str:
        place = "/".join([self.engine.run_id, self.node.id, *map(str, self.frame.path)])
        return self._idempotency_key or str(uuid.uuid5(uuid.NAMESPACE_URL, place))

    async def call(self, attempt: Attempt, name: str, request: Any, make: Callable[[], Awaitable[Any]]) -> Any:
        engine, path = self.engine, self.frame.path
        wanted = await self._want(f"{self.node.id}/{name}", self._wanted.sort, [request])
        step, result = StepRecord(wanted.claim.node, "succeeded"), None
        # After the guardrail has turned the output down, the same results would only give it again.
        if not attempt.rejection:
            known = await engine.journal.call(step.node, path) if self.frame.replaying or attempt.number else None
            if known and known.key == wanted.key:
                return known.step.output
            result, _ = await engine.finder.find(wanted, _any)
        if result:
            taken, made = self.record.made or Made(), result.made or Made()
            step.reused, self.record.made = True, Made(taken.usage + made.usage, taken.seconds + made.seconds)
        else:
            earlier, attempt.usage, began = attempt.usage, NO_USAGE, monotonic()
            try:
                output = await make()
                made = Made(attempt.usage, monotonic() - began, attempt.model, attempt.connection)
            finally:
                attempt.usage += earlier
            result = Result(self._new_result_id(), wanted.key, output, made)
        step.output, step.made = result.output, result.made
        engine.journal.add_call(CallRecord(path, wanted.key, step, wanted.claim, result.id), result)
        await engine.journal.commit()
        return result.output

    async def defer(self, attempt: Attempt, task: Task, waits: bool) -> Any:
        calls, record = self.engine.pending_calls, self.record
        if calls is None:
            raise StepError("This step works only in a run that is recorded in a studio.", retry=False)
        pending = PendingCall(self.node.id, self.frame.path, attempt.number, waits)
        state = await calls.find(pending) if self.frame.replaying else None
        state = state or await self._reuse_or_send(calls, pending, task)
        if waits and state.status == "open" and state.child:
            async with attempt.timed():
                await calls.wait_for(pending, state.child, self.engine.finder.parent_item(self._wanted, afresh=False))
            state = await calls.find(pending) or state
        record.child, record.answered_by, record.reused = state.child, state.answered_by, state.reused
        if state.reused:
            attempt.note_saving("reuse", state.made.usage, calls=1)
        if not waits:
            record.made = state.made if state.reused else Made()
            return None
        if state.status == "open":
            self.engine.control.check()
            raise Waiting
        attempt.usage, attempt.saved = state.usage, plus(attempt.saved, state.saved)
        if state.status == "failed":
            raise StepError(state.error or "", cause="the child run failed")
        attempt.partial, record.made = state.status == "partial", state.made
        attempt.inner_calls = state.inner_calls
        self.engine.failed_rows.note_child(self.node.id, state.failed_loops)
        return state.output

    async def _reuse_or_send(self, calls: PendingCalls, pending: PendingCall, task: Task) -> PendingResult:
        engine, wanted = self.engine, self._wanted
        afresh = bool(self.record.attempts[-1].rejection) if pending.attempt else engine.finder.is_fresh(wanted)

        async def accepts(result: Result) -> bool:
            nonlocal afresh
            passes = not pending.waits or await self._passes_guardrail(result)
            afresh |= not passes
            return passes

        found = None if pending.attempt else (await engine.finder.find(wanted, accepts))[0]
        if not found:
            await self._check_corrections()
        result = found or Result(self._new_result_id(), wanted.key)
        # This also writes the item's own row, without which a resumed run would not know that the item had begun.
        self._note(result)
        await engine.journal.commit()
        pending = replace(pending, result=result.id)
        if found:
            return await calls.adopt(pending, found)
        engine.before_call(self.node, wanted)
        is_turned_down = afresh and (pending.attempt > 0 or not engine.finder.is_fresh(wanted))
        parent = engine.finder.parent_item(wanted, afresh=afresh, is_turned_down=is_turned_down)
        return await calls.send(pending, task(), parent)


async def _any(result: Result) -> bool:
    return True
