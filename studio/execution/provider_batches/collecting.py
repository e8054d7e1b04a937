"""Takes a provider batch from its creation to the deletion of its files.

Any process may do so at any time, also beside another: each change names the stage that it starts from, and a line's
cost is added in the transaction that first stores the line.
"""

import logging
import uuid
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from graph.values import quote
from runtime.connections import Connection
from runtime.models.batch_api import BatchApi, BatchFault, Gone, batch_api
from runtime.models.batch_forms import Batch, Outcome
from runtime.models.batched import billed_for, discounts_of
from runtime.models.loading import load_prices
from runtime.models.packing import shares_of
from runtime.saved import Saved, Saving, Way, plus, total
from runtime.usage import NO_USAGE, Usage
from studio.connections.models import StoredConnection, environment_default
from studio.execution import lifecycle
from studio.execution.leases import Lease, is_owned, lock_family
from studio.execution.pins import ENVIRONMENT, server_digest
from studio.execution.provider_batches import queue
from studio.execution.recording.writer import SPENDING
from studio.runs.models import BatchLine, BatchRequest, ProviderBatch, Run
from studio.runs.models.provider_batches import OPEN
from studio.runs.provider_waits import may_still_take

logger = logging.getLogger(__name__)

Stage, Ending = ProviderBatch.Stage, ProviderBatch.Ending
Work = Callable[..., Awaitable[Any]]
"""Runs a function on the database's thread."""

# A batch is asked about after a fifth of its age, within these bounds, in seconds.
SOONEST_POLL, LATEST_POLL = 1, 120
LATEST_AFTER_FAULTS = 300
# No provider promises that its list is current.
SEARCHES, SECONDS_BETWEEN_SEARCHES, LAST_SEARCH_AFTER = 3, 4.0, timedelta(minutes=10)
TRIES_FOR_A_LOST_FILE = 3
PAUSE_AFTER = timedelta(hours=24)
# OpenAI keeps a batch's results for so long.
GIVE_UP_AFTER = timedelta(days=30)
LINES_AT_ONCE, BYTES_AT_ONCE = 500, 2_000_000
FEWEST_TO_BLAME_THE_MODEL = 5

NOT_FOUND = "The provider did not confirm the batch, and does not list it."
CANCELLED_THERE = "Someone has cancelled the run's batch at the provider. What it had finished is kept."
UNREACHABLE = "The provider's batch has been out of reach for a day."


class NoConnection(BatchFault):
    def __init__(self, message: str) -> None:
        super().__init__(message, may_have_happened=False, is_lasting=True)


class Collected(NamedTuple):
    line: BatchLine
    discounts: dict[Way, Usage]

    def saved(self, slot: int = 0, rows: int = 1) -> Saved:
        return {way: Saving.of(shares_of(each, rows)[slot], 0) for way, each in self.discounts.items()}


def custom_id(batch: ProviderBatch, number: int) -> str:
    return f"{batch.pk.hex[:12]}-{number}"


def due_batches() -> QuerySet[ProviderBatch]:
    return ProviderBatch.objects.filter(due_at__lte=timezone.now()).order_by("due_at")


async def collect(batch_id: uuid.UUID, work: Work, *, only_if_due: bool = True, by: Lease | None = None) -> None:
    """One look at the batch, and all that follows from it. The owner of a run that waits for it gives its lease."""
    if batch := await work(_claim, batch_id, only_if_due, by):
        await Collection(batch, work, by).perform()


@transaction.atomic
def _claim(batch_id: uuid.UUID, only_if_due: bool, by: Lease | None) -> ProviderBatch | None:
    """It only keeps other processes from asking the same in the same moment."""
    rows = (due_batches() if only_if_due else ProviderBatch.objects.all()).exclude(stage=Stage.CLOSED)
    batch = rows.select_for_update(no_key=True).filter(pk=batch_id).first()
    if batch is None:
        return None
    batch.due_at = _next_poll(batch)
    batch.save(update_fields=["due_at"])
    is_own = by and by.run_id == batch.run_id
    if batch.stage in (Stage.UPLOADING, Stage.CREATING) and not batch.ending and not is_own:
        run = Run.objects.only("lease_token", "lease_owner", "lease_until").get(pk=batch.run_id)
        if run.lease_token == batch.lease_token and is_owned(run):
            return None
    return batch


def _next_poll(batch: ProviderBatch) -> datetime:
    now = timezone.now()
    age = (now - (batch.cancel_asked_at or batch.created_at)).total_seconds()
    return now + timedelta(seconds=min(max(age / 5, SOONEST_POLL), LATEST_POLL))


