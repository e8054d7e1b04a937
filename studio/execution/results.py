"""Looks up a flow's stored results for one run. The rules for taking them are in `runtime/calls/reuse.py`."""

import json
import uuid
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from typing import Any, TypeVar

from django.db import connection
from django.db.backends.utils import CursorWrapper

from graph.plan import Plan
from graph.row_keys import twins_between
from runtime.calls.results import Candidate, CorrectedEffect, EarlierCall, KeptKeys, LaterEffect, Result, Scope
from runtime.calls.reuse import Fresh, Reuse, first_id_before, stamp_of
from runtime.edits import ListEdits, earlier_identities
from runtime.records import Claim
from studio.execution.leases import Lease
from studio.execution.pending_results import settled
from studio.execution.replaced_effects import ReplacedEffects
from studio.execution.threads import for_run, off_loop
from studio.execution.trial_answers import rests_on_trial
from studio.results.models import Result as StoredResult
from studio.results.packing import RESULT_COLUMNS, unpack_result
from studio.runs.models import Call, Run
from studio.runs.outline import outline_of
from studio.runs.reading import items_around
from studio.runs.slots import stored_edits

T = TypeVar("T")

# A flow that runs every hour has thousands of calls for one request and item, and only the latest matter.
LATEST_CALLS, LATEST_CLAIMS = 64, 8
CANDIDATES_AT_ONCE, RESULTS_AT_ONCE = 16, 200

# Each call of a run asks, and building a query through the ORM would cost ten times running it.
_CALLS, _RESULTS = Call._meta.db_table, StoredResult._meta.db_table
_CLAIMS = f"SELECT node, claim FROM {_CALLS} WHERE result_id = %s ORDER BY stamp DESC LIMIT {LATEST_CLAIMS}"
_SENT = "CASE WHEN result_id IS NULL AND idempotency_key > '' THEN stamp ELSE 0 END"
_EARLIER = f"SELECT node, claim, result_id, idempotency_key, {_SENT}, stamp FROM {_CALLS} WHERE key = %s"
_WHOLE_RESULTS = f"SELECT {', '.join(map(connection.ops.quote_name, RESULT_COLUMNS))} FROM {_RESULTS}"
_RESULT = f"{_WHOLE_RESULTS} WHERE id = %s"
_BETWEEN = f"{_WHOLE_RESULTS} WHERE key = %s AND id > %s AND id < %s ORDER BY id LIMIT {RESULTS_AT_ONCE}"
_NEXT_KEY = f"SELECT key FROM {_RESULTS} WHERE key {{}} %s AND key <= %s ORDER BY key LIMIT 1"
_UNLESS_TAKEN = (
    f"{_RESULT} AND NOT EXISTS "
    f"(SELECT 1 FROM {_CALLS} WHERE result_id = %s AND stamp = %s AND (item <> %s OR (run_id = %s AND node <> %s)))"
)
# The calls of one run that have the same result all have the same peers, so any one of them tells.
_UNLESS_OF_OTHERS = (
    f"{_RESULT} AND %s = "
    f"COALESCE((SELECT COALESCE(peers, '') FROM {_CALLS} WHERE result_id = %s AND stamp = %s LIMIT 1), %s)"
)
# Two ranges of the index pass over the calls with the same request. A run that took the result too had equal keys.
_LATER_EFFECTS = " UNION ".join(
    f"SELECT later.plain_item, later.stamp, run.flow_id, run.{connection.ops.quote_name('within')} FROM {_CALLS} later "
    f"JOIN {Run._meta.db_table} run ON run.id = later.run_id "
    f"WHERE item = %s AND node = %s AND key {other} %s AND plain_item > '' AND later.stamp > %s "
    "AND (later.chain = %s OR later.stamp < %s) AND run.runner = %s "
    "AND (result_id < %s OR (result_id IS NULL AND later.idempotency_key > '')) "
    f"AND NOT EXISTS (SELECT 1 FROM {_CALLS} taken WHERE taken.result_id = %s AND taken.stamp = later.stamp)"
    for other in "<>"
)


def reuse_of(run: Run, fresh: Fresh) -> Reuse:
    return Reuse(
        flow=f"{run.owner} {run.runner}" if run.runner else run.owner,
        stamp=run.stamp,
        chain=run.chain,
        since=run.since,
        campaign=run.campaign,
        has_earlier=bool(run.within) or run.since < run.stamp or run.chain_runs().filter(stamp__gte=run.since).exists(),
        whole_flow=run.reuse,
        from_editor=run.from_editor,
        parent_items=tuple(run.within.get("items", ())),
        parent_path=tuple(run.within.get("path", ())),
        parent_in_list=run.within.get("in_list", False),
        parent_peers=run.within.get("peers", ""),
        parent_row=run.within.get("row", ""),
        parent_corrected=run.within.get("corrected", 0),
        parent_replaced=run.within.get("replaced", 0),
        number_columns=run.number_columns,
        fresh=fresh,
        kept_keys=KeptKeys(**run.within["kept_keys"]) if "kept_keys" in run.within else None,
    )


