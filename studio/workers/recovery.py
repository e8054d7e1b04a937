"""Finds the runs that have no owner, and counts how often the processes of each have died."""

import uuid
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from django.db import transaction

from studio.execution.leases import QUARANTINE_AFTER, Lease, is_owned
from studio.execution.lifecycle import abandon, cancel_if_unfinished, claim, disown, holding, locked
from studio.runs.models import MOVING, Run, Status
from studio.runs.models.run import BEFORE_VARIANTS

# Reached only if the runner dies along with that process. At the last two, no other quarantined run was going.
MOST_DEATHS = 5
KEEPS_DYING = "The processes that run it keep dying."
AFTER_DEATHS = "Look for a very large item or value, or a faulty installed kind, before you resume it."


@dataclass
class Swept:
    leases: list[Lease] = field(default_factory=list)
    quarantined: dict[uuid.UUID, int] = field(default_factory=dict)
    """The deaths of each run that is left queued, for `claim_quarantined`."""


def sweep(executing: Collection[uuid.UUID], only: uuid.UUID | None = None, delegated: Collection[Lease] = ()) -> Swept:
    """Takes the studio's runs that have no owner. Others are paused instead: nothing spends money unasked.

    A run that the caller executes is left to it, even if a full disk or a sleeping laptop has let its lease run out.
    So is one that is still under a lease which the caller has `delegated` to a child process.
    """
    moving = Run.objects.filter(status__in=MOVING, ancestry="").order_by("created_at")
    moving = moving.only("lease_owner", "lease_token", "lease_until")
    theirs = {(lease.run_id, lease.token) for lease in delegated}
    elsewhere = [run for run in (moving.filter(pk=only) if only else moving) if run.pk not in executing]
    found = Swept()
    for orphan in [run for run in elsewhere if (run.pk, run.lease_token) not in theirs and not is_owned(run)]:
        with holding(orphan.pk) as run:
            if run.status not in MOVING or is_owned(run):
                continue
            if not run.supervised:
                abandon(run)
                continue
            if run.status == Status.RUNNING:
                _count_death(run)
            if run.status != Status.QUEUED or not _may_begin(run):
                continue
            if run.deaths >= QUARANTINE_AFTER:
                found.quarantined[run.pk] = run.deaths
            elif lease := claim(run):
                found.leases.append(lease)
    return found


def claim_quarantined(run_ids: Collection[uuid.UUID]) -> list[Lease]:
    """Claims the runs that are still queued. The leases name this process, though a child process renews them."""
    leases = []
    with transaction.atomic():
        for run in locked(Run.objects.filter(pk__in=run_ids, status=Status.QUEUED).order_by("pk")):
            if run.supervised and not is_owned(run) and (lease := claim(run)):
                leases.append(lease)
    return leases


def take_back(leases: Collection[Lease], reason: str) -> list[uuid.UUID]:
    """The runs that a child process has left unreleased. They are queued, or paused if there is a reason."""
    left = []
    for lease in leases:
        with suppress(Run.DoesNotExist), holding(lease.run_id) as run:
            if run.lease_token == lease.token:
                disown(run, Status.PAUSED if reason else Status.QUEUED, reason=reason)
                left.append(run.pk)
    if left and reason:
        allow_concurrency()
    return left


def deaths_of(run_id: uuid.UUID) -> int:
    return Run.objects.filter(pk=run_id).values_list("deaths", flat=True).first() or 0


def allow_concurrency(only: Collection[uuid.UUID] | None = None) -> None:
    """Quarantined runs, paused ones too, may go on side by side again. They stay in child processes."""
    runs = Run.objects.filter(status__in=(*MOVING, Status.PAUSED), deaths__gt=QUARANTINE_AFTER)
    (runs if only is None else runs.filter(pk__in=only)).update(deaths=QUARANTINE_AFTER)


def _count_death(run: Run) -> None:
    run.deaths += 1
    if run.deaths < MOST_DEATHS:
        return disown(run, Status.QUEUED)
    disown(run, Status.PAUSED, reason=f"{KEEPS_DYING} {MOST_DEATHS} have died in a row. {AFTER_DEATHS}")
    transaction.on_commit(allow_concurrency)


def _may_begin(run: Run) -> bool:
    """A run lets those that it reuses finish, or it would pay again for their calls in flight.

    It takes the place of the trials that are paused or waiting, so that nobody is asked twice. Variants stay queued
    while the trial of the steps before them is paused or waiting, and until then count as it does.
    """
    unfinished = list(run.runs_ahead().only("status", "variant", "since"))
    halted = {each.since for each in unfinished if each.variant == BEFORE_VARIANTS and each.status not in MOVING}
    if run.since in halted or any(each.status in MOVING and each.since not in halted for each in unfinished):
        return False
    for trial in unfinished:
        cancel_if_unfinished(trial.pk)
    return True
