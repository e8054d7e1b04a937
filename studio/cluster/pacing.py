"""A connection's last minute of requests, and each model's hold after a 429, in Redis and by Redis's clock."""

import asyncio
import hashlib
import json
import math
import uuid
from concurrent.futures import Future
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from django.conf import settings

from runtime.network.ledger import Full, Paced
from runtime.network.pace import MINUTE, Hold, Limits, Sent
from studio.cluster.redis_thread import TIMEOUTS, redis_thread

if TYPE_CHECKING:
    from redis.commands.core import Script

# Another process's answer can free tokens at any time, and nothing tells this one.
LOOK_AGAIN_SECONDS = 0.5


class RedisLedger:
    def __init__(self, connection: Paced) -> None:
        # The account holds the key.
        account = hashlib.sha256(json.dumps(connection.account).encode()).hexdigest()
        self._prefix = f"loopstudio:pace:{account}"
        self._name = uuid.uuid4().hex

    async def book(self, sent: Sent, limits: Limits) -> Full | Hold | None:
        answer = await asyncio.wrap_future(
            self._call("book", sent, sent.tokens, limits.requests or 0, limits.tokens or 0)
        )
        match answer:
            case [milliseconds]:
                return Full(min(milliseconds / 1000, LOOK_AGAIN_SECONDS))
            case [milliseconds, gap]:
                return Hold(milliseconds / 1000, float(gap))
        return None

    def correct(self, sent: Sent, tokens: int) -> None:
        self._call("correct", sent, tokens)

    def refused(self, sent: Sent, hold: Hold) -> None:
        self._call("refused", sent, math.ceil(hold.seconds * 1000), hold.gap)

    def _call(self, action: str, sent: Sent, *numbers: float) -> "Future[Any]":
        arguments: list[str | float] = [action, f"{self._name}:{sent.number}", round(MINUTE * 1000), *numbers]
        keys = [f"{self._prefix}:{part}" for part in ("times", "tokens", f"hold:{json.dumps(sent.model)}")]
        return redis_thread.ask(lambda: _script(settings.REDIS_URL)(keys, arguments))


@cache
def _script(url: str) -> "Script":
    import redis

    return redis.Redis.from_url(url, **TIMEOUTS).register_script(files(__package__).joinpath("pacing.lua").read_text())