class Collection:
    def __init__(self, batch: ProviderBatch, work: Work, by: Lease | None) -> None:
        self.batch, self._work, self._by = batch, work, by
        self._connection: Connection | None = None

    async def perform(self) -> None:
        batch = self.batch
        try:
            if batch.stage == Stage.UPLOADING or (batch.ending and batch.stage in OPEN):
                await self._change(stage=Stage.COLLECTED, ending=batch.ending or Ending.VOID)
            if batch.stage == Stage.CREATING:
                await self._search()
            if batch.stage == Stage.SUBMITTED and not batch.ending:
                await self._poll()
        except BatchFault as fault:
            await self._failed(fault)
        if batch.stage == Stage.COLLECTED:
            await self._work(_wake_runs, batch, self._by)
            try:
                await self._close()
            except BatchFault as fault:
                await self._failed(fault)

    async def _api(self) -> BatchApi:
        self._connection = self._connection or await self._work(_connection_of, self.batch)
        return await batch_api(self._connection)

    async def _change(self, **changes: Any) -> None:
        """Does nothing if another process has taken the batch further meanwhile."""
        rows = ProviderBatch.objects.filter(pk=self.batch.pk, stage=self.batch.stage)
        if await self._work(lambda: rows.update(**changes)):
            for name, value in changes.items():
                setattr(self.batch, name, value)

    async def _find(self) -> Batch | None:
        batch, api = self.batch, await self._api()
        return await api.find(batch.pk.hex, batch.input_file, batch.created_at.timestamp())

    async def _search(self) -> None:
        """For a batch whose creation was not confirmed."""
        batch, found, now = self.batch, await self._find(), timezone.now()
        between = timedelta(seconds=SECONDS_BETWEEN_SEARCHES)
        if found:
            await self._change(stage=Stage.SUBMITTED, provider_id=found.id, reason="", **_WORKING)
        elif batch.searches and batch.checked_at and now < batch.checked_at + between:
            await self._change(due_at=batch.checked_at + between)
        elif batch.searches + 1 < SEARCHES:
            await self._change(searches=batch.searches + 1, checked_at=now, due_at=now + between, **_WORKING)
        else:
            reason = batch.reason or NOT_FOUND
            await self._change(stage=Stage.COLLECTED, ending=Ending.VOID, reason=reason, searches=SEARCHES, **_WORKING)

    async def _poll(self) -> None:
        batch, api = self.batch, await self._api()
        if not batch.cancel_asked_at and await self._work(_is_unwanted, batch):
            await self._change(cancel_asked_at=timezone.now(), due_at=timezone.now() + timedelta(seconds=SOONEST_POLL))
        if batch.cancel_asked_at and not batch.is_cancelling:
            state = await api.cancel(batch.provider_id)
            await self._change(is_cancelling=True)
            state = state if state.has_ended else await api.get(batch.provider_id)
        else:
            state = await api.get(batch.provider_id)
        expires_at = datetime.fromtimestamp(state.expires_at, UTC) if state.expires_at else None
        counts = {"finished": state.completed, "failed": state.failed, "expires_at": expires_at}
        await self._change(**counts, checked_at=timezone.now(), **({} if state.has_ended else _WORKING))
        if state.has_ended:
            await self._conclude(api, state)
        await self._work(_show, batch)

    async def _conclude(self, api: BatchApi, state: Batch) -> None:
        batch = self.batch
        await self._change(files=state.files)
        if state.is_queue_full:
            await self._change(**await self._work(queue.after_full_queue, batch, state.complaint))
            if batch.due_at and batch.due_at <= timezone.now():
                await self._change(stage=Stage.COLLECTED)
            return
        ending, reason = Ending.RAN, ""
        if state.state != "failed" or state.output_file:
            await self._store_results(api, state)
        else:
            words = f' It said: "{state.complaint}"' if state.complaint else ""
            ending, reason = Ending.REJECTED, f"The provider rejected the batch for model {quote(batch.model)}.{words}"
        # Another process may have cancelled it since this one read its row.
        is_asked = ProviderBatch.objects.filter(pk=batch.pk).exclude(cancel_asked_at=None).exists
        if state.state == "cancelled" and not await self._work(is_asked):
            ending, reason = Ending.REJECTED, CANCELLED_THERE
        all_refused = await self._work(_were_all_refused, batch)
        await self._change(stage=Stage.COLLECTED, ending=ending, reason=reason, all_refused=all_refused, **_WORKING)

    async def _store_results(self, api: BatchApi, state: Batch) -> None:
        batch, connection = self.batch, self._connection
        assert connection
        await load_prices(connection)
        stored = await self._work(lambda: set(BatchLine.objects.filter(batch=batch).values_list("number", flat=True)))
        wanted = (custom_id(batch, number) for number in range(1, batch.lines + 1) if number not in stored)
        lines, size = list[Collected](), 0
        try:
            async with aclosing(api.results(state, wanted)) as outcomes:
                async for outcome in outcomes:
                    line, reply = _line_of(batch, connection, outcome), outcome.reply
                    discounts = discounts_of(connection, batch.model, reply, line.usage) if reply else {}
                    lines.append(Collected(line, discounts))
                    if (size := size + len(line.text)) > BYTES_AT_ONCE or len(lines) == LINES_AT_ONCE:
                        await self._work(_store_lines, batch, lines)
                        lines, size = [], 0
        except BatchFault:
            await self._work(_store_lines, batch, lines)
            raise
        await self._work(_store_lines, batch, lines)

    async def _close(self) -> None:
        batch = self.batch
        if batch.lines:
            api = await self._api()
            await api.delete_files(*dict.fromkeys([batch.input_file, *batch.files]))
            if not batch.input_file:
                await api.delete_uploads(batch.pk.hex)
        if batch.searches >= SEARCHES and batch.submitted_at and not batch.provider_id:
            # Its rows have asked again, so if it turns up after all it is stopped, and what it has cost is counted.
            if timezone.now() < (last := batch.submitted_at + LAST_SEARCH_AFTER):
                return await self._change(due_at=last, **_WORKING)
            if found := await self._find():
                now = timezone.now()
                return await self._change(
                    stage=Stage.SUBMITTED, provider_id=found.id, ending="", cancel_asked_at=now, due_at=now
                )
        return await self._change(stage=Stage.CLOSED, due_at=None, **_WORKING)

    async def _failed(self, fault: BatchFault) -> None:
        batch, now = self.batch, timezone.now()
        logger.warning("A batch of run %s cannot be looked after for now. %s", batch.run_id, fault)
        since, failures = batch.failing_since or now, batch.failures + 1
        seconds = min(max(2.0 ** min(failures - 1, 20), fault.retry_after or 0), LATEST_AFTER_FAULTS)
        await self._change(fault=str(fault), failures=failures, failing_since=since, due_at=now + timedelta(0, seconds))
        is_unknown = isinstance(fault, Gone | NoConnection)
        # The same key has just read the batch, so it is not another account's that cannot see its file.
        is_deleted = isinstance(fault, Gone) and batch.files and failures >= TRIES_FOR_A_LOST_FILE
        is_hopeless = now > since + GIVE_UP_AFTER
        if batch.stage not in OPEN:
            if is_hopeless:
                await self._change(stage=Stage.CLOSED, due_at=None)
        elif is_unknown and batch.cancel_asked_at and await self._work(_is_in_a_hurry, batch):
            await self._change(stage=Stage.COLLECTED, ending=Ending.VOID)
        elif is_deleted or is_hopeless:
            reason = f"The results of the run's batch cannot be had any more. {fault}"
            await self._change(stage=Stage.COLLECTED, ending=Ending.REJECTED, reason=reason)
        elif max(since, batch.checked_at or since) + PAUSE_AFTER < now:
            await self._work(_pause_runs, batch, f"{UNREACHABLE} {fault}")
            # So that a run which is resumed is left alone for another day.
            await self._change(checked_at=now)
        await self._work(_show, batch)


