"""One run's requests to provider batches, in the database."""

import asyncio
import json
import uuid
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

from django.db import connection
from django.db.models import Exists, OuterRef, Q

from graph.large_values import ordered_digest
from graph.plan import Plan
from graph.tiers import is_batched
from runtime.calls.provider_batches import Search, Stored, Unsent
from runtime.calls.signals import Signals
from runtime.records import ItemPath
from runtime.spill import SpillMap
from runtime.steps.llm import Llm
from runtime.steps.subflow import Subflow
from runtime.usage import Usage
from studio.execution.leases import Lease
from studio.execution.recording.writer import Writer
from studio.execution.threads import for_run
from studio.fields import dump_json, storable
from studio.runs.models import BatchLine, BatchRequest, ProviderBatch, Run
from studio.runs.models.provider_batches import OPEN
from studio.runs.paths import last_key_under, path_key, path_of

State, Ending = BatchRequest.State, ProviderBatch.Ending

# The engine holds a mark for each row that it is to replay.
ROWS_PER_ROUND = 2000
SEARCHES_KEPT = 1000
DIGEST_LENGTH = 24
# Begins the `place` of a request that may have equals.
SHARED = "s"

# Each row asks and writes, and building a query through the ORM would cost ten times running it.
_REQUESTS, _BATCHES, _LINES = (each._meta.db_table for each in (BatchRequest, ProviderBatch, BatchLine))
_COLUMNS = ("run_id", "root", "flow", "chain", "stamp", "node", "path", "state", "key", "connection", "model", "group",
            "place", "terms", "content", "batch_id", "line", "slot", "rows", "pays", "can_wait")  # fmt: skip
_INSERT = (
    f"INSERT INTO {_REQUESTS} ({', '.join(map(connection.ops.quote_name, _COLUMNS))}) "
    f"VALUES ({', '.join(['%s'] * len(_COLUMNS))})"
)
_AT_PLACE = "run_id = %s AND node = %s AND path = %s"
_CLOSE = f"UPDATE {_REQUESTS} SET state = 'read', content = 'null' WHERE {_AT_PLACE} AND state <> 'read'"
_TAKE_UP = f"UPDATE {_REQUESTS} SET state = 'waiting' WHERE id = %s"
_LEAVE = (
    f"UPDATE {_REQUESTS} SET state = 'left', content = 'null' "
    "WHERE run_id = %s AND node = %s AND path BETWEEN %s AND %s AND state = 'waiting'"
)
_WITH_OUTCOME = (
    'SELECT r.id, r.state, r.key, r.terms, r.slot, r."rows", r.pays, r.batch_id, b.run_id, b.stage, b.ending, '
    "b.reason, b.all_refused, b.has_paused, l.status, l.text, l.is_cancelled, l.prompt_tokens, l.completion_tokens, "
    f"l.cost, l.tokens_estimated FROM {_REQUESTS} r LEFT JOIN {_BATCHES} b ON b.id = r.batch_id "
    f"LEFT JOIN {_LINES} l ON l.batch_id = r.batch_id AND l.number = r.line WHERE "
)
_OWN = f"{_WITH_OUTCOME} r.run_id = %s AND r.node = %s AND r.path = %s ORDER BY r.id DESC LIMIT 1"

# For each family of runs in this process, who has taken which answer of another run.
_TAKEN = WeakValueDictionary[uuid.UUID, SpillMap[str]]()


