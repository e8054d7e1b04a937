"""Runs a step whose effect must not happen twice. One that may have happened fails its row, and is left to a person."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from graph.large_values import ordered_digest
from runtime.calls.handovers import Content, Handover, State, is_in_doubt
from runtime.calls.results import Result, Sort
from runtime.calls.reuse import request_key
from runtime.context import Attempt
from runtime.engine.mail_rows import MailRow
from runtime.engine.mail_rules import Give, Hold, MailRules, Outgoing, Send
from runtime.engine.policies import StepRun
from runtime.engine.recorded import RecordedStepRun
from runtime.errors import StepError
from runtime.filling import unblocked
from runtime.records import Made
from runtime.step import AtMostOnce


class AtMostOnceRun(RecordedStepRun):
    __slots__ = ("_handover", "_ignored", "_mail", "_reached", "_row")
    _handover: Handover | None
    _ignored: Sequence[str]
    _mail: Outgoing
    _reached: frozenset[str]
    _row: MailRow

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
                self.record.output = self._output_of(self.record.output)
        else:
            await self._get_result(sort, request)
        is_guarded = self.node.guardrail and self.record.status == "succeeded"
        if is_guarded and (reason := await StepRun._guardrail_fault(self, self.record.output)):
            raise StepError(reason, cause="the guardrail was not met")

    async def _guardrail_fault(self, output: Any) -> str | None:
        """It is checked once the result is stored, so that it fails the step and repeats nothing."""
        return None

    def _output_of(self, handover: Handover) -> Any:
        is_this_mail = handover["words"] == self._mail.words and self._reached.issubset(handover["reached"])
        return handover["output"] if is_this_mail else self._effect.in_other_words(handover["output"])

    async def _do_once(self, words: Any) -> None:
        engine, node, frame, finder = self.engine, self.node, self.frame, self.engine.finder
        to, copied = self._effect.addressees()
        # The depth keeps a step apart from one with the same id in a child flow.
        trial = engine.services.trial
        place = [len(finder.reuse.parent_items), len(frame.path), trial and trial.fingerprint]
        wanted = self._wanted = await self._want(node.id, Sort.EFFECT, place)
        key = request_key(finder.reuse.flow, self.step.info.name, [to, *place])
        words = await unblocked(ordered_digest, words)
        self._reached = frozenset((*to, *copied))
        self._mail = Outgoing(ordered_digest([to, copied, words]), words, frozenset(to), self._reached, key)
        # In a loop's further attempt, the record at this place may be another row's.
        known = await engine.journal.call(node.id, frame.path) if frame.replaying and not frame.repeated else None
        if known:
            self.record = replace(known.step, settings=self.record.settings)
            if self.record.status != "unfinished":
                return
        kept = engine.context.caches["mail rules"]
        rules = kept[node] = kept.get(node) or MailRules(finder, node)
        self._row = await unblocked(MailRow, finder, rules.sources, wanted)
        wanted.claim = wanted.claim._replace(plain_item=self._row.outline)
        sent = self._in_memory.get(frame.path)
        verdict = Give(sent) if sent else await rules.verdict(wanted, self._row, self._mail)
        if isinstance(verdict, Give):
            return self._give(verdict, rules.since)
        if verdict.unsent:
            self._result_id, self._idempotency_key = verdict.unsent.id, verdict.unsent.output["idempotency_key"]
        if isinstance(verdict, Hold):
            return self._hold(verdict)
        await self._send(verdict)

    async def _send(self, verdict: Send) -> None:
        engine, node = self.engine, self.node
        self.step, self._reached = self._effect.without(verdict.reached), self._reached | verdict.reached
        self._ignored = verdict.ignored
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

    def _give(self, verdict: Give, since: int) -> None:
        row, result, handover = self._row, verdict.mail, verdict.mail.output.copy()
        handover["row"], handover["last_had"] = row.mark, max(handover["last_had"], since)
        if handover["words"] == self._mail.words:
            handover["made_for"], handover["reviewed"] = row.mark, row.reviewed
        elif verdict.has_same_data:
            handover["made_for"] = row.mark
        result, self._idempotency_key = replace(result, output=handover), handover["idempotency_key"]
        if not is_in_doubt(handover):
            return self._take(result, self._idempotency_key)
        self._fail(self._effect.doubt(handover["doubt"], handover["output"]))
        self._note(result)

    def _hold(self, verdict: Hold) -> None:
        was, self._ignored = verdict.earlier, verdict.earlier["ignored"]
        earlier = Content(request=was["request"], words=was["words"], reached=was["reached"], output=was["output"])
        handover = self._new_handover("held", self._effect.output(self.engine.services, self.idempotency_key()))
        handover["doubt"], handover["earlier"] = verdict.doubt, earlier
        handover["differing"], handover["unread"] = list(verdict.differing), list(verdict.unread)
        self._fail(self._effect.doubt(verdict.doubt, handover["output"], differing=verdict.differing))
        self._note(self._as_result(handover))

    async def _attempt(self, attempt: Attempt) -> Any:
        try:
            return await super()._attempt(attempt)
        except BaseException as error:
            if not (self._handover and self._handover["handover"] == "unknown"):
                raise
            if attempt.was_refused:
                self._write("not done", self._handover["output"])
            elif isinstance(error, StepError):
                raise self._effect.doubt("no answer", self._handover["output"], error) from None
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
        handover = self._handover = self._new_handover(state, output)
        result = self._as_result(handover)
        self._in_memory[self.frame.path] = None if state == "not done" else result
        if state == "done":
            self.record.output = handover
        self._note(result)

    def _new_handover(self, state: State, output: Any) -> Handover:
        reuse = self.engine.finder.reuse
        return Handover(
            handover=state,
            request=self._mail.request,
            words=self._mail.words,
            reached=sorted(self._reached),
            output=output,
            idempotency_key=self.idempotency_key(),
            row=self._row.mark,
            made_for=self._row.mark,
            reviewed=self._row.reviewed,
            chain=reuse.chain,
            by_reusing_run=reuse.whole_flow,
            last_had=reuse.stamp,
            doubt="no answer",
            differing=[],
            unread=[],
            ignored=list(self._ignored),
            earlier=None,
        )

    def _as_result(self, handover: Handover) -> Result:
        return Result(self._result_id or self._new_result_id(), self._mail.key, handover, self.record.made or Made())

    def _note(self, result: Result | None = None) -> None:
        # The key on its call is how a run's mails in doubt are found.
        self._may_have_happened = Sort.EFFECT in self._wanted.sort
        super()._note(result)
