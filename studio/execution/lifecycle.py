"""Every change of a run's status."""

import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from graph.problems import Refusal
from runtime.usage import Caps
from studio.asks.models import Ask
from studio.cluster.dispatch import announce
from studio.execution import scripts
from studio.execution.leases import Lease, LeaseLost, is_owned, lock_family, owner_of, take, this_process
from studio.execution.recording.failed_children import FailedChildren
from studio.runs.models import ENDED, MOVING, Iteration, Run, Signal, Status
from studio.runs.status_chunks import mark_queued

PAUSE, CANCEL = "pause", "cancel"
PAUSED_BY_HAND = "Someone paused it."
ABANDONED = "The process that ran it has stopped. Resume it to go on."

# One death may be a power cut. After this many, a run goes on in a process of its own: see `suspects.py`.
SUSPECT_AFTER = 2
# Reached only if the runner dies along with that process. At the last two, the run was its one suspect under way.
MOST_DEATHS = 5
KEEPS_DYING = "The processes that run it keep dying."
AFTER_DEATHS = "Look for a very large item or value, or a faulty installed kind, before you resume it."


@dataclass
class Found:
    leases: list[Lease] = field(default_factory=list)
    suspects: dict[uuid.UUID, int] = field(default_factory=dict)
    """The deaths of each run that is left queued, for `claim_suspects`."""


@contextmanager
def holding(run_id: uuid.UUID) -> Iterator[Run]:
    with transaction.atomic():
        if ancestors := Run.objects.only("ancestry").get(pk=run_id).ancestors:
            lock_family(ancestors[0])
        yield _locked(Run.objects.all()).get(pk=run_id)


def _locked(runs: QuerySet[Run]) -> QuerySet[Run]:
    return runs.select_for_update(no_key=True).defer("inputs", "steps", "output", "variables")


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
        _release(run, Status.QUEUED)
        tell_workers(run)


def signal(run_id: uuid.UUID, node: str, path: str, *, restarts: bool = False) -> None:
    """Tells a run that a pending call has changed. One that has let go is queued, and so are its parents."""
    with holding(run_id) as run:
        if run.has_ended:
            return
        Signal.objects.create(run=run, node=node, path=path, restarts=restarts)
        run.signals += 1
        if run.status == Status.WAITING:
            run.status, run.supervised, run.seq = Status.QUEUED, True, run.seq + 1
            tell_workers(run)
        run.save(update_fields=["signals", "status", "supervised", "seq"])
        if run.parent_id and not is_owned(run):
            signal(run.parent_id, run.parent_node, run.parent_path, restarts=True)


def claim_child(parent: Lease, run_id: uuid.UUID) -> Lease | None:
    """None if it has nothing to do, or another process has it."""
    with holding(run_id) as run:
        parent.update()
        run.supervised = parent.supervised
        return _claim(run) if run.status in (*MOVING, Status.PAUSED) and not is_owned(run) else None


def ready_child(parent: Lease, run_id: uuid.UUID) -> None:
    """Queues a paused child, for a worker to claim."""
    if Run.objects.filter(pk=run_id, status=Status.PAUSED).exists():
        with holding(run_id) as run:
            parent.update()
            if run.status == Status.PAUSED:
                _release(run, Status.QUEUED)


def claim_offered(run_id: uuid.UUID, parent_token: int) -> list[Lease]:
    """An offer holds while the child is queued and its parent has the same owner."""
    with suppress(Run.DoesNotExist), holding(run_id) as run:
        if run.status == Status.QUEUED and run.parent_id and _is_held(run.parent_id, parent_token):
            run.supervised = True
            return list(filter(None, [_claim(run)]))
    return []


def pause_child(parent: Lease, run_id: uuid.UUID, reason: str) -> None:
    with holding(run_id) as run:
        parent.update()
        if run.status in MOVING:
            _pause_with_family(run, reason)


def claim_here(run_id: uuid.UUID, caps: Caps) -> Lease | None:
    """Takes a run for a command to advance. None if it has ended."""
    with holding(run_id) as run:
        if run.has_ended:
            return None
        if is_owned(run) and run.lease_owner != this_process():
            raise Refusal(f"The run is already going, in {owner_of(run)}.")
        _set_caps(run, caps)
        run.supervised = False
        return _claim(run)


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
                _abandon(run)
                continue
            if run.status == Status.RUNNING:
                _count_death(run)
            if run.status != Status.QUEUED or not _has_its_turn(run):
                continue
            if run.deaths >= SUSPECT_AFTER:
                found.suspects[run.pk] = run.deaths
            elif lease := _claim(run):
                found.leases.append(lease)
    return found


def claim_suspects(run_ids: Collection[uuid.UUID]) -> list[Lease]:
    """Those that are still queued. The leases name this process, though a child of it will renew them."""
    leases = []
    with transaction.atomic():
        for run in _locked(Run.objects.filter(pk__in=run_ids, status=Status.QUEUED).order_by("pk")):
            if run.supervised and not is_owned(run) and (lease := _claim(run)):
                leases.append(lease)
    return leases


def take_back(leases: Collection[Lease], reason: str) -> list[uuid.UUID]:
    """The runs that a child process has left unreleased. They are queued, or paused if there is a reason."""
    left = []
    for lease in leases:
        with suppress(Run.DoesNotExist), holding(lease.run_id) as run:
            if run.lease_token == lease.token:
                _release(run, Status.PAUSED if reason else Status.QUEUED, reason=reason)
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
        return _release(run, Status.QUEUED)
    _release(run, Status.PAUSED, reason=f"{KEEPS_DYING} {MOST_DEATHS} have died in a row. {AFTER_DEATHS}")
    transaction.on_commit(end_turns)


