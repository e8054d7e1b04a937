"""Which provider batches a run waits for, and what the end of a run means for them."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from runtime.usage import NO_USAGE
from studio.runs.models import ENDED, MOVING, BatchRequest, ProviderBatch, Run, Status
from studio.runs.models.provider_batches import OPEN

WAITING, LEFT = BatchRequest.State.WAITING, BatchRequest.State.LEFT


def open_batches(run: Run) -> QuerySet[ProviderBatch]:
    """Those that the run has submitted, and those of other runs in which it or its children have requests."""
    batches = ProviderBatch.objects.filter(flow=run.owner, stage__in=OPEN)
    if run.parent_id:
        return batches.filter(pk__in=BatchRequest.objects.filter(run=run.pk, state=WAITING).values("batch"))
    own = BatchRequest.objects.filter(batch=OuterRef("pk"), root=run.pk, state=WAITING)
    return batches.filter(Q(run=run.pk) | Q(Exists(own)))


def unsent_requests(root: uuid.UUID) -> QuerySet[BatchRequest]:
    return BatchRequest.objects.filter(root=root, batch=None, state=WAITING)


def waits_for_provider(run: Run) -> bool:
    if run.status != Status.WAITING:
        return False
    # Between the end of its last batch and the signal that queues it, only its requests say so.
    return BatchRequest.objects.filter(run=run.pk, state=WAITING).exists() or open_batches(run).exists()


def ask_provider_now(run: Run) -> None:
    """Ends the wait until the next look at the run's batches."""
    open_batches(run).update(due_at=timezone.now())


def may_still_take(flow: str | uuid.UUID, chain: int) -> QuerySet[Run]:
    """The runs that are going, and may yet take the answers of a run of that chain."""
    return Run.objects.filter(Q(chain=chain) | Q(reuse=True), flow=uuid.UUID(str(flow)), status__in=MOVING).order_by()


@dataclass(frozen=True)
class ProviderProgress:
    batches: int
    requests: int
    finished: int
    failed: int
    unsent: int
    reserved: float | None
    reserved_tokens: int
    submitted_at: datetime
    expires_at: datetime | None
    checked_at: datetime | None
    cancelling: bool
    finishing: bool
    fault: str


def provider_progress(run: Run) -> ProviderProgress | None:
    if not (batches := list(open_batches(run).order_by("created_at"))):
        return None
    reserved = sum((batch.reserved for batch in batches), NO_USAGE)
    # Counting them at each commit of a run that is still storing them would cost more with every row.
    is_resting = run.status in (Status.WAITING, Status.PAUSED) and not run.parent_id
    return ProviderProgress(
        batches=len(batches),
        requests=sum(batch.lines for batch in batches),
        finished=sum(batch.finished for batch in batches),
        failed=sum(batch.failed for batch in batches),
        unsent=unsent_requests(run.pk).count() if is_resting else 0,
        reserved=reserved.cost,
        reserved_tokens=reserved.total_tokens,
        submitted_at=batches[0].created_at,
        expires_at=_latest([batch.expires_at for batch in batches]),
        checked_at=_latest([batch.checked_at for batch in batches]),
        cancelling=any(batch.cancel_asked_at for batch in batches),
        finishing=Run.objects.filter(pk=run.root_id, full_price=True).exists() if run.parent_id else run.full_price,
        fault=next((batch.fault for batch in batches if batch.fault), ""),
    )


def _latest(times: Sequence[datetime | None]) -> datetime | None:
    return max(filter(None, times), default=None)


def leave_requests(run: Run) -> bool:
    """For a run that has ended. Gives whether it had waited for any that were submitted."""
    waiting = BatchRequest.objects.filter(run=run.pk, state=WAITING)
    if not waiting.exists():
        return False
    waiting.filter(batch=None).delete()
    return bool(waiting.update(state=LEFT))


def review_batches(run: Run) -> None:
    """A run has stopped moving. Whether an ended run's batch is still wanted can now be told."""
    if not run.parent_id:
        batches = ProviderBatch.objects.filter(flow=run.owner, stage__in=OPEN, cancel_asked_at=None)
        batches.filter(run__status__in=ENDED).update(due_at=timezone.now())


def needed_runs() -> Q:
    """Those that retention must keep: the provider still has their batches, or another run has yet to read them."""
    unread = BatchRequest.objects.filter(batch=OuterRef("pk"), state=WAITING)
    batches = ProviderBatch.objects.filter(~Q(stage=ProviderBatch.Stage.CLOSED) | Q(Exists(unread)))
    return Q(has_unread_answers=True) | Q(Exists(batches.filter(run=OuterRef("pk"))))
