"""How much one webhook may be asked. The count is in the database, so it holds across processes."""

import math
from datetime import timedelta

from django.db.models import F
from django.utils import timezone
from rest_framework.exceptions import Throttled

from studio.runs.models import MOVING
from studio.triggers.models import Trigger

MINUTE = timedelta(minutes=1)
MOST_GOING = 100
BACKLOG_SECONDS = 10


def admit(trigger: Trigger) -> None:
    """Raises Throttled. A flood that is being refused writes nothing."""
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
