"""Pruning, backing up and restoring happen one at a time, so that none takes a file from under another."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.files import locks

WAITING = "Waiting for another process, which is pruning, backing up or restoring this studio."


@contextmanager
def one_at_a_time(before_waiting: Callable[[str], object]) -> Iterator[None]:
    with (settings.HOME / "operations.lock").open("ab") as file:
        if not locks.lock(file, locks.LOCK_EX | locks.LOCK_NB):
            before_waiting(WAITING)
            locks.lock(file, locks.LOCK_EX)
        yield


@contextmanager
def unwinding_when_stopped() -> Iterator[None]:
    """Lets a command take back what it has half written, as after Ctrl-C. A signal that `nohup` ignores stays so."""
    stops = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    fatal = [each for each in stops if signal.getsignal(each) == signal.SIG_DFL]
    for each in fatal:
        signal.signal(each, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)
