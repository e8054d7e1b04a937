"""Runs a step whose equal requests share one call. The first row to come leads, and the others follow it.

A follower takes the leader's answer if that passes the guardrail for its own row, and otherwise asks for itself.
It takes the leader's failure too, unless a guardrail that reads the leader's row had a part in it.
"""

from time import monotonic

from graph.names import GUARDRAIL_NAME
from graph.plan import PlanNode
from runtime.calls.results import Result
from runtime.calls.reuse import Found
from runtime.calls.sharing import MOST_ANSWERS, Flight, Group, SharedFailure
from runtime.context import Attempt
from runtime.engine.policies import GUARDRAIL_UNMET
from runtime.engine.recorded import RecordedStepRun
from runtime.engine.state import RunState
from runtime.errors import ConnectionFault, ServerError, StepError, TimedOut
from runtime.frames import Frame
from runtime.usage import NO_USAGE

# A server's error may pass, so a row that comes later asks again. When so many have, the request is the cause.
MOST_FAILURES = 3


class SharedStepRun(RecordedStepRun):
    __slots__ = ("_error", "_group", "_is_own_failure", "_turned_down")

    def __init__(self, engine: RunState, node: PlanNode, frame: Frame) -> None:
        super().__init__(engine, node, frame)
        self._group, self._is_own_failure = "", False
        self._error: StepError | None = None
        self._turned_down: set[str] = set()

    async def _find_or_call(self) -> None:
        finder, shared = self.engine.finder, self.engine.shared_calls
        if not self._wanted.claim.peers:
            return await super()._find_or_call()
        self._group = finder.group_of(self._wanted)
        if found := await finder.find_own(self._wanted, self._accepts, shared.group(self._group).answers):
            return self._take_found(found, is_own=True)
        followed = Flight()
        while True:
            group = shared.group(self._group)
            if answer := next((each for each in group.answers if each.id not in self._turned_down), None):
                if await self._accepts(answer):
                    return self._share(answer)
            elif failure := self._failure_to_share(group, followed):
                return await self._share_failure(failure)
            elif (flight := shared.flights.get(self._group)) and _is_worth_waiting(group, followed):
                self.engine.control.check()
                async with self._new_attempt(0).without_slot():
                    await flight.ended.wait()
                followed = flight
            else:
                with shared.leading(self._group) as flight:
                    return await self._lead(flight)

    async def _accepts(self, result: Result) -> bool:
        if result.id not in self._turned_down and await self._passes_guardrail(result):
            return True
        self._turned_down.add(result.id)
        return False

    async def _lead(self, flight: Flight) -> None:
        engine, wanted = self.engine, self._wanted
        if found := await engine.finder.find_of_peers(wanted, self._accepts):
            return self._take_found(found, is_own=False)
        engine.before_call(self.node, wanted)
        await self._call()
        record = self.record
        with engine.shared_calls.changing(self._group) as group:
            if record.status == "succeeded" and self._result_id:
                group.add(Result(self._result_id, wanted.key, record.output, record.made))
            elif self._is_own_failure:
                group.turned_down += 1
            else:
                group.failures += 1
                flight.failure = group.failure = self._as_shared(group)
                engine.shared_calls.give_failure(self._group, self._row, group)

    def _take_found(self, found: Found, *, is_own: bool) -> None:
        if found.is_shared:
            self.record.reused = is_own
            self._share(found.result)
        else:
            self._take(found.result, "")
        if not (is_own and found.is_shared):
            with self.engine.shared_calls.changing(self._group) as group:
                group.add(found.result)

    def _share(self, result: Result) -> None:
        """What the result took counts for the row that made it or first took it, and so `made` stays empty here."""
        record = self.record
        record.status, record.output, record.shared = "succeeded", result.output, True
        self._note_saving("identical", result.made)
        self._note(result)

    def _as_shared(self, group: Group) -> SharedFailure:
        error, record = self._error, self.record
        may_be_outage = isinstance(error, ServerError | TimedOut | ConnectionFault)
        is_lasting = not (may_be_outage and error and error.retry) or group.failures >= MOST_FAILURES
        return SharedFailure(record.error or "", record.cause or "", monotonic(), may_be_outage, is_lasting)

    def _failure_to_share(self, group: Group, followed: Flight) -> SharedFailure | None:
        shared = self.engine.shared_calls
        failure = followed.failure or (group.failure if group.failure and group.failure.is_lasting else None)
        if failure is None or shared.give_failure(self._group, self._row, group):
            return failure
        with shared.changing(self._group) as changed:
            changed.failure = None
        return None

    async def _share_failure(self, failure: SharedFailure) -> None:
        error = StepError(failure.message, cause=failure.cause, retry=False)
        if failure.may_be_outage:
            attempt, began = self._new_attempt(0), monotonic()
            await self.step.check_outage(attempt, failure.cause, failure.at)
            if attempt.usage != NO_USAGE:
                self._attempt_ended(attempt, monotonic() - began, error)
        self._fail(error)
        self.record.shared = True
        self._note()

    @property
    def _row(self) -> str:
        return str((*self.engine.finder.reuse.parent_path, *self.frame.path))

    def _new_attempt(self, number: int) -> Attempt:
        attempt = super()._new_attempt(number)
        attempt.shared_as = "" if self._turned_down else self._group
        return attempt

    def _attempt_ended(self, attempt: Attempt, duration: float, error: StepError | None = None) -> None:
        super()._attempt_ended(attempt, duration, error)
        self._error = error
        if error and error.cause == GUARDRAIL_UNMET and (guardrail := self.node.guardrail):
            self._is_own_failure = any(each.name != GUARDRAIL_NAME for each in guardrail.references)


def _is_worth_waiting(group: Group, followed: Flight) -> bool:
    """Rows must not take turns if each needs an answer of its own, or only stores its request for a batch."""
    return len(group.answers) + group.turned_down < MOST_ANSWERS and not followed.was_interrupted