def _edits_of(run: Run) -> list[ListEdits]:
    return stored_edits(Run.objects.get(pk=run.root_id) if run.parent_id else run)


class StoredResults:
    def __init__(self, run: Run, before_mail: Collection[str]) -> None:
        self._without_trials = () if run.as_trial else before_mail
        self._run_id, self._stamp = Run._meta.pk.get_db_prep_value(run.pk, connection), run.stamp
        self._flow, self._runner, self._since = run.owner, run.runner, run.since
        self._replaced, self._outline = cache(partial(ReplacedEffects, run)), cache(_outline)
        self._edits: Callable[[], Sequence[ListEdits]] = partial(_edits_of, run)
        self._edited_from: dict[str, list[str]] | None = None

    async def earlier_calls(self, key: str, claim: Claim, scope: Scope, after: str) -> tuple[list[EarlierCall], bool]:
        def read(cursor: CursorWrapper) -> tuple[list[EarlierCall], bool]:
            rows = _calls(cursor, key, "item", claim.item, scope)
            if not rows and claim.plain_item:
                rows = _calls(cursor, key, "plain_item", claim.plain_item, scope)
            return _earlier(rows), bool(rows or _next_results(cursor, key, scope, after, 1))

        return await self._query(read)

    async def calls_of_twins(self, key: str, item: str, scope: Scope) -> list[EarlierCall]:
        query = f"{_EARLIER} AND item > %s AND item < %s AND item <> %s AND stamp >= %s"
        given = [key, *twins_between(item), item, scope.since]
        if not scope.whole_flow:
            query, given = f"{query} AND chain = %s", [*given, scope.chain]
        latest = f"{query} ORDER BY stamp DESC LIMIT {LATEST_CALLS}"
        return _earlier(await self._query(lambda cursor: _rows(cursor, latest, *given)))

    async def later_effects(self, key: str, claim: Claim, scope: Scope, call: EarlierCall) -> list[LaterEffect]:
        made = stamp_of(call.result) if call.result else call.sent
        # Other chains count only up to this one's beginning, so the retry of an old run does not undo a newer one.
        others_until = self._since if scope.whole_flow else 0
        among = scope.chain, others_until, self._runner
        given = claim.item, claim.node, key, made, *among, first_id_before(made + 1), call.result
        rows = await self._query(lambda cursor: _rows(cursor, _LATER_EFFECTS, *given, *given))
        found = ((plain, stamp, str(uuid.UUID(str(flow))), json.loads(within)) for plain, stamp, flow, within in rows)
        own = ((plain, stamp, within) for plain, stamp, flow, within in found if within.get("flow", flow) == self._flow)
        return [(plain, within.get("row", ""), stamp) for plain, stamp, within in own]

    async def items_of(self, key: str, call: EarlierCall) -> tuple[Sequence[Any], frozenset[str]] | None:
        def read(call: EarlierCall) -> tuple[Sequence[Any], frozenset[str]] | None:
            same = Call.objects.filter(key=key, item="".join(call.claim.items[-1:]), node=call.claim.node)
            run_id, path = same.filter(stamp=call.last_had).values_list("run", "path").first() or (None, "")
            if run_id is None:
                return None
            plan, number_columns = self._outline(run_id)
            loops = [loop.id for loop in plan.loops_around(plan.nodes[call.claim.step_id])]
            return items_around(run_id, loops[::-1], path), number_columns

        return await self._work(read, call)

    async def replaced_at(self, effect: CorrectedEffect) -> int:
        return await self._work(self._replaced(effect.plan, effect.node).replaced_at, effect)

    async def candidates(self, key: str, scope: Scope, after: str) -> list[Candidate]:
        def read(cursor: CursorWrapper) -> list[Candidate]:
            ids = _next_results(cursor, key, scope, after, CANDIDATES_AT_ONCE)
            return [Candidate(each, [_claim(*row) for row in _rows(cursor, _CLAIMS, each)]) for each in ids]

        return await self._query(read)

    async def keys_from(self, first: str, last: str) -> list[str]:
        def read(cursor: CursorWrapper) -> list[str]:
            # From key to key, since DISTINCT would read each of a request's results, and there may be a million.
            keys, rows = [], _rows(cursor, _NEXT_KEY.format(">="), first, last)
            while rows:
                keys.append(rows[0][0])
                rows = _rows(cursor, _NEXT_KEY.format(">"), keys[-1], last)
            return keys

        return await self._query(read)

    async def results_between(self, key: str, after: str, before: str) -> list[Result]:
        return await self._query(lambda cursor: list(map(_unpacked, _rows(cursor, _BETWEEN, key, after, before))))

    async def edited_from(self, identity: str) -> Sequence[str]:
        if self._edited_from is None:
            self._edited_from = await self._work(lambda edits: earlier_identities(edits()), self._edits)
        return self._edited_from.get(identity, ())

    async def result(self, result_id: str, claim: Claim) -> Result | None:
        given = result_id, result_id, self._stamp, claim.item, self._run_id, claim.node
        result = await self._query(lambda cursor: _result(cursor, _UNLESS_TAKEN, *given))
        if result and (result.child or not result.made):
            result = await self._work(settled, result)
        if result and claim.step_id in self._without_trials and await self._work(rests_on_trial, result):
            return None
        return result

    async def results_of_peers(self, key: str, peers: str, scope: Scope, made_since: int) -> list[str]:
        query = f"SELECT result_id FROM {_CALLS} WHERE key = %s AND peers = %s AND stamp >= %s AND result_id < %s"
        given = [key, peers, scope.since, first_id_before(made_since)]
        if not scope.whole_flow:
            query, given = f"{query} AND chain = %s", [*given, scope.chain]
        latest = f"{query} ORDER BY stamp DESC LIMIT {LATEST_CLAIMS}"
        return [row[0] for row in await self._query(lambda cursor: _rows(cursor, latest, *given))]

    async def shared_result(self, result_id: str, peers: str) -> Result | None:
        given = result_id, peers, result_id, self._stamp, peers
        return await self._query(lambda cursor: _result(cursor, _UNLESS_OF_OTHERS, *given))

    async def _query(self, read: Callable[[CursorWrapper], T]) -> T:
        def with_cursor(read: Callable[[CursorWrapper], T]) -> T:
            with connection.cursor() as cursor:
                return read(cursor)

        return await self._work(with_cursor, read)

    async def _work(self, work: Callable[[Any], T], argument: Any) -> T:
        return await off_loop(work, argument)


