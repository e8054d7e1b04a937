"""Every change of a run's status."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from graph.problems import Refusal
from runtime.saved import plus
from runtime.tally import Tally
from runtime.usage import Caps
from studio.asks.models import Ask
from studio.cluster.dispatch import announce
from studio.execution import scripts
from studio.execution.leases import Lease, LeaseLost, is_owned, lock_family, owner_of, take, this_process
from studio.notifications.outbox import tell_of_run
from studio.runs.failed_children import FailedChildren
from studio.runs.models import ENDED, MOVING, Iteration, Run, Signal, Status
from studio.runs.provider_waits import ask_provider_now, leave_requests, review_batches
from studio.runs.status_chunks import mark_queued
from studio.runs.unwaited import unwaited_savings, unwaited_tallies
from studio.storage.references import keep_named

PAUSE, CANCEL = "pause", "cancel"
PAUSED_BY_HAND = "Someone paused it."
ABANDONED = "The process that ran it has stopped. Resume it to go on."


@contextmanager
def holding(run_id: uuid.UUID) -> Iterator[Run]:
    """A transaction with the run locked. Its family's root is locked first, so that relatives cannot deadlock."""
    with transaction.atomic():
        if ancestors := Run.objects.only("ancestry").get(pk=run_id).ancestors:
            lock_family(ancestors[0])
        yield locked(Run.objects.all()).get(pk=run_id)


def locked(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Locks the rows until the transaction ends, and leaves their large columns unread."""
    return runs.select_for_update(no_key=True).defer("inputs", "steps", "output", "variables")


def pause(run_id: uuid.UUID) -> None:
    with holding(run_id) as run:
        _refuse_if_ended(run, "paused")
        if run.status != Status.PAUSED and run.request != CANCEL:
            _request(run, PAUSE)


def pause_if_unfinished(run_id: uuid.UUID, reason: str) -> None:
    with holding(run_id) as run:
        if not run.has_ended and run.status != Status.PAUSED:
            _pause_with_family(run, reason)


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
        ask_provider_now(run)
        disown(run, Status.QUEUED)
        tell_workers(run)


def signal(run_id: uuid.UUID, node: str, path: str, *, restarts: bool = False) -> None:
    """Tells a run that a pending call has changed. If it is waiting it is queued, and so are its parents."""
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


def wake(run_id: uuid.UUID) -> None:
    """Tells a run that a provider batch has ended. It finds the rows itself, a few at a time."""
    signal(run_id, "", "")


def finish_now(run_id: uuid.UUID) -> None:
    """From here on the run calls at once. Its owner cancels its provider batches, and keeps what they had finished."""
    with holding(run_id) as run:
        _refuse_if_ended(run, "finished now")
        run.full_price = True
        run.save(update_fields=["full_price"])


def claim_child(parent: Lease, run_id: uuid.UUID) -> Lease | None:
    """None if it has nothing to do, or another process has it."""
    with holding(run_id) as run:
        parent.update()
        run.supervised = parent.supervised
        return claim(run) if run.status in (*MOVING, Status.PAUSED) and not is_owned(run) else None


def ready_child(parent: Lease, run_id: uuid.UUID) -> None:
    """Queues a paused child, for a worker to claim."""
    if Run.objects.filter(pk=run_id, status=Status.PAUSED).exists():
        with holding(run_id) as run:
            parent.update()
            if run.status == Status.PAUSED:
                disown(run, Status.QUEUED)


def claim_offered(run_id: uuid.UUID, parent_token: int) -> list[Lease]:
    """An offer holds while the child is queued and its parent has the same owner."""
    with suppress(Run.DoesNotExist), holding(run_id) as run:
        if run.status == Status.QUEUED and run.parent_id and _is_held(run.parent_id, parent_token):
            run.supervised = True
            return list(filter(None, [claim(run)]))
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
        return claim(run)


def pause_if_abandoned(run_id: uuid.UUID) -> None:
    with holding(run_id) as run:
        if run.status in MOVING and not (run.supervised or run.parent_id or is_owned(run)):
            abandon(run)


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
        disown(run, status, **results)
        keep_named(run, run.workspace_id, run.output, run.variables)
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


def abandon(run: Run) -> None:
    """For a run whose command or script has died. It is paused, or fails if only the script could go on with it."""
    if scripts.script_only(run.version.document):
        disown(run, Status.FAILED, error=f"{scripts.ABANDONED} {scripts.how_to_retry(run.pk)}")
    else:
        disown(run, Status.PAUSED, reason=ABANDONED)


def claim(run: Run) -> Lease | None:
    """Takes a locked run for this process. None if a pause or a cancel was still to be carried out."""
    if run.started_at or run.request or run.status != Status.QUEUED:
        disown(run, Status.QUEUED)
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
        disown(run, Status.QUEUED)


def disown(run: Run, status: str, *, reason: str = "", **results: Any) -> None:
    """Leaves the run with no owner and nothing running. A request that is still open decides the status."""
    if status not in ENDED and run.request == CANCEL:
        status, reason = Status.CANCELLED, ""
    elif status not in ENDED and run.request == PAUSE:
        status, reason = Status.PAUSED, run.reason or PAUSED_BY_HAND
    for column, value in results.items():
        setattr(run, column, value)
    has_changed, had_ended = status != run.status, run.has_ended
    run.status, run.reason, run.request, run.seq = status, reason, "", run.seq + 1
    run.lease_owner, run.lease_token, run.lease_until = "", run.lease_token + 1, None
    run.finished_at = run.finished_at if had_ended else timezone.now() if status in ENDED else None
    idle = ("running", "waiting") if status in ENDED else ("running",)
    run.loops = {loop: counts | dict.fromkeys(idle, 0) for loop, counts in run.loops.items()}
    run.in_flight = {}
    if run.loops and Iteration.objects.filter(run=run, status__in=idle).update(status="queued", seq=run.seq):
        mark_queued(run, idle)
    if status in ENDED and leave_requests(run):
        run.has_unread_answers = status == Status.CANCELLED and not run.parent_id
    if status in ENDED and not had_ended:
        run.tally = sum((tally for _, tally in unwaited_tallies(run.pk)), Tally(*run.tally)).numbers()
        run.saved = plus(run.saved, unwaited_savings(run.pk))
    run.save()
    if status in ENDED:
        _close_pending_calls(run)
        _fail_items_of_failed_children(run)
    else:
        # Children are running only if another process executes them, or the one that did has died.
        for child in locked(run.children.filter(status=Status.RUNNING)):
            if status == Status.PAUSED:
                _pause_with_family(child, reason)
            elif not is_owned(child):
                disown(child, Status.QUEUED)
    if has_changed and status not in MOVING:
        review_batches(run)
    if has_changed:
        tell_of_run(run)


def _close_pending_calls(run: Run) -> None:
    Signal.objects.filter(run=run).delete()
    Ask.objects.filter(run=run, status=Ask.Status.OPEN).update(status=Ask.Status.WITHDRAWN)
    unfinished = run.children.exclude(status__in=ENDED)
    unfinished.filter(started_at=None).update(status=Status.CANCELLED, finished_at=run.finished_at, seq=F("seq") + 1)
    for child in locked(unfinished):
        disown(child, Status.CANCELLED)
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
