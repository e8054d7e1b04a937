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


class LeaseLost(JournalError):
    def __init__(self) -> None:
        super().__init__("Another process has taken over this run.")


@dataclass(frozen=True)
class Lease:
    run_id: uuid.UUID
    token: int
    resuming: bool
    """The run has had an owner before."""

    def update(self, **changes: Any) -> None:
        """Changes the run and renews the lease, or raises LeaseLost."""
        changes.setdefault("lease_until", term_end())
        if not Run.objects.filter(pk=self.run_id, lease_token=self.token).update(**changes):
            raise LeaseLost


def term_end() -> datetime:
    return timezone.now() + TERM


def take(run: Run, **changes: Any) -> Lease:
    """Makes this process the owner. The caller holds the run's row, and has seen that it has no other."""
    lease = Lease(run.pk, run.lease_token + 1, run.started_at is not None)
    Run.objects.filter(pk=run.pk).update(
        lease_owner=this_process(), lease_token=lease.token, lease_until=term_end(), seq=F("seq") + 1, **changes
    )
    return lease


@cache
def this_process() -> str:
    return _name(psutil.Process())


def is_owned(run: Run) -> bool:
    """A process that has died on this machine need not be waited for."""
    if not run.lease_until or run.lease_until < timezone.now():
        return False
    machine, pid, _ = run.lease_owner.rsplit(" ", 2)
    if machine != socket.gethostname():
        return True
    try:
        process = psutil.Process(int(pid))
        return process.status() != psutil.STATUS_ZOMBIE and _name(process) == run.lease_owner
    except psutil.NoSuchProcess:
        return False


def _name(process: psutil.Process) -> str:
    # The start time tells a process from a later one with the same id.
    return f"{socket.gethostname()} {process.pid} {process.create_time():.0f}"
