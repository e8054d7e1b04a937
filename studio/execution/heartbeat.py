"""Renews this process's leases and polls for what is asked of its runs, on a thread that no busy run can hold up."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from django import db
from django.utils import timezone

from runtime.records import ItemPath
from studio.execution.leases import TERM, Lease, LeaseLost
from studio.runs.models import Run
from studio.runs.watchers import followed_by

# Well inside the second within which a pause or a cancel takes hold.
POLL_SECONDS = 0.1
LOST, SIGNALLED = "lost", "signalled"


@dataclass
class Listener:
    """`on_event` and `on_watch` are called on the heartbeat's thread."""

    on_event: Callable[[str], object]
    """Gets "pause", "cancel", SIGNALLED or LOST, perhaps more than once."""
    on_watch: Callable[[list[ItemPath] | None], object]
    """Gets the items that viewers follow, whenever that changes."""
    signals: int = 0
    followed: list[ItemPath] | None = None


class Heartbeat:
    def __init__(self) -> None:
        self._listeners: dict[Lease, Listener] = {}
        self._changed = threading.Condition()
        self._thread: threading.Thread | None = None

    @contextmanager
    def renewing(self, lease: Lease, listener: Listener) -> Iterator[None]:
        with self._changed:
            self._listeners[lease] = listener
            self._changed.notify()
            if self._thread is None:
                self._thread = threading.Thread(target=self._keep_polling, name="leases", daemon=True)
                self._thread.start()
        try:
            yield
        finally:
            with self._changed:
                del self._listeners[lease]

    def _keep_polling(self) -> None:
        while True:
            time.sleep(POLL_SECONDS)
            with self._changed:
                self._changed.wait_for(lambda: self._listeners)
                leases = list(self._listeners)
            # If the database stays out of reach, the run's next write holds it up.
            with suppress(db.Error):
                self._poll(leases)

    def _poll(self, leases: list[Lease]) -> None:
        runs = Run.objects.only("request", "signals", "watchers", "lease_token", "lease_until").in_bulk(
            [lease.run_id for lease in leases]
        )
        due = []
        with self._changed:
            for lease in self._listeners.keys() & leases:
                run, listener = runs.get(lease.run_id), self._listeners[lease]
                if run is None or run.lease_token != lease.token:
                    listener.on_event(LOST)
                    continue
                if run.request:
                    listener.on_event(run.request)
                if run.signals != listener.signals:
                    listener.signals = run.signals
                    listener.on_event(SIGNALLED)
                if (followed := followed_by(run.watchers)) != listener.followed:
                    listener.followed = followed
                    listener.on_watch(followed)
                if run.lease_until and run.lease_until - timezone.now() < TERM * 0.75:
                    due.append(lease)
        for lease in due:
            with suppress(LeaseLost):
                lease.update()


heartbeat = Heartbeat()
