"""The one thread that talks to Redis. Nothing of value lives there, so nothing waits for a Redis that is away."""

import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

logger = logging.getLogger(__name__)

T = TypeVar("T")

TIMEOUTS = {"socket_timeout": 2, "socket_connect_timeout": 2}
# After a failure, requests are dropped for this long, so that they do not each wait for a timeout.
REST_SECONDS = 1


class RedisThread:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "redis")
        self._failed_at = -math.inf

    def ask(self, request: Callable[[], T]) -> "Future[T | None]":
        """Its result is None if Redis could not be used."""
        return self._thread.submit(self._try, request)

    def _try(self, request: Callable[[], T]) -> T | None:
        from kombu.exceptions import OperationalError
        from redis import RedisError

        if time.monotonic() < self._failed_at + REST_SECONDS:
            return None
        try:
            return request()
        except (RedisError, OperationalError, OSError) as error:
            self._failed_at = time.monotonic()
            logger.warning("Redis cannot be used for now. Runs go on without it. %s", error)
            return None


redis_thread = RedisThread()
