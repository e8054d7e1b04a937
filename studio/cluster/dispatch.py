"""Celery carries one message to the workers: advance this run.

It may be lost, late or repeated. The run's lease decides who has it, and a sweep finds what nobody was told of.
"""

import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction

from studio.cluster.redis_thread import REST_SECONDS, TIMEOUTS, redis_thread

if TYPE_CHECKING:
    from celery import Celery  # type: ignore[import-untyped]

TASK = "loopstudio.advance"

Advance = Callable[[uuid.UUID, int | None], object]
"""Gets the run and, if it is a child, the token of the lease under which its parent offered it."""


def announce(run_id: uuid.UUID) -> None:
    """Tells the workers, if there are any, of a queued run, once the transaction has been committed."""
    if settings.REDIS_URL:
        transaction.on_commit(lambda: send(run_id, None))


def send(run_id: uuid.UUID, parent_token: int | None) -> "Future[bool | None]":
    return redis_thread.ask(lambda: bool(_app().send_task(TASK, [str(run_id), parent_token])))


def consume(advance: Advance, when_ready: Callable[[], object]) -> None:
    """Starts a Celery worker on a thread of its own, which leaves signals and the main thread to the runs."""
    app = _app()

    @app.task(name=TASK)  # type: ignore[untyped-decorator]
    def hand_over(run_id: str, parent_token: int | None) -> None:
        advance(uuid.UUID(run_id), parent_token)

    def work() -> None:
        while True:
            # It returns only after an error that it has logged, such as a refused password.
            app.WorkController(
                pool="solo",
                concurrency=1,
                ready_callback=lambda consumer: when_ready(),
                without_heartbeat=True,
                without_gossip=True,
                without_mingle=True,
            ).start()
            time.sleep(REST_SECONDS)

    threading.Thread(target=work, name="celery", daemon=True).start()


def stop_consuming() -> None:
    from celery.worker import state  # type: ignore[import-untyped]

    state.should_stop = 0


@cache
def _app() -> "Celery":
    from celery import Celery

    # Without its Django fixup, which would run the system checks and reconnect to the database around each task.
    app = Celery("loopstudio", broker=settings.REDIS_URL, fixups=[])
    app.conf.update(
        task_default_queue="loopstudio",
        task_ignore_result=True,
        task_publish_retry=False,
        # One at a time, acknowledged on arrival, so that idle workers take turns.
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_max_retries=None,
        # Here `max_retries` is for sending, which would otherwise try to connect for ever.
        broker_transport_options={**TIMEOUTS, "max_retries": 0},
    )
    return app
