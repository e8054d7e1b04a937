"""Sends the outbox's notices. Every runner does, and a command for its own flow, so each attempt is claimed first.

The sender has a thread and an event loop of its own, and so its own connections: no run waits behind a notice.
"""

import asyncio
import logging
import threading
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from django import db
from django.db.models import Q, QuerySet
from django.utils import timezone

from runtime.control import abandon
from runtime.network.clients import close_clients
from studio.execution.leases import has_died, this_process
from studio.execution.threads import off_loop
from studio.notifications.delivery import MAIL_SECONDS, Undelivered, prepare
from studio.notifications.digests import write_due_digests
from studio.notifications.models import TEST, Format, Notice
from studio.notifications.outbox import outdated
from studio.operations.rows import ROWS_AT_ONCE
from studio.runs.models import Run

logger = logging.getLogger(__name__)

LOOK_SECONDS, CHORE_SECONDS = 0.25, 15
# After this, another process takes over an attempt that has not reported.
CLAIM_TERM = timedelta(seconds=MAIL_SECONDS + 15)
# The waits double from a second up to an hour, so the last attempt comes a day after the first.
LONGEST_BACKOFF, MOST_ATTEMPTS = 3600, 36
LONGEST_RETRY_AFTER = 6 * 3600
# To one URL. A workspace's mails go one at a time, as they share a connection.
POSTS_AT_ONCE = 4
# For this long a command begins attempts, which is three of them, before it leaves the rest in the outbox.
COMMAND_SECONDS = 5
# How long a runner that is stopping lets its attempts go on. One that is cut short may arrive twice.
PARTING_SECONDS = 1

# Not the runs' database thread, which counting many questions would hold up.
_chore_thread = ThreadPoolExecutor(1, "digests")


@dataclass(frozen=True)
class Lane:
    """The attempts that would queue at one receiver."""

    notices: Q
    width: int

    @classmethod
    def of(cls, notice: Notice) -> "Lane":
        if notice.notification and notice.notification.format != Format.MAIL:
            return cls(Q(notification=notice.notification_id), POSTS_AT_ONCE)
        return cls(Q(workspace=notice.workspace_id) & (Q(notification=None) | Q(notification__format=Format.MAIL)), 1)


