"""Every change of a run's status."""

import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from graph.problems import Refusal
from runtime.usage import Caps
from studio.asks.models import Ask
from studio.runs import scripts
from studio.runs.leases import Lease, LeaseLost, is_owned, take, this_process
from studio.runs.models import ENDED, MOVING, Iteration, Run, Status, Wake
from studio.runs.recording.strips import mark_queued

PAUSE, CANCEL = "pause", "cancel"
PAUSED_BY_HAND = "Someone paused it."
ABANDONED = "The process that ran it has stopped. Resume it to go on."


@contextmanager
def holding(run_id: uuid.UUID) -> Iterator[Run]:
    with transaction.atomic():
        yield Run.objects.select_for_update().defer("inputs", "steps", "output", "variables").get(pk=run_id)


def pause(run_id: uuid.UUID) -> None:
    with holding(run_id) as run:
        _refuse_if_ended(run, "paused")
        if run.status != Status.PAUSED and run.request != CANCEL:
            _request(run, PAUSE)


def cancel(run_id: uuid.UUID) -> None:
    with holding(run_id) as run:
        if run.status != Status.CANCELLED:
            _refuse_if_ended(run, "cancelled")
            _request(run, CANCEL)


def cancel_if_unfinished(run_id: uuid.UUID) -> None:
    with holding(run_id) as run:
        if not run.has_ended:
            _request(run, CANCEL)


def requeue(run_id: uuid.UUID, caps: Caps) -> None:
    """Resumes a run in the studio."""
    with holding(run_id) as run:
        _refuse_if_ended(run, "resumed")
        if is_owned(run):
            raise Refusal("The run is still pausing. Resume it in a moment." if run.request else "It is not paused.")
        _set_caps(run, caps)
        run.supervised = True
        _put_down(run, Status.QUEUED)


def wake(run_id: uuid.UUID, node: str, path: str, *, restarts: bool = False) -> None:
    """Tells a run that an errand has changed. One that has let go is queued, and so are the parents that host it."""
    with holding(run_id) as run:
        if run.has_ended:
            return
        Wake.objects.create(run=run, node=node, path=path, restarts=restarts)
        run.wakes += 1
        if run.status == Status.WAITING:
            run.status, run.supervised, run.seq = Status.QUEUED, True, run.seq + 1
        run.save(update_fields=["wakes", "status", "supervised", "seq"])
        if run.parent_id and not is_owned(run):
            wake(run.parent_id, run.parent_node, run.parent_path, restarts=True)


def claim_child(parent: Lease, run_id: uuid.UUID) -> Lease | None:
    """None if it has nothing to do."""
    with holding(run_id) as run:
        parent.update()
        run.supervised = parent.supervised
        return _claim(run) if run.status in (Status.QUEUED, Status.PAUSED) else None


def claim_here(run_id: uuid.UUID, caps: Caps) -> Lease | None:
    """Takes a run for a command to advance. None if it has ended."""
    with holding(run_id) as run:
        if run.has_ended:
            return None
        if is_owned(run) and run.lease_owner != this_process():
            machine, pid, _ = run.lease_owner.rsplit(" ", 2)
            raise Refusal(f"The run is already going, in process {pid} on {machine}.")
        _set_caps(run, caps)
        run.supervised = False
        return _claim(run)


def sweep(hosted: Collection[uuid.UUID]) -> list[Lease]:
    """Takes the studio's runs that have no owner. Others are paused instead: nothing spends money unasked.

    A run that the caller hosts is left to it, even if a full disk or a sleeping laptop has let its lease run out.
    """
    moving = (
        Run.objects.filter(status__in=MOVING, ancestry="").order_by("created_at").only("lease_owner", "lease_until")
    )
    leases = []
    for orphan in [run for run in moving if run.pk not in hosted and not is_owned(run)]:
        with holding(orphan.pk) as run:
            if run.status not in MOVING or is_owned(run):
                continue
            if not run.supervised:
                _abandon(run)
            elif _has_its_turn(run) and (lease := _claim(run)):
                leases.append(lease)
    return leases


def pause_if_abandoned(run_id: uuid.UUID) -> None:
    with holding(run_id) as run:
        if run.status in MOVING and not (run.supervised or run.parent_id or is_owned(run)):
            _abandon(run)


