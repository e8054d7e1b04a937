"""Finds the runs that have no owner, and counts how often the processes of each have died."""

import uuid
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from django.db import transaction

from studio.execution.leases import SUSPECT_AFTER, Lease, is_owned
from studio.execution.lifecycle import abandon, cancel_if_unfinished, claim, disown, holding, locked
from studio.runs.models import MOVING, Run, Status

# Reached only if the runner dies along with that process. At the last two, the run was its one suspect under way.
MOST_DEATHS = 5
KEEPS_DYING = "The processes that run it keep dying."
AFTER_DEATHS = "Look for a very large item or value, or a faulty installed kind, before you resume it."


@dataclass
class Found:
    leases: list[Lease] = field(default_factory=list)
    suspects: dict[uuid.UUID, int] = field(default_factory=dict)
    """The deaths of each run that is left queued, for `claim_suspects`."""


def sweep(executing: Collection[uuid.UUID], only: uuid.UUID | None = None, lent: Collection[Lease] = ()) -> Found:
    """Takes the studio's runs that have no owner. Others are paused instead: nothing spends money unasked.

    A run that the caller executes is left to it, even if a full disk or a sleeping laptop has let its lease run out.
    So is one that is still under a lease which the caller has `lent` to a child process.
    """
    moving = Run.objects.filter(status__in=MOVING, ancestry="").order_by("created_at")
    moving = moving.only("lease_owner", "lease_token", "lease_until")
    theirs = {(lease.run_id, lease.token) for lease in lent}
    elsewhere = [run for run in (moving.filter(pk=only) if only else moving) if run.pk not in executing]
    found = Found()
    for orphan in [run for run in elsewhere if (run.pk, run.lease_token) not in theirs and not is_owned(run)]:
        with holding(orphan.pk) as run:
            if run.status not in MOVING or is_owned(run):
                continue
            if not run.supervised:
                abandon(run)
                continue
            if run.status == Status.RUNNING:
                _count_death(run)
            if run.status != Status.QUEUED or not _has_its_turn(run):
                continue
            if run.deaths >= SUSPECT_AFTER:
                found.suspects[run.pk] = run.deaths
            elif lease := claim(run):
                found.leases.append(lease)
    return found


def claim_suspects(run_ids: Collection[uuid.UUID]) -> list[Lease]:
    """Those that are still queued. The leases name this process, though a child of it will renew them."""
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
        end_turns()
    return left


def deaths_of(run_id: uuid.UUID) -> int:
    return Run.objects.filter(pk=run_id).values_list("deaths", flat=True).first() or 0


def end_turns(only: Collection[uuid.UUID] | None = None) -> None:
    """Suspects need no longer take turns, but stay apart. So does one that was paused, should it be resumed."""
    runs = Run.objects.filter(status__in=(*MOVING, Status.PAUSED), deaths__gt=SUSPECT_AFTER)
    (runs if only is None else runs.filter(pk__in=only)).update(deaths=SUSPECT_AFTER)


def _count_death(run: Run) -> None:
    run.deaths += 1
    if run.deaths < MOST_DEATHS:
        return disown(run, Status.QUEUED)
    disown(run, Status.PAUSED, reason=f"{KEEPS_DYING} {MOST_DEATHS} have died in a row. {AFTER_DEATHS}")
    transaction.on_commit(end_turns)


def _has_its_turn(run: Run) -> bool:
    """A run lets the trials that it reuses finish, or it would pay again for their calls in flight.

    It takes the place of those that are paused or waiting, so that nobody is asked twice.
    """
    unfinished = list(run.trials_ahead().values_list("pk", "status"))
    if any(status in MOVING for _, status in unfinished):
        return False
    for trial, _ in unfinished:
        cancel_if_unfinished(trial)
    return True
