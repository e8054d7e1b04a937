"""What `ask` and `subflow` share: sending an errand once, reusing an earlier one, and waiting for it."""

from dataclasses import replace
from typing import Any

from runtime.calls.keys import call_key
from runtime.calls.pending import ChildRun, Errand, Question, Report
from runtime.errors import StepError, Waiting
from runtime.step import Attempt, Step
from runtime.usage import NO_USAGE


class ErrandStep(Step):
    recorded = True
    sends_errands = True

    @property
    def waits(self) -> bool:
        raise NotImplementedError

    async def circumstances(self, attempt: Attempt) -> Any:
        """What else must be the same, beside the settings, for a result to be reused."""
        return None

    async def task(self, attempt: Attempt, earlier: list[Report]) -> Question | ChildRun:
        raise NotImplementedError

    async def run(self, attempt: Attempt) -> Any:
        errands, node, frame = attempt.engine.errands, attempt.node, attempt.frame
        if errands is None:
            raise StepError("This step works only in a run that is recorded in a studio.", retry=False)
        key = call_key(
            node.id, [self.fingerprint(attempt.services), await self.circumstances(attempt)], frame.identities
        )
        errand = Errand(node.id, frame.path, attempt.number, self.waits, key, "".join(frame.identities[-1:]))
        report = (await errands.find(errand) if frame.replaying else None) or await self._send(attempt, errand)
        if self.waits and report.status == "open" and report.child:
            async with attempt.timed():
                await errands.wait_for(errand, report.child)
            report = await errands.find(errand) or report
        record = attempt.record
        record.child, record.answered_by, record.reused = report.child, report.answered_by, report.reused
        if not self.waits:
            return None
        if report.status == "open":
            attempt.engine.control.check()
            raise Waiting
        attempt.usage = report.usage
        if report.status == "failed":
            raise StepError(report.error or "", cause="the child run failed")
        attempt.partial = report.status == "partial"
        return report.output

    async def _send(self, attempt: Attempt, errand: Errand) -> Report:
        engine, errands = attempt.engine, attempt.engine.errands
        assert errands
        is_fresh = engine.fresh.covers(errand.node, attempt.frame.identities) and not attempt.number
        may_have_earlier = errands.is_retry or attempt.number or attempt.frame.repeated
        earlier = await errands.earlier(errand) if may_have_earlier and not is_fresh else []
        # The item's own row goes first, or a resumed run would not know that the item had begun.
        await engine.journal.commit()
        for report in earlier if not attempt.number else ():
            fits = report.status == "succeeded" and report.key == errand.key
            if fits and not await self.is_turned_down(attempt, report):
                await errands.adopt(errand, report)
                return replace(report, reused=True, usage=NO_USAGE)
        engine.before_call(attempt.node)
        return await errands.send(errand, await self.task(attempt, earlier))

    async def is_turned_down(self, attempt: Attempt, report: Report) -> bool:
        """It gave an output, and the step's guardrail does not let that pass."""
        has_output = self.waits and report.status in ("succeeded", "partial")
        return has_output and bool(await attempt.guardrail_fault(report.output))