def release(lease: Lease, status: str, wakes_seen: int, **results: Any) -> str:
    """The owner's last write. Gives the status that the run has then."""
    with holding(lease.run_id) as run:
        if run.lease_token != lease.token:
            raise LeaseLost
        if status == Status.WAITING:
            wakes = Wake.objects.filter(run=run)
            wakes.filter(pk__lte=wakes_seen).delete()
            status = Status.QUEUED if wakes.exists() else status
        _put_down(run, status, **results)
        if run.status == Status.QUEUED and not (run.supervised or run.parent_id):
            # Reserved for the command, which goes on with it.
            take(run)
        return run.status


def _has_its_turn(run: Run) -> bool:
    """A run lets the trials that it reuses finish, or it would pay again for their calls in flight.

    It takes the place of those that are paused or waiting, so that nobody is asked twice.
    """
    if run.started_at or run.reuses_from is None:
        return True
    unfinished = list(run.reused_runs().exclude(trial=None).exclude(status__in=ENDED).values_list("pk", "status"))
    if any(status in MOVING for _, status in unfinished):
        return False
    for trial, _ in unfinished:
        cancel_if_unfinished(trial)
    return True


def _abandon(run: Run) -> None:
    if scripts.script_only(run.version.document):
        _put_down(run, Status.FAILED, error=f"{scripts.ABANDONED} {scripts.how_to_retry(run.pk)}")
    else:
        _put_down(run, Status.PAUSED, reason=ABANDONED)


def _claim(run: Run) -> Lease | None:
    _put_down(run, Status.QUEUED)
    if run.status != Status.QUEUED:
        return None
    return take(run, status=Status.RUNNING, started_at=run.started_at or timezone.now())


def _request(run: Run, request: str) -> None:
    run.request = request
    if is_owned(run):
        run.save(update_fields=["request"])
    else:
        _put_down(run, Status.QUEUED)


def _put_down(run: Run, status: str, *, reason: str = "", **results: Any) -> None:
    """Leaves the run with no owner and nothing running. A request that is still open decides the status."""
    if status not in ENDED and run.request == CANCEL:
        status, reason = Status.CANCELLED, ""
    elif status not in ENDED and run.request == PAUSE:
        status, reason = Status.PAUSED, PAUSED_BY_HAND
    for field, value in results.items():
        setattr(run, field, value)
    run.status, run.reason, run.request, run.seq = status, reason, "", run.seq + 1
    run.lease_owner, run.lease_token, run.lease_until = "", run.lease_token + 1, None
    run.finished_at = timezone.now() if status in ENDED else None
    idle = ("running", "waiting") if status in ENDED else ("running",)
    run.loops = {loop: counts | dict.fromkeys(idle, 0) for loop, counts in run.loops.items()}
    run.in_flight = {}
    Iteration.objects.filter(run=run, status__in=idle).update(status="queued", seq=run.seq)
    mark_queued(run, idle)
    run.save()
    if status in ENDED:
        _close_errands(run)
    else:
        # They are running only if the process that hosted them has died.
        for child in run.children.filter(status=Status.RUNNING):
            _put_down(child, Status.PAUSED if status == Status.PAUSED else Status.QUEUED, reason=reason)


def _close_errands(run: Run) -> None:
    Wake.objects.filter(run=run).delete()
    Ask.objects.filter(run=run, status=Ask.Status.OPEN).update(status=Ask.Status.WITHDRAWN)
    unfinished = run.children.exclude(status__in=ENDED)
    unfinished.filter(started_at=None).update(status=Status.CANCELLED, finished_at=run.finished_at, seq=F("seq") + 1)
    for child in unfinished:
        _put_down(child, Status.CANCELLED)
    if run.parent_id:
        wake(run.parent_id, run.parent_node, run.parent_path)


def _set_caps(run: Run, caps: Caps) -> None:
    """A cap that is not given stays."""
    if caps.max_tokens is not None:
        run.max_tokens = caps.max_tokens
    if caps.max_cost is not None:
        run.max_cost = caps.max_cost


def _refuse_if_ended(run: Run, done: str) -> None:
    if run.has_ended:
        raise Refusal(f"The run has ended as {run.status}, so it cannot be {done}. A retry reuses its results.")
