"""The stored result of an effect that must not happen twice, and that no `Idempotency-Key` protects, such as a mail.

It is stored just before the point of no return, as "unknown", and again when the other side has answered. So a crash
between the two leaves a result, which every later attempt and run finds in place of sending.

A mail is an effect whose key holds only an addressee, so a row is not mailed again because the words have changed.
A later run mails a row with a key again if both its cells and the mail differ. A retry never does: there a row that is
new to the list even takes the mail of one that has gone from it, since that is what an edited cell looks like.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, TypedDict, TypeGuard

from runtime.calls.results import EarlierCall, Result, Scope, Sort
from runtime.calls.reuse import ResultFinder, Wanted, item_digest, stamp_of

State = Literal["unknown", "done", "not done"]


class Handover(TypedDict):
    handover: State
    request: str
    """A digest of all that was handed over."""
    by_reusing_run: bool
    row: list[str]
    """Digests of the row's cells, in the run that last made or took this."""
    run: list[int]
    """That run's chain and stamp."""
    output: Any


def is_handover(output: Any) -> TypeGuard[Handover]:
    return isinstance(output, dict) and output.keys() == Handover.__required_keys__


class HandoverFinder:
    def __init__(self, finder: ResultFinder) -> None:
        self._finder, self._store = finder, finder._store

    async def find_handover(self, addressees: Sequence[Wanted], request: str) -> tuple[Result | None, str]:
        """What this step has or may have sent to one of them for this row, and the key that it went or goes under."""
        if not self._store:
            return None, ""
        addressees = [replace(each, at_most_once=True) for each in addressees]
        wanted, reuse = addressees[0], self._finder.reuse
        if keys := reuse.kept_keys:
            reuse = replace(reuse, since=keys.since, whole_flow=keys.whole_flow)
        job, in_list = Scope(reuse.chain, reuse.since, whole_flow=False), self._finder.is_in_list(wanted.node)
        scope = reuse.scope(Sort.EFFECT, in_list=in_list, repeated=True) or job
        calls = await self._handover_calls(addressees, scope)
        sent = standing = await self._handed_over(calls, wanted)
        if sent and scope != job and self._has_changed(sent[0][0].output, wanted, request):
            standing = await self._handed_over(await self._handover_calls(addressees, job), wanted)
        elif in_list and scope == job and not sent:
            sent = standing = await self._sent_in_its_place(addressees, job)
        for result, key in standing:
            if self._finder._hold(result.id, wanted):
                return result, key

        async def is_of_this_job(result: Result) -> bool:
            chain, stamp = result.output["run"]
            return chain == job.chain and stamp >= job.since and _is_handed_over(result)

        for each in () if calls or reuse.since == reuse.stamp else addressees:
            if of_gone_row := await self._finder._unclaimed(each, scope, is_of_this_job):
                return of_gone_row, ""
        used = {"", *(key for _, key in sent)}
        unused = (call.idempotency_key for call in calls if call.idempotency_key not in used)
        return None, next((key for key in unused if self._finder._hold(key, wanted)), "")

    async def _sent_in_its_place(self, addressees: Sequence[Wanted], job: Scope) -> list[tuple[Result, str]]:
        """By later runs that reuse, which sent only because this job had not."""
        calls = await self._handover_calls(addressees, Scope(job.chain, 0, whole_flow=True))
        later = [call for call in calls if call.result and stamp_of(call.result) > job.since]
        return [each for each in await self._handed_over(later, addressees[0]) if each[0].output["by_reusing_run"]]

    async def _handover_calls(self, addressees: Sequence[Wanted], scope: Scope) -> list[EarlierCall]:
        return [call for each in addressees for call in (await self._finder._own_calls(each, scope))[0]]

    async def _handed_over(self, calls: list[EarlierCall], wanted: Wanted) -> list[tuple[Result, str]]:
        """Each with its key, the latest first."""
        assert self._store
        keys, found = {call.result: call.idempotency_key for call in calls if call.result}, []
        for stored in sorted(keys):
            if (result := await self._store.result(stored, wanted.claim)) and _is_handed_over(result):
                found.append((result, keys[stored]))
        return found

    def _has_changed(self, earlier: Handover, wanted: Wanted, request: str) -> bool:
        return (
            bool(self._finder._row(wanted)) and earlier["row"] != self.cells(wanted) and earlier["request"] != request
        )

    def cells(self, wanted: Wanted) -> list[str]:
        return [
            item_digest(self._finder.reuse.parent_items, wanted.frame.plain_identities),
            self._finder.reuse.parent_row,
        ]


def _is_handed_over(result: Result) -> bool:
    return bool(result.output["handover"] != "not done")
