"""Writing notices, in the transaction that makes them true, and erasing old ones."""

import hashlib
import uuid
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max, QuerySet

from studio.asks.models import waiting_for
from studio.flows.models import Flow
from studio.notifications import content
from studio.notifications.content import Content
from studio.notifications.models import OCCASIONS, TEST, Notice, Notification
from studio.runs.models import MOVING, Run, Status

# Less than a day, so that each failure of a daily schedule is told, also when the clocks go forward.
REMIND_AFTER = timedelta(hours=22)
KEPT_FOR = timedelta(days=7)


def tell_of_run(run: Run) -> None:
    """The caller holds the run, whose status has just changed."""
    # A child, and a retry of one by itself, is `within` its parent's flow.
    if run.status not in OCCASIONS or run.trial or run.variant or run.parent_id or run.within:
        return
    if waiting_for(run) == "provider":
        return
    # Each answer queues a run, which then waits again.
    topic = f"waiting {run.pk}" if run.status == Status.WAITING else ""
    if untold := _untold(run.flow_id, run.status, topic):
        _write(untold, run.status, content.of_run(run), topic, run_id=run.pk)


def tell_of_refused_schedule(flow: Flow, trigger: uuid.UUID, fault: str, now: datetime) -> None:
    """The caller holds the trigger. One fault is told once a day, unless a run has started in between."""
    topic = f"refused {trigger} {hashlib.sha256(fault.encode(errors='replace')).hexdigest()}"
    started = Run.objects.filter(trigger=trigger).order_by("-number").values_list("created_at", flat=True)[:1]
    if untold := _untold(flow.pk, Status.FAILED, topic, since=max([now - REMIND_AFTER, *started])):
        _write(untold, Status.FAILED, content.of_refused_schedule(flow, fault), topic, created_at=now)


def tell_of_held_schedule(flow: Flow, trigger: uuid.UUID, ahead: Run, now: datetime) -> None:
    """Once a day, however many of its runs hold it up in turn. Every runner comes here each second meanwhile."""
    topic, since = f"held {trigger} {ahead.status}", now - REMIND_AFTER
    if _untold(flow.pk, Status.FAILED, topic, since):
        with transaction.atomic():
            list(_locked(Notification.objects.filter(flow=flow)))
            if untold := _untold(flow.pk, Status.FAILED, topic, since):
                _write(untold, Status.FAILED, content.of_held_schedule(flow, ahead), topic, created_at=now)


def tell_of_test(notification: Notification) -> None:
    _write([notification], TEST, content.of_test(notification.flow))


def give_up(notices: QuerySet[Notice], why: str) -> None:
    notices.filter(state=Notice.State.PENDING).update(state=Notice.State.FAILED, sender="", fault=why)


def outdated(now: datetime) -> QuerySet[Notice]:
    """Each notification keeps its last delivery, and an unfinished run the proof that its waiting was told."""
    latest = Notification.objects.annotate(last=Max("notices__pk")).exclude(last=None).values("last")
    unfinished = Run.objects.filter(status__in=[*MOVING, Status.WAITING, Status.PAUSED])
    old = Notice.objects.filter(created_at__lt=now - KEPT_FOR).exclude(state=Notice.State.PENDING)
    old = old.exclude(event__in=Notice.objects.filter(pk__in=latest).values("event"))
    return old.exclude(status=Status.WAITING, run_id__in=unfinished.values("pk"))


def _untold(flow: uuid.UUID, status: str, topic: str, since: datetime | None = None) -> list[Notification]:
    """The flow's notifications that want this status, and have not been told of that topic."""
    wanting = [each for each in Notification.objects.filter(flow=flow, flow__deleted_at=None) if status in each.on]
    if not (wanting and topic):
        return wanting
    earlier = Notice.objects.filter(topic=topic).exclude(topic="")
    told = set((earlier.filter(created_at__gt=since) if since else earlier).values_list("notification", flat=True))
    return [each for each in wanting if each.pk not in told]


@transaction.atomic
def _write(notifications: Sequence[Notification], status: str, said: Content, topic: str = "", **more: object) -> None:
    # Read again under a lock: one that is being deleted would fail the commit, and with it the change of status.
    for notification in _locked(Notification.objects.filter(pk__in=[each.pk for each in notifications])):
        shared = {"event": uuid.uuid4(), "status": status, "topic": topic, "content": asdict(said), **more}
        Notice.objects.bulk_create(
            Notice(workspace_id=notification.workspace_id, notification=notification, address=address, **shared)
            for address in notification.addresses
        )


def _locked(notifications: QuerySet[Notification]) -> QuerySet[Notification]:
    return notifications.select_for_update(no_key=True).order_by("pk")
