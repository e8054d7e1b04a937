"""Keeps two runs from doing the same work side by side, as after a double click or a request that was sent again.

Runs are duplicates if they have the same version, inputs and options. A child run, a trigger's run and a run with an
idempotency key are each asked for on purpose, so they are nobody's duplicate.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet

from graph.problems import Conflict, Refusal
from studio.asks.models import waiting_for
from studio.execution.starting.repeats import refuse_if_going
from studio.runs.models import MOVING, Run, Status


class KeyReused(Refusal):
    pass


def started_before(new: Run) -> Run | None:
    """The run that has the idempotency key of this unsaved one. Hold the flow's lock."""
    if not new.idempotency_key:
        return None
    same_key = Run.objects.filter(flow=new.flow_id, idempotency_key=new.idempotency_key)
    first = same_key.first()
    if first and not _asked_alike(same_key, new).exists():
        raise KeyReused("This Idempotency-Key was used with other inputs. Send a new key.")
    return first


def refuse_duplicate(run: Run) -> None:
    """Raises Conflict while a duplicate of the run is going or waiting. Hold the flow's lock."""
    if run.parent_id or run.trigger_event or run.idempotency_key:
        return
    unfinished = Run.summaries().filter(version=run.version_id, status__in=[*MOVING, Status.WAITING])
    others = unfinished.filter(parent=None, trigger_event="", idempotency_key="").exclude(pk=run.pk)
    for other in _asked_alike(others, run):
        if other.starting_notation != run.starting_notation:
            continue
        refuse_if_going(other)
        if waiting_for(other) == "provider":
            raise Conflict(
                f"Run {other.number} does the same, and is waiting for its provider's batch. This would pay for its "
                "calls again. Wait for it, finish it now, or cancel it.",
                run=str(other.pk),
            )
        if other.status == Status.WAITING:
            raise Conflict(
                f"Run {other.number} does the same, and is waiting for an answer. This would pay for its calls and ask "
                "its questions again. Answer them, or cancel that run.",
                run=str(other.pk),
            )


@contextmanager
def resuming(run: Run) -> Iterator[None]:
    """The transaction in which to resume a run's family. A duplicate may have been started while it was paused."""
    with transaction.atomic():
        if not run.has_ended:
            run.flow.lock()
            if paused := Run.objects.filter(pk=run.root_id, status=Status.PAUSED).first():
                refuse_duplicate(paused)
        yield


def _asked_alike(runs: QuerySet[Run], run: Run) -> QuerySet[Run]:
    return runs.filter(inputs=run.inputs, batch=run.batch, trial=run.trial, sample=run.sample, target=run.target)