def pause_if_abandoned(run_id: uuid.UUID) -> None:
    with holding(run_id) as run:
        if run.status in MOVING and not (run.supervised or run.parent_id or is_owned(run)):
            _abandon(run)


def release(lease: Lease, status: str, signals_seen: int, parent: Lease | None = None, **results: Any) -> str:
    """The owner's last write. Gives the status that the run has then. `parent` is the lease that executed it."""
    with holding(lease.run_id) as run:
        if run.lease_token != lease.token:
            raise LeaseLost
        if status == Status.PAUSED and parent and not _is_held(parent.run_id, parent.token):
            # It stopped because its parent was taken over, and the new owner must not take that for a pause.
            status, results["reason"] = Status.QUEUED, ""
        if status == Status.WAITING:
            signals = Signal.objects.filter(run=run)
            signals.filter(pk__lte=signals_seen).delete()
            status = Status.QUEUED if signals.exists() else status
        if status != Status.QUEUED:
            run.deaths = 0
        _release(run, status, **results)
        if run.status == Status.QUEUED and not (run.supervised or run.parent_id):
            # Reserved for the command, which goes on with it.
            take(run)
        tell_workers(run)
        return run.status


def tell_workers(run: Run) -> None:
    """A child is left to its parent."""
    if run.status == Status.QUEUED and run.supervised and not run.parent_id:
        announce(run.pk)


def _is_held(run_id: uuid.UUID, token: int) -> bool:
    return Run.objects.filter(pk=run_id, lease_token=token).exists()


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


def _abandon(run: Run) -> None:
    if scripts.script_only(run.version.document):
        _release(run, Status.FAILED, error=f"{scripts.ABANDONED} {scripts.how_to_retry(run.pk)}")
    else:
        _release(run, Status.PAUSED, reason=ABANDONED)


def _claim(run: Run) -> Lease | None:
    if run.started_at or run.request or run.status != Status.QUEUED:
        _release(run, Status.QUEUED)
    if run.status != Status.QUEUED:
        return None
    return take(run, status=Status.RUNNING, started_at=run.started_at or timezone.now())


def _pause_with_family(child: Run, reason: str) -> None:
    if child.request != CANCEL:
        child.reason = reason
        _request(child, PAUSE)


def _request(run: Run, request: str) -> None:
    run.request = request
    if is_owned(run):
        run.save(update_fields=["request", "reason"])
    else:
        _release(run, Status.QUEUED)


def _release(run: Run, status: str, *, reason: str = "", **results: Any) -> None:
    """Leaves the run with no owner and nothing running. A request that is still open decides the status."""
    if status not in ENDED and run.request == CANCEL:
        status, reason = Status.CANCELLED, ""
    elif status not in ENDED and run.request == PAUSE:
        status, reason = Status.PAUSED, run.reason or PAUSED_BY_HAND
    for column, value in results.items():
        setattr(run, column, value)
    run.status, run.reason, run.request, run.seq = status, reason, "", run.seq + 1
    run.lease_owner, run.lease_token, run.lease_until = "", run.lease_token + 1, None
    run.finished_at = timezone.now() if status in ENDED else None
    idle = ("running", "waiting") if status in ENDED else ("running",)
    run.loops = {loop: counts | dict.fromkeys(idle, 0) for loop, counts in run.loops.items()}
    run.in_flight = {}
    if run.loops:
        Iteration.objects.filter(run=run, status__in=idle).update(status="queued", seq=run.seq)
        mark_queued(run, idle)
    run.save()
    if status in ENDED:
        _close_pending_calls(run)
        _fail_items_of_failed_children(run)
    else:
        # They are running only if another process executes them, or the one that did has died.
        for child in _locked(run.children.filter(status=Status.RUNNING)):
            if status == Status.PAUSED:
                _pause_with_family(child, reason)
            elif not is_owned(child):
                _release(child, Status.QUEUED)


def _close_pending_calls(run: Run) -> None:
    Signal.objects.filter(run=run).delete()
    Ask.objects.filter(run=run, status=Ask.Status.OPEN).update(status=Ask.Status.WITHDRAWN)
    unfinished = run.children.exclude(status__in=ENDED)
    unfinished.filter(started_at=None).update(status=Status.CANCELLED, finished_at=run.finished_at, seq=F("seq") + 1)
    for child in _locked(unfinished):
        _release(child, Status.CANCELLED)
    if run.parent_id:
        signal(run.parent_id, run.parent_node, run.parent_path)


def _fail_items_of_failed_children(run: Run) -> None:
    """Its owner does this as it goes, but cannot for the children that ended with the run, or just before a crash."""
    if run.loops and (failed := FailedChildren(run.pk, run.loops, Q())):
        for loop, name, number in failed.losses:
            run.loops[loop][name] -= number
        failed.save(run.seq)
        run.save(update_fields=["loops"])


def _set_caps(run: Run, caps: Caps) -> None:
    caps = caps.over(run.caps)
    run.max_tokens, run.max_cost = caps.max_tokens, caps.max_cost


def _refuse_if_ended(run: Run, done: str) -> None:
    if run.has_ended:
        raise Refusal(f"The run has ended as {run.status}, so it cannot be {done}. A retry reuses its results.")