_WORKING = {"fault": "", "failures": 0, "failing_since": None}


def _connection_of(batch: ProviderBatch) -> Connection:
    """With its present key. The batch's ids mean nothing to another server, and are not sent there."""
    if batch.connection_id == ENVIRONMENT:
        found = environment_default()
        advice = "the environment's connection. Give this process the same OPENAI_BASE_URL and OPENAI_API_KEY."
    else:
        stored = StoredConnection.objects.filter(workspace__runs=batch.run_id)
        one = stored.filter(pk=batch.connection_id).first() or stored.filter(name=batch.connection).first()
        found = one.opened() if one else None
        advice = f"connection {quote(batch.connection)}, which is gone or has another address now. Set it up as it was."
    if found is None or server_digest(found) != batch.server:
        raise NoConnection(f"The batch was submitted through {advice}")
    if fault := found.fault():
        raise NoConnection(fault)
    return found


def _waiting(batch: ProviderBatch) -> QuerySet[BatchRequest]:
    return BatchRequest.objects.filter(batch=batch, state=BatchRequest.State.WAITING).order_by()


def _waiting_roots(batch: ProviderBatch) -> QuerySet[Run]:
    return Run.objects.filter(pk__in=_waiting(batch).values("root"))


def _is_unwanted(batch: ProviderBatch) -> bool:
    """Once its run has ended, it goes on only for later runs that wait for at least half of it."""
    run = Run.objects.only("status", "chain", "stamp").get(pk=batch.run_id)
    if not run.has_ended:
        return False
    if may_still_take(batch.flow, run.chain).filter(stamp__gt=run.stamp, trial=None).exists():
        # It may not have come to those rows yet.
        return False
    return 2 * _waiting(batch).filter(can_wait=True).values("line").distinct().count() < batch.lines


