"""Fitting batches into a provider's queue, whose size in tokens shows only when it refuses one."""

import re
from datetime import timedelta
from itertools import takewhile
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from studio.runs.models import ProviderBatch
from studio.runs.models.provider_batches import OPEN

Ending = ProviderBatch.Ending

LIMIT = re.compile(r"limit:? ([\d,]{1,20}) (?:enqueued )?tokens", re.IGNORECASE)
# Our count of a batch's tokens is a guess.
SHARE_OF_LIMIT = 0.7
# A batch that is simply too large is halved a few times without delay. After that, others must be filling the queue.
QUICK_TRIES, FIRST_WAIT, LONGEST_WAIT = 4, timedelta(minutes=1), timedelta(hours=1)
# With those waits, about a day.
MOST_REFUSALS = 32
FULL = "The provider's queue is full."


def alike(batch: ProviderBatch) -> QuerySet[ProviderBatch]:
    """The run's other batches for that connection and model, the latest first."""
    same = {"run": batch.run_id, "connection_id": batch.connection_id, "model": batch.model}
    return ProviderBatch.objects.filter(**same).exclude(pk=batch.pk).order_by("-created_at")


def in_a_row(batch: ProviderBatch, ending: str) -> int:
    """How many of the batches just before it ended so, for a reason."""
    latest = alike(batch).values_list("ending", "reason")[:MOST_REFUSALS]
    return len(list(takewhile(lambda each: each[0] == ending and each[1], latest)))


def after_full_queue(batch: ProviderBatch, complaint: str, retry_after: float | None = None) -> dict[str, Any]:
    """The changes to a batch that was refused for now. Its rows ask again when it is due."""
    refusals, limit = in_a_row(batch, Ending.QUEUE_FULL), _limit_in(complaint)
    reason, now = f"{FULL} {complaint}", timezone.now()
    if refusals + 1 >= MOST_REFUSALS:
        return {"ending": Ending.REJECTED, "reason": reason, "due_at": now}
    is_too_large = refusals < QUICK_TRIES and (limit is None or batch.queued_tokens > limit / 2)
    wait = timedelta(0) if is_too_large else min(FIRST_WAIT * 2 ** max(0, refusals - QUICK_TRIES), LONGEST_WAIT)
    wait = max(wait, min(timedelta(seconds=retry_after or 0), LONGEST_WAIT))
    fault = f"{FULL} The requests are submitted again in a while."
    return {"ending": Ending.QUEUE_FULL, "reason": reason, "fault": fault, "due_at": now + wait}


def room_for(batch: ProviderBatch) -> int | None:
    """The most prompt tokens that it may have. After a refusal, batches go one at a time, so this may be 0."""
    refused = alike(batch).filter(ending=Ending.QUEUE_FULL).first()
    if refused is None:
        return None
    if alike(batch).filter(stage__in=OPEN).exists():
        return 0
    if (limit := _limit_in(refused.reason)) is not None:
        size = refused.queued_tokens
        # One that seemed to fit may have met others' batches, or have more tokens than we count.
        return max(1, int(limit * SHARE_OF_LIMIT) if size > limit or size <= limit / 2 else size // 2)
    taken_since = alike(batch).filter(ending=Ending.RAN, created_at__gt=refused.created_at).count()
    return max(1, int(refused.queued_tokens / 2 * 1.5 ** min(taken_since, 60)))


def _limit_in(complaint: str) -> int | None:
    found = LIMIT.search(complaint)
    return int("0" + found[1].replace(",", "")) or None if found else None