class DatabaseBatches:
    def __init__(self, run: Run, lease: Lease, plan: Plan, writer: Writer, *, waits: bool) -> None:
        """Without `waits`, as in a trial, it takes only answers that have come."""
        self._run, self._lease, self._writer, self._waits = run, lease, writer, waits
        self._ids = [_stored_id(each) for each in (run.pk, run.root_id, uuid.UUID(run.owner))]
        asking = [node for node in plan.nodes.values() if node.is_a(Llm)]
        self.may_follow = bool(asking) and ProviderBatch.objects.filter(flow=run.owner).exclude(run=run.pk).exists()
        self._nodes = {node.id for node in asking if self.may_follow or (waits and is_batched(node))}
        has_children = any(node.is_a(Subflow) for node in plan.nodes.values())
        self.may_wait = waits and (bool(self._nodes) or has_children)
        self._searches: OrderedDict[str, int | None] = OrderedDict()
        """For each key, or group of rows that share, the id at which to go on. None if there are no more."""
        self._searching, self._taken = asyncio.Lock(), _TAKEN.setdefault(run.root_id, SpillMap[str]())
        self._replayed: dict[uuid.UUID, int | None] = {}
        """For each batch that has ended, the last request whose row was marked. None once all have been."""
        self._marks: list[tuple[str, ItemPath]] = []
        self._full_price = bool(self._nodes) and Run.objects.filter(pk=run.root_id, full_price=True).exists()
        self.submit: Callable[[], Awaitable[bool]] | None = None
        """Set at the top of a family. Gives whether a batch has ended meanwhile."""

    @property
    def takes_requests(self) -> bool:
        return self._waits and not self._full_price

    def hurry(self) -> None:
        self._full_price = True

    def concerns(self, node: str) -> bool:
        return node in self._nodes

    async def own(self, node: str, path: ItemPath, key: str) -> Stored | None:
        """A row is replayed only once its record is committed, and with that the request that it had stored."""
        row = await for_run(self._lease, _first, _OWN, [self._ids[0], node, path_key(path)])
        if row is None or row[1] == State.READ:
            return None
        stored = _as_stored(row, self._run.root_id)
        if row[1] == State.LEFT:
            if stored.key != key or not stored.batch:
                return None
            self._write(_TAKE_UP, row[0])
        return stored

    async def follow(self, node: str, path: ItemPath, search: Search) -> Stored | None:
        if not self.may_follow:
            return None
        if search.shared_as:
            # The search must see what this row has read before.
            await self._writer.commit()
        name = search.shared_as or search.key
        async with self._searching:
            while (start := self._searches.get(name, 0)) is not None:
                found = await for_run(self._lease, self._candidate, node, path, search, start)
                is_taken = found is not None and self._take(found[0], search)
                self._searches[name] = found and found[0].pk + (not (is_taken and search.shared_as))
                self._searches.move_to_end(name)
                if len(self._searches) > SEARCHES_KEPT:
                    self._searches.popitem(last=False)
                if found and is_taken:
                    return self._join(node, path, search, *found)
        return None

    def _candidate(self, node: str, path: ItemPath, search: Search, start: int) -> tuple[BatchRequest, Stored] | None:
        """An answer serves one row of a family, or else rows that could share a call made now."""
        run, scope = self._run, search.scope
        in_scope = Q() if scope.whole_flow else Q(chain=scope.chain, stamp__gte=scope.since)
        unread = BatchRequest.objects.filter(Q(batch__isnull=False) & ~Q(state=State.READ))
        found = unread.filter(in_scope, flow=run.owner, key=search.key, pk__gte=start).order_by("pk")
        if not found.exists():
            return None
        is_answered = Exists(BatchLine.objects.filter(batch=OuterRef("batch"), number=OuterRef("line"), status=200))
        is_coming = Q(batch__stage__in=OPEN, batch__ending="") if self._waits else Q(pk__in=[])
        is_own = Q(run=run.pk, node=node, path=path_key(path))
        # In its own run, a row comes back for a request that it has left.
        is_held = Q(root=run.root_id) & (~Q(state=State.LEFT) | (Q(run=run.pk) & ~is_own))
        # An answer that was read is a stored result, which another row may be reusing.
        is_used = is_held | (in_scope & Q(state=State.READ))
        is_of_peers = Q(place__startswith=_place_of_peers(search.shared_as))
        if search.shared_as:
            is_used &= ~is_of_peers | (is_own & ~Q(state=State.LEFT))
        same = BatchRequest.objects.filter(batch=OuterRef("batch"), line=OuterRef("line"), slot=OuterRef("slot"))
        free = found.filter(Q(is_answered) | is_coming, ~Exists(same.filter(is_used)))
        request = (free.filter(is_of_peers).first() if search.shared_as else None) or free.first()
        row = request and _first(f"{_WITH_OUTCOME} r.id = %s", [request.pk])
        return (request, _as_stored(row, run.root_id, pays=False)) if request and row else None

    def _take(self, request: BatchRequest, search: Search) -> bool:
        """The database does not know yet what the last few rows have taken."""
        answer, taker = f"{request.batch_id} {request.line} {request.slot}", search.shared_as or search.row
        if holder := self._taken.get(answer):
            run, _, earlier = holder.partition(" ")
            # A child that is run again for the same item takes over what the one before it had.
            if earlier != taker or (run == self._run.pk.hex and not search.shared_as):
                return False
        self._taken.put(answer, f"{self._run.pk.hex} {taker}")
        return True

    def _join(self, node: str, path: ItemPath, search: Search, theirs: BatchRequest, stored: Stored) -> Stored:
        line = _stored_id(theirs.batch_id), theirs.line, theirs.slot, theirs.rows
        place, terms = search.shared_as and _place_of_peers(search.shared_as), dump_json(stored.terms)
        self._insert(node, path, search.key, "", "", "", place, terms, "null", *line, False, search.can_wait)
        if stored.state == "open":
            self._replayed.pop(uuid.UUID(stored.batch), None)
        return stored

    def add(self, node: str, path: ItemPath, key: str, request: Unsent, *, shared_as: str) -> None:
        destination = ordered_digest([request.connection, request.model])[:DIGEST_LENGTH]
        group = destination + ordered_digest([node, request.group, bool(shared_as)])[:DIGEST_LENGTH]
        if shared_as:
            place = _place_of_peers(shared_as) + ordered_digest(request.content)
        else:
            place = path_key((*self._run.within.get("path", ()), *path)) + self._run.pk.hex
        names = map(storable, (request.connection, request.model))
        texts = dump_json(request.terms), dump_json(request.content)
        self._insert(node, path, key, *names, group, place, *texts, None, 0, 0, request.most_rows, True, True)

    def _insert(self, node: str, path: ItemPath, *values: Any) -> None:
        self.close(node, path)
        step = *self._ids, self._run.chain, self._run.stamp, node, path_key(path)
        self._write(_INSERT, *step, State.WAITING.value, *values)

    def close(self, node: str, path: ItemPath) -> None:
        self._write(_CLOSE, self._ids[0], node, path_key(path))

    def leave(self, nodes: Collection[str], parent: ItemPath) -> None:
        for node in self._nodes.intersection(nodes):
            self._write(_LEAVE, self._ids[0], node, path_key(parent), last_key_under(parent))

    def _write(self, statement: str, *values: Any) -> None:
        self._writer.execute(statement, values)

    async def note_pause(self, batch: str) -> None:
        """One pause does for all the run's batches that have met the same fate."""

        def note() -> None:
            one = ProviderBatch.objects.get(pk=batch)
            fate = {name: getattr(one, name) for name in ("run_id", "model", "ending", "reason", "all_refused")}
            ProviderBatch.objects.filter(**fate).update(has_paused=True)

        await for_run(self._lease, note)

    async def advance(self, signals: Signals) -> None:
        await self._writer.commit()
        signals.forget(self._marks)
        self._marks = await for_run(self._lease, self._next_rows) if self._nodes else []
        for node, path in self._marks:
            signals.mark(node, path)
        if not self._marks and self.submit and await self.submit():
            signals.notify()

    def _next_rows(self) -> list[tuple[str, ItemPath]]:
        """Some of those whose batches have ended. Each is given once, so one that is not replayed holds nothing up."""
        waiting = BatchRequest.objects.filter(run=self._run.pk, state=State.WAITING)
        if not any(last is not None for last in self._replayed.values()):
            batches = waiting.exclude(batch=None).order_by().values("batch").distinct()
            ended = ProviderBatch.objects.filter(pk__in=batches).exclude(stage__in=OPEN).order_by("created_at")
            self._replayed = dict.fromkeys(ended.values_list("pk", flat=True), 0) | self._replayed
        for batch, last in self._replayed.items():
            if last is not None:
                rest = waiting.filter(batch=batch, pk__gt=last).order_by("pk").values_list("pk", "node", "path")
                rows = list(rest[:ROWS_PER_ROUND])
                self._replayed[batch] = rows[-1][0] if len(rows) == ROWS_PER_ROUND else None
                if rows:
                    return [(node, path_of(path)) for _, node, path in rows]
        return []


