"""Makes provider batches of a family's unsent requests. The owner of its top run does so when nothing else can move."""

from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from django.db import connection as database
from django.db import transaction
from django.db.models import FloatField, OuterRef, Subquery, Sum
from django.db.models.functions import Cast
from django.utils import timezone

from runtime.backoff import backoff
from runtime.connections import Connection, Models
from runtime.connections.choice import Unavailable
from runtime.control import Control
from runtime.errors import Halt
from runtime.models.batch_api import BatchFault, batch_api
from runtime.models.batch_forms import limits_of, line
from runtime.models.batched import ASK_AGAIN, body_of
from runtime.models.loading import load_prices
from runtime.models.prices import usage_of
from runtime.models.tokens import Tokens
from runtime.usage import NO_USAGE, Caps, Usage
from studio.connections.models import StoredConnection
from studio.execution.leases import Lease
from studio.execution.pins import ENVIRONMENT, server_digest
from studio.execution.provider_batches import queue
from studio.execution.provider_batches.collecting import SOONEST_POLL, collect, custom_id
from studio.execution.provider_batches.requests import DIGEST_LENGTH, SHARED
from studio.execution.starting.efforts import latest_answer_tokens
from studio.execution.starting.step_costs import TOKENS_AROUND_ANSWER
from studio.execution.threads import for_run
from studio.runs.models import BatchLine, BatchRequest, ProviderBatch, Run
from studio.runs.models.provider_batches import OPEN
from studio.runs.provider_waits import open_batches, unsent_requests

Stage, Ending = ProviderBatch.Stage, ProviderBatch.Ending

# A request may hold megabytes.
READ_AT_ONCE, ASSIGNED_AT_ONCE = 200, 1000
UPLOAD_TRIES = MOST_UNCONFIRMED = 3
ANSWERS_MEASURED, ANSWER_MARGIN = 200, 1.2
# What a cap allows for a row's answer while nothing tells its size. A batch cannot be stopped at the cap.
LONG_ANSWER_TOKENS = 4000
AT_CAP = "The run has reserved all that it may, and its other requests would pass its cap. Resume it with a higher one."

_REQUESTS = BatchRequest._meta.db_table
_ASSIGN = f"UPDATE {_REQUESTS} SET batch_id = %s, line = %s, slot = %s, \"rows\" = %s, content = 'null'"
_ASSIGN_ONE = f"{_ASSIGN} WHERE id = %s"
_UNSENT = "batch_id IS NULL AND state = 'waiting'"
_ASSIGN_EQUALS = f'{_ASSIGN}, pays = FALSE WHERE root = %s AND "group" = %s AND place = %s AND {_UNSENT}'


class Row(NamedTuple):
    pk: int
    group: str
    place: str
    content: Any


@dataclass
class Draft:
    """A batch while its file is being written."""

    batch: ProviderBatch
    connection: Connection
    file: IO[bytes]
    is_capped: bool = False


