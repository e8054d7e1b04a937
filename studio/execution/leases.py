"""A run has one owner at a time. Every write of the owner's checks a token that the next owner changes."""

import math
import socket
import time
import uuid
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

import psutil
from django.db.models import F
from django.utils import timezone

from runtime.errors import JournalError
from studio.runs.models import Run

TERM = timedelta(seconds=20)
# One death may be a power cut. After this many, a run goes on in a child process: see `studio.workers.quarantine`.
QUARANTINE_AFTER = 2
# A process's start time, as the system reports it, moves when the clock is adjusted.
CLOCK_SLACK = 2
# Nobody can renew a lease while the database is away, so owners get this long to do so once it is back.
REPRIEVE_SECONDS = 3

_outage_at = -math.inf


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
    is_child: bool
    deaths: int

    def update(self, **changes: Any) -> None:
        """Changes the run and renews the lease, or raises LeaseLost."""
        changes.setdefault("lease_until", term_end())
        if not Run.objects.filter(pk=self.run_id, lease_token=self.token).update(**changes):
            raise LeaseLost


def term_end() -> datetime:
    return timezone.now() + TERM


def take(run: Run, **changes: Any) -> Lease:
    """Makes this process the owner. The caller holds the run's row, and has seen that it has no other."""
    resuming, is_child = run.started_at is not None, run.parent_id is not None
    lease = Lease(run.pk, run.lease_token + 1, resuming, run.supervised, is_child, run.deaths)
    Run.objects.filter(pk=run.pk).update(
        lease_owner=this_process(), lease_token=lease.token, lease_until=term_end(), seq=F("seq") + 1, **changes
    )
    return lease


def lock_family(top_run: uuid.UUID) -> None:
    """Comes first in any transaction that locks more than one run of a family, so that no two can deadlock."""
    list(Run.objects.select_for_update(no_key=True).filter(pk=top_run).values_list("pk"))


def note_outage() -> None:
    global _outage_at
    _outage_at = time.monotonic()


@cache
def this_process() -> str:
    # The start time tells a process from a later one with the same id.
    process = psutil.Process()
    return f"{_this_machine()} {process.pid} {process.create_time():.0f}"


@cache
def _this_machine() -> str:
    """Two machines or containers can have one name, so on Linux it also says which set of process ids this is."""
    boot, ids = Path("/proc/sys/kernel/random/boot_id"), Path("/proc/self/ns/pid")
    which = f"/{boot.read_text()[:8]}.{ids.stat().st_ino}" if boot.exists() and ids.exists() else ""
    return socket.gethostname() + which


def owner_of(run: Run) -> str:
    machine, pid, _ = run.lease_owner.rsplit(" ", 2)
    return f"process {pid} on {machine.partition('/')[0]}"


def is_owned(run: Run) -> bool:
    """A process that has died on this machine need not be waited for."""
    if not run.lease_until or (run.lease_until < timezone.now() and time.monotonic() > _outage_at + REPRIEVE_SECONDS):
        return False
    return not has_died(run.lease_owner)


def has_died(owner: str) -> bool:
    """`owner` is what `this_process` gave. Of a process on another machine, nothing is known."""
    machine, pid, born = owner.rsplit(" ", 2)
    if machine != _this_machine():
        return False
    try:
        process = psutil.Process(int(pid))
        return process.status() == psutil.STATUS_ZOMBIE or abs(process.create_time() - int(born)) >= CLOCK_SLACK
    except psutil.NoSuchProcess:
        return True
