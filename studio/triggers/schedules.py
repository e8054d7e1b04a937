"""When a schedule comes due, and starting the runs of those that have."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from django.db import DatabaseError, OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from graph.problems import Refusal
from studio.asks.models import waiting_for
from studio.execution.starting.repeats import later_runs
from studio.notifications.outbox import tell_of_held_schedule, tell_of_refused_schedule
from studio.runs.models import MOVING, Run, Status
from studio.triggers.events import fire, note_fault
from studio.triggers.models import Trigger

FIELDS = "minute, hour, day of the month, month and day of the week"


def times_after(moment: datetime, cron: str, time_zone: str) -> Iterator[datetime]:
    times = (time.astimezone(UTC) for time in CronSim(cron, moment.astimezone(ZoneInfo(time_zone))))
    # In the hour that repeats when the clocks go back, cronsim gives the first of the two, which may have passed.
    return (time for time in times if time > moment)


def in_words(cron: str) -> str:
    return CronSim(cron, datetime.now(UTC)).explain()


def cron_fault(cron: str) -> str | None:
    if len(cron.split()) != 5:
        return f"Write five fields: {FIELDS}. “0 9 * * 1-5” is 9:00 on weekdays."
    try:
        return None if next(times_after(datetime.now(UTC), cron, "UTC"), None) else "No date ever matches this."
    except CronSimError as error:
        return f"{error}. The fields are {FIELDS}."


logger = logging.getLogger(__name__)

LOOK_SECONDS = 1
HELD_BY: dict[str, str] = {
    Status.WAITING: "Run {} is waiting for an answer. The schedule goes on once that run has ended or is cancelled.",
    Status.PAUSED: "Run {} is paused. The schedule goes on once that run has ended or is cancelled.",
}
AT_PROVIDER = "Run {} is waiting for its provider's batch. The schedule goes on by itself once that run has ended."


class NoLongerDue(Exception):
    """Another process has fired that time, or someone has changed the schedule."""


def next_time(trigger: Trigger, now: datetime) -> datetime | None:
    is_timed = trigger.enabled and trigger.kind == Trigger.Kind.SCHEDULE
    return next(times_after(now, trigger.cron, trigger.time_zone), None) if is_timed else None


def at_fault(triggers: QuerySet[Trigger]) -> QuerySet[Trigger]:
    """One that waits for a provider's batch needs nobody."""
    return triggers.exclude(fault="").exclude(fault__endswith=AT_PROVIDER.partition("{}")[2])


def fire_due(now: datetime) -> None:
    for trigger in Trigger.live().filter(enabled=True, next_at__lte=now):
        # The runner's sweep reports a storage that cannot be used, and the schedule stays due meanwhile.
        with suppress(OperationalError, OSError):
            if ahead := _unfinished_run(trigger):
                is_expected = waiting_for(ahead) == "provider"
                note_fault(
                    trigger, (AT_PROVIDER if is_expected else HELD_BY.get(ahead.status, "")).format(ahead.number)
                )
                if ahead.status in HELD_BY and not is_expected:
                    tell_of_held_schedule(trigger.flow, trigger.pk, ahead, now)
            else:
                _fire_once(trigger, now)


def _unfinished_run(trigger: Trigger) -> Run | None:
    """One of its own, or a retry that has taken the place of its last."""
    runs = trigger.runs.only("flow", "number", "status").order_by("number")
    if own := runs.filter(status__in=[*MOVING, *HELD_BY]).first():
        return own
    last = runs.last()
    return next((retry for retry in later_runs(last) if not retry.has_ended), None) if last else None


def _fire_once(trigger: Trigger, now: datetime) -> None:
    """The next time is counted from now, so times missed by a stopped studio, or during a long run, fire once."""
    assert trigger.next_at
    following, still_due = None, Trigger.objects.filter(pk=trigger.pk, next_at=trigger.next_at)

    def claim() -> None:
        # The run's own mark of the time lasts only until retention erases it.
        if not still_due.update(next_at=following):
            raise NoLongerDue

    fault = ""
    try:
        following = next_time(trigger, now)
        fire(trigger, trigger.next_at.isoformat(), {}, claim)
    except NoLongerDue:
        return
    except Refusal as refusal:
        logger.warning("The schedule %s started no run: %s", trigger.pk, refusal)
        fault = str(refusal)
    except FileNotFoundError:
        note_fault(trigger, fault := "One of the flow's files is missing from the storage. Attach it again.")
    except (OperationalError, OSError):
        raise
    except Exception:
        # It would otherwise end the process that executes every run, and again at each restart.
        logger.exception("The schedule %s started no run.", trigger.pk)
        note_fault(trigger, fault := "The studio met an unexpected error. Its log says why.")
    with transaction.atomic():
        if still_due.update(next_at=following) and fault:
            tell_of_refused_schedule(trigger.flow, trigger.pk, fault, now)


async def keep_schedules(stopping: asyncio.Event) -> None:
    while not stopping.is_set():
        with suppress(DatabaseError):
            # Not on the runs' database thread, which reading a large file would hold up.
            await asyncio.to_thread(fire_due, timezone.now())
        with suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), LOOK_SECONDS)