class Submitter:
    def __init__(self, run: Run, lease: Lease, control: Control, models: Models, hurry: Callable[[], None]) -> None:
        """`hurry` is called once someone has asked to finish now."""
        self._run, self._lease, self._control, self._models, self._hurry = run, lease, control, models, hurry
        self._work = partial(for_run, lease)

    async def advance(self) -> bool:
        """Gives whether a batch has ended, so that rows may go on. It may halt the run."""
        try:
            return await self._advance()
        except Halt as halt:
            self._control.halt(str(halt))
            return False

    async def _advance(self) -> bool:
        if await self._collect():
            return True
        full_price, first = await self._work(self._refresh)
        if full_price:
            self._hurry()
            return await self._call_off(has_unsent=first is not None)
        is_capped = False
        while first:
            self._control.check()
            with TemporaryFile() as file:
                draft = await self._draft(first, file)
                is_capped |= draft.is_capped
                if draft.batch.lines and not await self._submit(draft):
                    await self._settle(draft.batch)
                    return True
            # Another batch for the same model follows, unless this one stayed empty.
            after = "" if draft.batch.lines else first.group[:DIGEST_LENGTH] + "g"
            first = await self._work(self._first_unsent, after or first.group[:DIGEST_LENGTH])
        if is_capped and (reason := await self._work(self._why_capped)):
            raise Halt(reason)
        return False

    async def _collect(self) -> bool:
        batches = await self._work(list, open_batches(self._run))
        for batch in batches:
            # A restore holds a batch until a run that waits for it is resumed.
            await self._look_at(batch, only_if_due=batch.due_at is not None)
        ended = ProviderBatch.objects.filter(pk__in=[batch.pk for batch in batches]).exclude(stage__in=OPEN)
        has_ended: bool = bool(batches) and await self._work(ended.exists)
        if has_ended:
            await self._work(self._refresh)
        return has_ended

    async def _look_at(self, batch: ProviderBatch, *, only_if_due: bool) -> None:
        """It stays with a batch that is being searched for, since its rows may have to be submitted again."""
        while True:
            await collect(batch.pk, self._work, only_if_due=only_if_due, by=self._lease)
            await self._work(batch.refresh_from_db)
            if batch.stage != Stage.CREATING or batch.ending or batch.fault or not batch.due_at:
                return
            await self._control.wait((batch.due_at - timezone.now()).total_seconds())
            only_if_due = False

    def _refresh(self) -> tuple[bool, BatchRequest | None]:
        """Any process may have added what a batch has cost. No call is in flight, and all usage is committed."""
        self._control.reserved = reserved_by(self._run)
        run = Run.summaries().get(pk=self._run.pk)
        self._control.usage = run.usage
        return run.full_price, self._first_unsent("")

    def _first_unsent(self, start: str) -> BatchRequest | None:
        unsent = unsent_requests(self._run.pk).filter(group__gte=start).defer("content", "terms")
        return unsent.order_by("group", "place", "pk").first()

    async def _call_off(self, *, has_unsent: bool) -> bool:
        def ask() -> int:
            now = timezone.now()
            return open_batches(self._run).filter(cancel_asked_at=None).update(cancel_asked_at=now, due_at=now)

        if has_unsent:
            # Their rows then find a batch that never ran, as any others do that have to ask again.
            batch = self._new_batch(ending=Ending.VOID)
            await self._work(self._void_unsent, batch)
            await collect(batch.pk, self._work, by=self._lease)
        await self._work(ask)
        has_ended = await self._collect() or has_unsent
        # A command stays for the minutes that a cancel takes, since no studio may be there to go on.
        while not (has_ended or self._lease.supervised) and (
            batches := await self._work(list, open_batches(self._run))
        ):
            if any(batch.fault for batch in batches):
                break
            await self._control.wait(SOONEST_POLL)
            has_ended = await self._collect() or not await self._work(open_batches(self._run).exists)
        return has_ended

    @transaction.atomic
    def _void_unsent(self, batch: ProviderBatch) -> None:
        self._lease.update()
        batch.save()
        unsent_requests(self._run.pk).update(batch=batch, content=None)

    def _new_batch(self, **columns: Any) -> ProviderBatch:
        run, now = self._run, timezone.now()
        return ProviderBatch(
            run_id=run.pk, flow=run.owner, lease_token=self._lease.token, created_at=now, due_at=now, **columns
        )

    async def _draft(self, first: BatchRequest, file: IO[bytes]) -> Draft:
        """As many of the requests for that one's model as the provider and the caps allow."""
        try:
            connection = self._models.connection(first.connection)
        except Unavailable as error:
            raise Halt(str(error)) from None
        await load_prices(connection)
        key = await self._work(self._id_of, connection)
        names = {"connection_id": key, "connection": connection.name, "server": server_digest(connection)}
        draft = Draft(batch := self._new_batch(model=first.model, **names), connection, file)
        limits, room, control = limits_of(connection), await self._work(queue.room_for, batch), self._control
        if room == 0:
            return draft
        reserved, unassigned = NO_USAGE, list[tuple[int, Sequence[Row]]]()
        async with aclosing(self._lines(first)) as lines:
            async for wanted, answer_tokens in lines:
                fitted = self._fit(draft, wanted, answer_tokens, control.reserved + reserved)
                if fitted is None:
                    draft.is_capped = True
                    break
                rows, body, tokens, usage = fitted
                text = line(custom_id(batch, batch.lines + 1), body)
                is_full = batch.lines == limits.lines or file.tell() + len(text) > limits.size
                if batch.lines and (is_full or (room and batch.queued_tokens + tokens.prompt > room)):
                    break
                file.write(text)
                reserved += usage
                batch.lines, batch.queued_tokens = batch.lines + 1, batch.queued_tokens + tokens.prompt
                unassigned.append((batch.lines, [row._replace(content=None) for row in rows]))
                if len(unassigned) * len(rows) >= ASSIGNED_AT_ONCE:
                    await self._work(self._assign, batch, unassigned)
                    unassigned = []
                if len(rows) < len(wanted):
                    draft.is_capped = True
                    break
        if batch.lines:
            batch.prompt_tokens, batch.completion_tokens = reserved.prompt_tokens, reserved.completion_tokens
            batch.cost = reserved.cost
            await self._work(self._assign, batch, unassigned)
            control.reserved += replace(reserved, estimated=True)
        return draft

    def _fit(
        self, draft: Draft, rows: list[Row], answer_tokens: int | None, held: Usage
    ) -> tuple[list[Row], bytes, Tokens, Usage] | None:
        """The rows of a line that the caps allow beside what is `held`, its body and tokens, and what it reserves."""
        caps, spent = self._control.caps, self._control.usage + held
        price = partial(usage_of, draft.connection, draft.batch.model, tier="batch")
        while True:
            body, tokens, is_guess = body_of([row.content for row in rows], answer_tokens)
            usage = likely = price(tokens)
            if is_guess and caps != Caps():
                usage = price(Tokens(tokens.prompt, LONG_ANSWER_TOKENS * len(rows), estimated=True))
            if not caps.reached_by(spent + usage):
                return rows, body, tokens, usage
            if held.total_tokens or not is_guess:
                return None
            if len(rows) == 1:
                # It goes by itself to show the size, as one ordinary call would.
                return None if caps.reached_by(spent + likely) else (rows, body, tokens, usage)
            rows = rows[: len(rows) // 2]

    def _id_of(self, connection: Connection) -> str:
        if connection.from_environment:
            return ENVIRONMENT
        stored = StoredConnection.objects.filter(workspace=self._run.workspace_id, name=connection.name).first()
        if stored is None:
            raise Halt(f"The run's batch needs {connection.label}, which has just been renamed or deleted.")
        return str(stored.pk)

    async def _lines(self, first: BatchRequest) -> AsyncGenerator[tuple[list[Row], int | None]]:
        """The rows of each line, and the tokens that their step's answers have taken so far."""
        destination = first.group[:DIGEST_LENGTH]
        group: BatchRequest | None = first
        while group and group.group.startswith(destination):
            answer_tokens = await self._work(_answer_tokens, group)
            rows, last = list[Row](), None
            while page := await self._work(self._page, group.group, last):
                for row in page:
                    if not (last and row.place == last.place):
                        rows.append(row)
                    if len(rows) == group.rows:
                        yield rows, answer_tokens
                        rows = []
                    last = row
            if rows:
                yield rows, answer_tokens
            group = await self._work(self._first_unsent, group.group + "0")

    def _page(self, group: str, last: Row | None) -> list[Row]:
        rest = unsent_requests(self._run.pk).filter(group=group).order_by("place", "pk")
        if last:
            rest = rest.filter(place__gt=last.place)
        return [Row(*row) for row in rest.values_list("pk", "group", "place", "content")[:READ_AT_ONCE]]

    @transaction.atomic
    def _assign(self, batch: ProviderBatch, lines: Sequence[tuple[int, Sequence[Row]]]) -> None:
        self._lease.update()
        batch.save()
        batch_id, root = (Run._meta.pk.get_db_prep_value(each, database) for each in (batch.pk, batch.run_id))
        places = [((batch_id, number, slot, len(rows)), row) for number, rows in lines for slot, row in enumerate(rows)]
        with database.cursor() as cursor:
            cursor.executemany(_ASSIGN_ONE, [(*at, row.pk) for at, row in places])
            equals = [(*at, root, row.group, row.place) for at, row in places if row.place.startswith(SHARED)]
            cursor.executemany(_ASSIGN_EQUALS, equals)

    async def _submit(self, draft: Draft) -> bool:
        """Gives whether the provider has confirmed the batch."""
        batch = draft.batch
        try:
            file_id = await self._upload(draft)
            await self._work(self._change, batch, {"input_file": file_id})
            self._control.check()
            await self._work(self._change, batch, {"stage": Stage.CREATING, "submitted_at": timezone.now()})
            created = await (await batch_api(draft.connection)).create(file_id, batch.pk.hex)
        except Halt:
            await collect(batch.pk, self._work, only_if_due=False, by=self._lease)
            raise
        except BatchFault as fault:
            await self._work(self._change, batch, await self._work(_after, fault, batch))
            return False
        due_at = timezone.now() + timedelta(seconds=SOONEST_POLL)
        # Not under the lease: whoever has the run now is better off knowing the id.
        unconfirmed = ProviderBatch.objects.filter(pk=batch.pk, stage=Stage.CREATING)
        await self._work(lambda: unconfirmed.update(stage=Stage.SUBMITTED, provider_id=created.id, due_at=due_at))
        batch.stage = Stage.SUBMITTED
        return not created.has_ended

    async def _upload(self, draft: Draft) -> str:
        api, token = await batch_api(draft.connection), draft.batch.pk.hex
        for failures in range(UPLOAD_TRIES - 1):
            try:
                return await api.upload(draft.file, token)
            except BatchFault as fault:
                if fault.is_lasting:
                    raise
                await self._control.wait(backoff(failures))
                if fault.may_have_happened:
                    await api.delete_uploads(token)
        return await api.upload(draft.file, token)

    @transaction.atomic
    def _change(self, batch: ProviderBatch, changes: dict[str, Any]) -> None:
        self._lease.update()
        ProviderBatch.objects.filter(pk=batch.pk).update(**changes)
        for name, value in changes.items():
            setattr(batch, name, value)

    async def _settle(self, batch: ProviderBatch) -> None:
        """For a batch that the provider has not simply taken."""
        await self._look_at(batch, only_if_due=batch.ending == Ending.QUEUE_FULL)
        await self._work(self._refresh)
        if batch.stage == Stage.CREATING and not batch.ending:
            raise Halt(f"It is not known whether the provider has the run's batch. {batch.fault} Resume it later.")
        if batch.ending == Ending.VOID and await self._work(queue.in_a_row, batch, Ending.VOID) + 1 >= MOST_UNCONFIRMED:
            await self._work(self._change, batch, {"ending": Ending.REJECTED, "has_paused": True})
            raise Halt(f"{batch.reason} {ASK_AGAIN}")

    def _why_capped(self) -> str | None:
        """None if the rest may still fit, once the batches that are out have shown what they really cost."""
        control, batches = self._control, ProviderBatch.objects.filter(run=self._run.pk, stage__in=OPEN)
        # A row counts as its share of a line, since a shortened line repeats the wording for fewer rows.
        lines = Sum(1.0 / Cast("rows", FloatField()), default=0.0)
        if not (sent := BatchRequest.objects.filter(batch__in=batches).aggregate(lines=lines)["lines"]):
            return control.caps.reached_by(control.usage) or AT_CAP
        reserved, times = control.reserved, 1 + unsent_requests(self._run.pk).aggregate(lines=lines)["lines"] / sent
        share = times * reserved.prompt_tokens / max(1, reserved.total_tokens)
        # An answer's token costs several times as much as a prompt's, so this is still a low figure.
        prompts = Usage(int(reserved.prompt_tokens * times), 0, reserved.cost and reserved.cost * share / 4)
        return AT_CAP if control.caps.reached_by(control.usage + prompts) else None


def _after(fault: BatchFault, batch: ProviderBatch) -> dict[str, Any]:
    if batch.stage == Stage.CREATING and fault.may_have_happened:
        return {"reason": str(fault)}
    if batch.stage == Stage.CREATING and fault.reply and not fault.is_lasting:
        return queue.after_full_queue(batch, str(fault), fault.retry_after)
    return {"ending": Ending.REJECTED, "reason": str(fault)}


def _answer_tokens(like: BatchRequest) -> int | None:
    """For each row, in that step's latest lines in any run of the family, or else in the flow's latest runs."""
    flow = like.run.flow_id
    step = {"run__flow": flow, "node": like.node, "model": like.model}
    lines = BatchRequest.objects.filter(batch__run=like.root, batch__ending=Ending.RAN, slot=0, pays=True, **step)
    answer = BatchLine.objects.filter(batch=OuterRef("batch"), number=OuterRef("line"), status=200)
    answered = lines.annotate(tokens=Subquery(answer.values("completion_tokens"))).filter(tokens__isnull=False)
    sizes = list(answered.order_by("-pk").values_list("tokens", "rows")[:ANSWERS_MEASURED])
    tokens, rows = sum(each[0] for each in sizes), sum(each[1] for each in sizes)
    each = tokens / rows if rows else latest_answer_tokens(flow, like.node, like.model)
    # A trial's answers may have come alone, without the id and the JSON that a shared line gives each.
    around = TOKENS_AROUND_ANSWER if like.rows > 1 and not rows else 0
    return None if each is None else int((each + around) * ANSWER_MARGIN) + 1


def reserved_by(run: Run) -> Usage:
    """The estimate of what it has at the provider."""
    batches = ProviderBatch.objects.filter(run=run.pk, stage__in=OPEN, ending="")
    return sum((replace(batch.reserved, estimated=True) for batch in batches), NO_USAGE)
