"""One mail for the questions that wait for a person, however many they are."""

import uuid
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Max, Min, Q, QuerySet
from django.db.models.functions import Left

from runtime.tables.notes import counted
from studio.asks.models import Ask
from studio.mail.models import mail_for
from studio.notifications.content import Content, named
from studio.notifications.models import DIGEST, DigestSettings, LastDigest, Notice
from studio.runs.models import ENDED, Run, Status
from studio.workspaces.access import who_may
from studio.workspaces.models import Membership, Role, Workspace

# A digest waits until no question has opened for QUIET, but no longer than LONGEST_WAIT after its first.
QUIET, LONGEST_WAIT = timedelta(minutes=1), timedelta(minutes=15)
SHORTEST_GAP = timedelta(hours=1)
MOST_FLOWS = 20


def settings_of(person: User) -> DigestSettings:
    return DigestSettings.objects.filter(person=person).first() or DigestSettings(person=person)


def write_due_digests(now: datetime) -> None:
    for workspace in Workspace.objects.filter(pk__in=Ask.objects.filter(status=Ask.Status.OPEN).values("workspace")):
        if mail_for(workspace):
            for person in _readers(workspace):
                _write_if_due(person, workspace, now)


def digest_for(person: User, workspace: Workspace) -> Content | None:
    """As things stand when it is sent. None if nothing is left to tell that person."""
    if not _readers(workspace).filter(pk=person.pk).exists():
        return None
    by_flow = _questions(person, workspace).values_list("run__flow", "run__flow__name").annotate(number=Count("pk"))
    flows = list(by_flow.order_by("-number", "run__flow__name"))
    if not flows:
        return None
    lines = [f"{named(name)}: {number:,}" for _, name, number in flows[:MOST_FLOWS]]
    if rest := flows[MOST_FLOWS:]:
        lines.append(f"{counted(len(rest), 'other flow')}: {sum(number for *_, number in rest):,}")
    total = sum(number for *_, number in flows)
    headline = f"{counted(total, 'question')} {'is' if total == 1 else 'are'} waiting for you in Loop Studio"
    return Content(headline, [*lines, "", "You can switch these mails off under Account. Your inbox:"], "/inbox")


def _readers(workspace: Workspace) -> QuerySet[User]:
    return who_may("answer", workspace.pk).exclude(email="").exclude(digest_settings__enabled=False)


def _questions(person: User, workspace: Workspace) -> QuerySet[Ask]:
    """An editor may answer any question, but is told only of those that are assigned to them."""
    is_reviewer = Membership.objects.filter(workspace=workspace, user=person, role=Role.REVIEWER).exists()
    theirs = Q(assigned_to=person) | Q(assignee="") if is_reviewer else Q(assigned_to=person)
    unfinished = Run.objects.filter(workspace=workspace, status__in=[each for each in Status if each not in ENDED])
    trials = list(unfinished.filter(trial__isnull=False).values_list("pk", flat=True))
    asks = Ask.live().filter(theirs, workspace=workspace, status=Ask.Status.OPEN).order_by()
    if not trials:
        return asks
    asks = asks.alias(root=Left("run__ancestry", len(trials[0].hex)))
    return asks.exclude(run__in=trials).exclude(root__in=[trial.hex for trial in trials])


def _write_if_due(person: User, workspace: Workspace, now: datetime) -> None:
    last = LastDigest.objects.filter(person=person, workspace=workspace).first()
    if last and now < last.written_at + SHORTEST_GAP:
        return
    asks = _questions(person, workspace)
    new = (asks.filter(created_at__gt=last.written_at) if last else asks).aggregate(
        Min("created_at"), Max("created_at")
    )
    first, newest = new["created_at__min"], new["created_at__max"]
    if first is None or now < min(newest + QUIET, first + LONGEST_WAIT):
        return
    with transaction.atomic():
        # Of several processes that have come this far, one changes the row.
        if last:
            is_first = bool(LastDigest.objects.filter(pk=last.pk, written_at=last.written_at).update(written_at=now))
        else:
            _, is_first = LastDigest.objects.get_or_create({"written_at": now}, person=person, workspace=workspace)
        # One that is still to be sent will count these too.
        if is_first and not Notice.pending().filter(person=person, workspace=workspace).exists():
            Notice.objects.create(event=uuid.uuid4(), workspace=workspace, person=person, status=DIGEST)