class RunResults(StoredResults):
    """For a run that this process executes."""

    def __init__(self, run: Run, lease: Lease, before_mail: Collection[str]) -> None:
        super().__init__(run, before_mail)
        self._lease = lease

    async def _work(self, work: Callable[[Any], T], argument: Any) -> T:
        return await for_run(self._lease, work, argument)


class DryRunResults(StoredResults):
    """A dry run has an event loop to itself, and going to another thread would take longer than each query."""

    def __init__(
        self, run: Run, cursor: CursorWrapper, edits: Sequence[ListEdits], before_mail: Collection[str]
    ) -> None:
        super().__init__(run, before_mail)
        self._cursor, self._edits = cursor, lambda: edits

    async def _query(self, read: Callable[[CursorWrapper], T]) -> T:
        return read(self._cursor)


def _outline(run_id: uuid.UUID) -> tuple[Plan, frozenset[str]]:
    run = Run.objects.select_related("version").defer("inputs", "steps", "variables").get(pk=run_id)
    return outline_of(run), run.number_columns


def _rows(cursor: CursorWrapper, query: str, *values: Any) -> list[Sequence[Any]]:
    cursor.execute(query, values)
    return list(cursor.fetchall())


def _result(cursor: CursorWrapper, query: str, *values: Any) -> Result | None:
    rows = _rows(cursor, query, *values)
    return _unpacked(rows[0]) if rows else None


def _unpacked(row: Sequence[Any]) -> Result:
    return unpack_result([*row[:-1], json.loads(row[-1])])


def _earlier(rows: list[Sequence[Any]]) -> list[EarlierCall]:
    stamps: dict[Any, int] = {}
    for row in rows:
        stamps[row[:-1]] = max(row[-1], stamps.get(row[:-1], 0))
    return [EarlierCall(_claim(*call[:2]), call[2], call[3], call[4], stamp) for call, stamp in stamps.items()]


def _calls(cursor: CursorWrapper, key: str, column: str, item: str, scope: Scope) -> list[Sequence[Any]]:
    # The index of plain items leaves the empty ones out, and is used only by a query that does too.
    found = f"{column} = %s" + (" AND plain_item > ''" if column == "plain_item" else "")
    query = f"{_EARLIER} AND {found}"
    in_chain = f"{query} AND chain = %s AND stamp >= %s ORDER BY stamp DESC, id DESC LIMIT {LATEST_CALLS}"
    rows = _rows(cursor, in_chain, key, item, scope.chain, scope.since)
    if scope.whole_flow:
        in_others = f"{query} AND chain <> %s ORDER BY chain DESC, stamp DESC LIMIT {LATEST_CALLS}"
        rows += _rows(cursor, in_others, key, item, scope.chain)
    return rows


def _next_results(cursor: CursorWrapper, key: str, scope: Scope, after: str, most: int) -> list[str]:
    query, values = f"SELECT id FROM {_RESULTS} WHERE key = %s AND id > %s", list[Any]((key, after))
    if not scope.whole_flow:
        query, values = f"{query} AND id < %s AND chain = %s", [*values, first_id_before(scope.since), scope.chain]
    return [row[0] for row in _rows(cursor, f"{query} ORDER BY id LIMIT {most}", *values)]


def _claim(node: str, packed: str) -> Claim:
    step, *items = json.loads(packed)
    return Claim(node, step, tuple(items))