class Sender:
    def __init__(self, only: Q | None = None) -> None:
        self._only = only or Q()
        self.attempts: dict[asyncio.Task[None], Lane] = {}

    async def start_due(self) -> None:
        for notice in await off_loop(_claim_due, self._only, Counter(self.attempts.values())):
            task = asyncio.create_task(_attempt(notice))
            self.attempts[task] = Lane.of(notice)
            task.add_done_callback(self.attempts.pop)

    async def rest(self) -> None:
        """Until it is time to look again, or an attempt has made room."""
        if self.attempts:
            await asyncio.wait(self.attempts, timeout=LOOK_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        else:
            await asyncio.sleep(LOOK_SECONDS)

    async def finish(self, seconds: float) -> None:
        if self.attempts:
            await asyncio.wait(self.attempts, timeout=seconds)

    async def close(self) -> None:
        await abandon(list(self.attempts))
        await close_clients()


async def keep_sending(stopping: asyncio.Event) -> None:
    stop = threading.Event()
    sending = threading.Thread(target=lambda: asyncio.run(_send_until(stop)), name="notices", daemon=True)
    sending.start()
    try:
        await stopping.wait()
    finally:
        stop.set()
    await asyncio.to_thread(sending.join, 2 * PARTING_SECONDS)


def send_for(run_id: uuid.UUID) -> None:
    """For a command or a script, beside which no runner may be going. It also sends what earlier ones have left."""
    with suppress(db.Error):
        only = Q(notification__flow__in=Run.objects.filter(pk=run_id).values("flow"))
        asyncio.run(_send_briefly(only))


async def _send_until(stop: threading.Event) -> None:
    sender, chores = Sender(), asyncio.create_task(_keep_up_chores())
    while not stop.is_set():
        # The runner's sweep reports a database that is away.
        with suppress(db.Error):
            await sender.start_due()
        await sender.rest()
    await abandon([chores])
    await sender.finish(PARTING_SECONDS)
    await sender.close()


async def _send_briefly(only: Q) -> None:
    sender, until = Sender(only), timezone.now() + timedelta(seconds=COMMAND_SECONDS)
    try:
        while timezone.now() < until:
            await sender.start_due()
            if not sender.attempts and not await off_loop(_unclaimed(only).filter(due_at__lt=until).exists):
                break
            await sender.rest()
        await sender.finish(CLAIM_TERM.total_seconds())
    finally:
        await sender.close()


async def _keep_up_chores() -> None:
    while True:
        await asyncio.sleep(CHORE_SECONDS)
        try:
            await asyncio.get_running_loop().run_in_executor(_chore_thread, do_chores, timezone.now())
        except db.Error:
            continue
        except Exception:
            logger.exception("Digests could not be written.")


def do_chores(now: datetime) -> None:
    write_due_digests(now)
    Notice.objects.filter(pk__in=list(outdated(now).values_list("pk", flat=True)[: 8 * ROWS_AT_ONCE])).delete()


def _unclaimed(only: Q) -> QuerySet[Notice]:
    return Notice.pending().filter(only, sender="")


def _claim_due(only: Q, busy: Counter[Lane]) -> list[Notice]:
    now, claimed = timezone.now(), []
    senders = Notice.pending().exclude(sender="").order_by().values_list("sender", flat=True).distinct()
    due = Notice.pending().filter(only, Q(due_at__lte=now) | Q(sender__in=list(filter(has_died, senders))))
    due = due.select_related("notification").order_by("due_at", "pk")
    # A receiver's backlog, however long, must not hide the notices behind it.
    while notice := due.exclude(_full(busy)).first():
        claim = {"sender": this_process(), "attempts": notice.attempts + 1, "due_at": timezone.now() + CLAIM_TERM}
        if _as_seen(notice).update(**claim):
            notice.attempts += 1
            busy[Lane.of(notice)] += 1
            claimed.append(notice)
    return claimed


def _full(busy: Counter[Lane]) -> Q:
    return Q(*(lane.notices for lane, going in busy.items() if going >= lane.width), _connector=Q.OR)


def _as_seen(notice: Notice) -> QuerySet[Notice]:
    """Empty once another process has claimed it, since each claim counts an attempt."""
    return Notice.pending().filter(pk=notice.pk, attempts=notice.attempts)


async def _attempt(notice: Notice) -> None:
    failure = None
    try:
        attempt = await off_loop(prepare, notice)
        await attempt()
    except Undelivered as undelivered:
        failure = undelivered
    except Exception as error:
        # Without its text, which may hold the address.
        failure = Undelivered(f"The studio met an unexpected error ({type(error).__name__}).")
    while True:
        # Left unrecorded, a notice that has arrived would be sent again.
        with suppress(db.Error):
            return await off_loop(_record, notice, failure)
        await asyncio.sleep(1)


def _record(notice: Notice, failure: Undelivered | None) -> None:
    now, state = timezone.now(), Notice.State.DELIVERED
    wait = min(2.0 ** (notice.attempts - 1), LONGEST_BACKOFF)
    if failure:
        # Whoever asked for a test is waiting for its outcome.
        is_last = failure.is_final or notice.status == TEST or notice.attempts >= MOST_ATTEMPTS
        state = Notice.State.FAILED if is_last else Notice.State.PENDING
        wait = max(wait, min(failure.retry_after or 0, LONGEST_RETRY_AFTER))
        logger.info("Notice %s, attempt %s: %s", notice.event, notice.attempts, failure)
    due_at = now + timedelta(seconds=wait)
    _as_seen(notice).update(state=state, sender="", tried_at=now, due_at=due_at, fault=str(failure or ""))
    if failure and failure.retry_after and state == Notice.State.PENDING:
        behind = _unclaimed(Lane.of(notice).notices).filter(due_at__lt=due_at).exclude(status=TEST)
        behind.update(due_at=due_at, fault=str(failure))
