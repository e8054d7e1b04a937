"""Webhooks' callers: how many are admitted, and how they wait for their runs."""

import asyncio
import math
import uuid
from contextlib import suppress
from datetime import timedelta

from django.db.models import F
from django.utils import timezone
from rest_framework.exceptions import Throttled

from studio.execution.threads import PASSING_FAULTS, off_loop
from studio.runs.models import MOVING, Run
from studio.triggers.models import Trigger

MINUTE = timedelta(minutes=1)
MOST_GOING = 100
BACKLOG_SECONDS = 10


def admit(trigger: Trigger) -> None:
    """Raises Throttled. A request that is over the limit writes nothing."""
    now, row = timezone.now(), Trigger.objects.filter(pk=trigger.pk)
    began, room = trigger.minute_began, trigger.minute_requests < trigger.per_minute
    if began is None or began + MINUTE <= now:
        row.filter(minute_began=began).update(minute_began=now, minute_requests=0)
        began, room = now, True
    if not (room and row.filter(minute_requests__lt=F("per_minute")).update(minute_requests=F("minute_requests") + 1)):
        wait = math.ceil((began + MINUTE - now).total_seconds())
        raise Throttled(wait, f"This webhook takes {trigger.per_minute:,} requests a minute.")
    if trigger.runs.filter(status__in=MOVING).count() >= MOST_GOING:
        raise Throttled(BACKLOG_SECONDS, f"This webhook already has {MOST_GOING} runs going.")


POLL_SECONDS = 0.1


class RunPoller:
    """However many callers wait for their runs, one query looks for them all."""

    _next_poll: asyncio.Task[set[uuid.UUID]]

    def __init__(self) -> None:
        self._asked: set[uuid.UUID] = set()

    async def until_stopped(self, run_id: uuid.UUID, seconds: int) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while await self._is_moving(run_id):
                    pass

    async def _is_moving(self, run_id: uuid.UUID) -> bool:
        if not self._asked:
            self._next_poll = asyncio.create_task(self._poll())
        self._asked.add(run_id)
        return run_id in await asyncio.shield(self._next_poll)

    async def _poll(self) -> set[uuid.UUID]:
        try:
            await asyncio.sleep(POLL_SECONDS)
        finally:
            asked, self._asked = self._asked, set()
        try:
            return await off_loop(_moving, asked)
        except PASSING_FAULTS:
            # The runs outlast a restart of the database, and so do their callers.
            return asked


def _moving(runs: set[uuid.UUID]) -> set[uuid.UUID]:
    return set(Run.objects.filter(pk__in=runs, status__in=MOVING).values_list("pk", flat=True))
