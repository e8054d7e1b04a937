"""Firing the schedules that are due."""

import asyncio
import logging
from contextlib import suppress
from datetime import datetime

from django.db import DatabaseError
from django.utils import timezone

from graph.problems import Refusal
from studio.runs.models import MOVING
from studio.triggers.firing import fire
from studio.triggers.models import Trigger
from studio.triggers.times import times_after

logger = logging.getLogger(__name__)

LOOK_SECONDS = 1


def next_time(trigger: Trigger, now: datetime) -> datetime | None:
    is_timed = trigger.enabled and trigger.kind == Trigger.Kind.SCHEDULE
    return next(times_after(now, trigger.cron, trigger.time_zone), None) if is_timed else None


def fire_due(now: datetime) -> None:
    """The next time is counted from now, so times missed by a stopped studio, or during a long run, fire once."""
    for trigger in Trigger.live().filter(next_at__lte=now):
        assert trigger.next_at
        if trigger.runs.filter(status__in=MOVING).exists():
            continue
        try:
            fire(trigger, trigger.next_at.isoformat(), {})
        except (Refusal, FileNotFoundError) as error:
            logger.warning("The schedule %s started no run: %s", trigger.pk, error)
        Trigger.objects.filter(pk=trigger.pk, next_at=trigger.next_at).update(next_at=next_time(trigger, now))


async def keep_schedules(stopping: asyncio.Event) -> None:
    while not stopping.is_set():
        # The runner's sweep reports a storage that cannot be used, and the schedule stays due meanwhile.
        with suppress(DatabaseError, OSError):
            # Not on the runs' database thread, which reading a large file would hold up.
            await asyncio.to_thread(fire_due, timezone.now())
        with suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), LOOK_SECONDS)
