"""When a cron expression comes due."""

from collections.abc import Iterator
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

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
