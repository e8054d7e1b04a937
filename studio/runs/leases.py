"""A run has one owner at a time. Every write of the owner's checks a token that the next owner changes."""

import socket
import uuid
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Any

import psutil
from django.db.models import F
from django.utils import timezone

from runtime.errors import JournalError
from studio.runs.models import Run

TERM = timedelta(seconds=20)
# A process's start time, as the system reports it, moves when the clock is adjusted.
CLOCK_SLACK = 2


class LeaseLost(JournalError):
    def __init__(self) -> None:
        super().__init__("Another process has taken over this run.")


@dataclass(frozen=True)
class Lease:
    run_id: uuid.UUID
    token: int
    resuming: bool
    """The run has had an owner before."""
    supervised: bool

    def update(self, **changes: Any) -> None:
        """Changes the run and renews the lease, or raises LeaseLost."""
        changes.setdefault("lease_until", term_end())
        if not Run.objects.filter(pk=self.run_id, lease_token=self.token).update(**changes):
            raise LeaseLost


def term_end() -> datetime:
    return timezone.now() + TERM


def take(run: Run, **changes: Any) -> Lease:
    """Makes this process the owner. The caller holds the run's row, and has seen that it has no other."""
    lease = Lease(run.pk, run.lease_token + 1, run.started_at is not None, run.supervised)
    Run.objects.filter(pk=run.pk).update(
        lease_owner=this_process(), lease_token=lease.token, lease_until=term_end(), seq=F("seq") + 1, **changes
    )
    return lease


@cache
def this_process() -> str:
    # The start time tells a process from a later one with the same id.
    process = psutil.Process()
    return f"{socket.gethostname()} {process.pid} {process.create_time():.0f}"


def is_owned(run: Run) -> bool:
    """A process that has died on this machine need not be waited for."""
    if not run.lease_until or run.lease_until < timezone.now():
        return False
    machine, pid, born = run.lease_owner.rsplit(" ", 2)
    if machine != socket.gethostname():
        return True
    try:
        process = psutil.Process(int(pid))
        return process.status() != psutil.STATUS_ZOMBIE and abs(process.create_time() - int(born)) < CLOCK_SLACK
    except psutil.NoSuchProcess:
        return False
