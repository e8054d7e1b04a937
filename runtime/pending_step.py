"""What `ask` and `subflow` share: sending a pending call once, reusing an earlier one, and waiting for it."""

from dataclasses import replace
from typing import Any

from runtime.calls.keys import call_key
from runtime.calls.pending import ChildRun, PendingCall, PendingResult, Question
from runtime.errors import StepError, Waiting
from runtime.step import Attempt, Step
from runtime.usage import NO_USAGE


class PendingStep(Step):
    recorded = True
    defers = True

    @property
    def waits(self) -> bool:
        raise NotImplementedError

    async def circumstances(self, attempt: Attempt) -> Any:
        """What else must be the same, beside the settings, for a result to be reused."""
        return None

    async def task(self, attempt: Attempt, earlier: list[PendingResult]) -> Question | ChildRun:
        raise NotImplementedError

    async def run(self, attempt: Attempt) -> Any:
        pending_calls, node, frame = attempt.engine.pending_calls, attempt.node, attempt.frame
        if pending_calls is None:
            raise StepError("This step works only in a run that is recorded in a studio.", retry=False)
        key = call_key(
            node.id, [self.fingerprint(attempt.services), await self.circumstances(attempt)], frame.identities
        )
        pending = PendingCall(node.id, frame.path, attempt.number, self.waits, key, "".join(frame.identities[-1:]))
        result = (await pending_calls.find(pending) if frame.replaying else None) or await self._send(attempt, pending)
        if self.waits and result.status == "open" and result.child:
            async with attempt.timed():
                await pending_calls.wait_for(pending, result.child)
            result = await pending_calls.find(pending) or result
        record = attempt.record
        record.child, record.answered_by, record.reused = result.child, result.answered_by, result.reused
        if not self.waits:
            return None
        if result.status == "open":
            attempt.engine.control.check()
            raise Waiting
        attempt.usage = result.usage
        if result.status == "failed":
            raise StepError(result.error or "", cause="the child run failed")
        attempt.partial = result.status == "partial"
        return result.output

    async def _send(self, attempt: Attempt, pending: PendingCall) -> PendingResult:
        engine, pending_calls = attempt.engine, attempt.engine.pending_calls
        assert pending_calls
        is_fresh = engine.fresh.covers(pending.node, attempt.frame.identities) and not attempt.number
        may_have_earlier = pending_calls.is_retry or attempt.number or attempt.frame.repeated
        earlier = await pending_calls.earlier(pending) if may_have_earlier and not is_fresh else []
        # The item's own row goes first, or a resumed run would not know that the item had begun.
        await engine.journal.commit()
        for result in earlier if not attempt.number else ():
            fits = result.status == "succeeded" and result.key == pending.key
            if fits and not await self.is_turned_down(attempt, result):
                await pending_calls.adopt(pending, result)
                return replace(result, reused=True, usage=NO_USAGE)
        engine.before_call(attempt.node)
        return await pending_calls.send(pending, await self.task(attempt, earlier))

    async def is_turned_down(self, attempt: Attempt, result: PendingResult) -> bool:
        """It gave an output, and the step's guardrail does not let that pass."""
        has_output = self.waits and result.status in ("succeeded", "partial")
        return has_output and bool(await attempt.guardrail_fault(result.output))
