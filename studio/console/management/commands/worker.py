import asyncio
import logging
import os
import signal
import socket
import threading
from typing import Any

from django.conf import settings

from graph.problems import Refusal
from studio.cluster import dispatch
from studio.command import StudioCommand
from studio.environment import SAVING_SECONDS
from studio.workers.runner import Runner

logger = logging.getLogger(__name__)

# Messages start the runs. The sweep finds those whose message was lost, or whose worker has died.
SWEEP_SECONDS = 1


class Command(StudioCommand):
    help = "A Celery worker, which advances the runs of a studio on several machines. Start one for each core."

    def perform(self, **options: Any) -> int:
        if not settings.REDIS_URL:
            raise Refusal("A worker needs REDIS_URL. On one machine, `serve` advances the runs itself.")
        asyncio.run(self._work())
        logger.info("The worker has stopped.")
        return 0

    async def _work(self) -> None:
        runner = Runner(SWEEP_SECONDS)
        signals: list[int] = []

        def stop(number: int, frame: object) -> None:
            signals.append(number)
            is_forced = len(signals) > 1
            deadline = threading.Timer(SAVING_SECONDS + (0 if is_forced else settings.STOP_SECONDS), _leave)
            deadline.daemon = True
            deadline.start()
            dispatch.stop_consuming()
            runner.stop()
            if is_forced:
                runner.abandon_calls()

        def ready() -> None:
            logger.info("The worker is taking runs from Redis.")

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)
        dispatch.consume(runner.advance, ready)
        machine, pid = socket.gethostname(), os.getpid()
        self.result({"machine": machine, "pid": pid}, f"A Loop Studio worker is running: process {pid} on {machine}.")
        await runner.work()


def _leave() -> None:
    """If the database is out of reach."""
    logger.error("The worker stops without handing its runs back. Others take them over.")
    os._exit(1)