def _place_of_peers(shared_as: str) -> str:
    """How the `place` begins of all requests that may have one answer, in any run."""
    return SHARED + ordered_digest(shared_as)[:DIGEST_LENGTH]


def _stored_id(value: uuid.UUID | None) -> Any:
    return Run._meta.pk.get_db_prep_value(value, connection)


def _first(query: str, values: Sequence[Any]) -> Sequence[Any] | None:
    with connection.cursor() as cursor:
        cursor.execute(query, values)
        row: Sequence[Any] | None = cursor.fetchone()
        return row


def _as_stored(row: Sequence[Any], root: uuid.UUID, *, pays: bool = True) -> Stored:
    _, _, key, terms, slot, rows, is_payer, batch, sender, stage, ending, reason, all_refused, has_paused, *line = row
    status, text, is_cancelled, prompt_tokens, completion_tokens, cost, is_estimated = line
    terms = json.loads(terms)
    if not (pays := pays and bool(is_payer)):
        terms.pop("spent", None)
    stored = Stored("open", key, terms, str(uuid.UUID(str(batch))) if batch else "", has_paused=bool(has_paused))
    if status:
        usage = Usage(prompt_tokens, completion_tokens, cost, bool(is_estimated))
        found = {"status": status, "text": json.loads(text), "usage": usage, "slot": slot, "rows": rows, "pays": pays}
        found["is_taken_over"] = uuid.UUID(str(sender)) != root
        # Whether all were refused is known only at the end.
        is_known = status == 200 or stage not in OPEN
        return replace(stored, state="replied", all_refused=bool(all_refused), **found) if is_known else stored
    if batch is None or stage in OPEN:
        return stored
    if status is None or is_cancelled:
        return (
            replace(stored, state="rejected", text=reason)
            if ending == Ending.REJECTED
            else replace(stored, state="void")
        )
    return replace(stored, state="unanswered", text=json.loads(text))