def _is_in_a_hurry(batch: ProviderBatch) -> bool:
    return _waiting_roots(batch).filter(full_price=True).exists()


def _line_of(batch: ProviderBatch, connection: Connection, outcome: Outcome) -> BatchLine:
    reply = outcome.reply
    usage = billed_for(connection, batch.model, reply, batch.queued_tokens // batch.lines) if reply else NO_USAGE
    text = reply.body.decode(errors="replace") if reply else outcome.message
    return BatchLine(
        batch=batch,
        number=int(outcome.custom_id.rpartition("-")[2]),
        status=min(reply.status, 999) if reply else 0,
        text=text if not reply or reply.is_completion else connection.masked(text),
        is_cancelled=outcome.code == "batch_cancelled",
        prompt_tokens=usage.prompt_tokens,
        completion_tokens=usage.completion_tokens,
        cost=usage.cost,
        tokens_estimated=usage.estimated,
    )


@transaction.atomic
def _store_lines(batch: ProviderBatch, lines: Sequence[Collected]) -> None:
    lock_family(batch.run_id)
    numbers = [each.line.number for each in lines]
    known = set(BatchLine.objects.filter(batch=batch, number__in=numbers).values_list("number", flat=True))
    new = [each for each in lines if each.line.number not in known]
    BatchLine.objects.bulk_create(each.line for each in new)
    paying = BatchRequest.objects.filter(batch=batch, line__in=numbers, pays=True).exclude(run=batch.run_id)
    children: defaultdict[int, list[Sequence[Any]]] = defaultdict(list)
    for number, *share in paying.values_list("line", "run", "slot", "rows"):
        children[number].append(share)
    spent: defaultdict[uuid.UUID, Usage] = defaultdict(Usage)
    saved: defaultdict[uuid.UUID, Saved] = defaultdict(dict)
    for each in new:
        for run_id, slot, rows in children[each.line.number]:
            spent[run_id] += shares_of(each.line.usage, rows)[slot]
            saved[run_id] = plus(saved[run_id], each.saved(slot, rows))
    _add_usage([batch.run_id], sum((each.line.usage for each in new), NO_USAGE), total(each.saved() for each in new))
    for run_id, usage in spent.items():
        _add_usage([run_id, *Run.objects.only("ancestry").get(pk=run_id).ancestors[1:]], usage, saved[run_id])
    ProviderBatch.objects.filter(pk=batch.pk, stage=Stage.SUBMITTED).update(due_at=_next_poll(batch))


def _add_usage(runs: list[uuid.UUID], usage: Usage, saved: Saved) -> None:
    added = {name: F(name) + getattr(usage, name) for name in SPENDING}
    Run.objects.filter(pk__in=runs).update(**added, tokens_estimated=usage.estimated or F("tokens_estimated"))
    if saved:
        for run_id, so_far in Run.objects.filter(pk__in=runs).values_list("pk", "saved_by_batches"):
            Run.objects.filter(pk=run_id).update(saved_by_batches=plus(so_far, saved))


def _were_all_refused(batch: ProviderBatch) -> bool:
    refused = BatchLine.objects.filter(batch=batch, status__range=(400, 499)).count()
    return refused == batch.lines >= FEWEST_TO_BLAME_THE_MODEL


def _show(batch: ProviderBatch) -> None:
    """An owner counts `seq` itself, and its next commit shows the change."""
    for run_id in {batch.run_id, *_waiting(batch).values_list("root", flat=True).distinct()}:
        Run.objects.filter(pk=run_id, lease_owner="").update(seq=F("seq") + 1)


def _wake_runs(batch: ProviderBatch, by: Lease | None) -> None:
    _show(batch)
    waiting = set(_waiting(batch).values_list("run", flat=True).distinct())
    # Its own run may hold back requests until this batch has made room.
    for run_id in {*waiting, batch.run_id} - {by and by.run_id}:
        with suppress(Run.DoesNotExist):
            lifecycle.wake(run_id)


def _pause_runs(batch: ProviderBatch, reason: str) -> None:
    for run_id in _waiting_roots(batch).values_list("pk", flat=True):
        lifecycle.pause_if_unfinished(run_id, reason)
