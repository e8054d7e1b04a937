"""Pruning, backing up and restoring happen one at a time, so that none takes a file from under another."""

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
