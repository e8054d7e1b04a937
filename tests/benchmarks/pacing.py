"""How close pacing comes to the least possible time, against servers that allow 600 requests a minute.

1,000 items, 50 at once, 200 ms a call. The cases mostly wait, so they overlap, and all take under three minutes.
The least time is that of a client that knows the server's state and costs nothing. Where a limit is configured,
that client keeps to it too. Each figure is the worse of two cases, with and without Retry-After.
"""

import asyncio
import heapq
import time
from collections.abc import Callable
from itertools import product

from runtime.connections import Connection, Models
from runtime.models.clients import client_for
from runtime.models.loading import load_prices
from runtime.network.clients import close_clients
from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import slow_model
from tests.flows import each, llm
from tests.model_server import FixedWindow, RateLimit, SlidingWindow, TokenBucket
from tests.runtime.model_runs import run_with

ITEMS, CONCURRENCY, LATENCY, PER_MINUTE = 1000, 50, 0.2, 600
TARGET = 1.1
# Keeps one case's opening burst from slowing another's.
STAGGER = 3
SERVERS: dict[str, Callable[[], RateLimit]] = {
    "token bucket of 10": lambda: TokenBucket(PER_MINUTE, burst=10),
    "fixed second": lambda: FixedWindow(PER_MINUTE // 60, seconds=1),
    "sliding minute": lambda: SlidingWindow(PER_MINUTE),
    "fixed minute": lambda: FixedWindow(PER_MINUTE),
    "token bucket of 600": lambda: TokenBucket(PER_MINUTE, burst=PER_MINUTE),
}


def least_time(limit: RateLimit, configured: int | None) -> float:
    free_at = [0.0] * CONCURRENCY
    sent: list[float] = []
    now = 0.0
    for _ in range(ITEMS):
        now = max(now, heapq.heappop(free_at))
        if configured and len(sent) >= configured:
            now = max(now, sent[-configured] + 60)
        while wait := limit(now):
            now += wait + 1e-9
        sent.append(now)
        heapq.heappush(free_at, now + LATENCY)
    return now + LATENCY


async def measure(position: int, name: str, configured: int | None, retry_after: bool) -> float:
    await asyncio.sleep(position * STAGGER)
    with slow_model(LATENCY, limit=SERVERS[name](), retry_after=retry_after) as server:
        connection = Connection("paced", server.url, model="test-model", requests_per_minute=configured)
        await client_for(connection)
        await load_prices(connection)
        rows = [f"item {number}" for number in range(ITEMS)]
        document = each(llm("ask", "{{ item }}", max_retries=0), concurrency=CONCURRENCY)
        began = time.monotonic()
        outcome = await run_with(Models(connection), document, rows)
        took = time.monotonic() - began
    assert outcome.output == [f"re: {row}" for row in rows], outcome.error or outcome.reason
    return took / least_time(SERVERS[name](), configured)


async def measure_all(cases: list[tuple[str, int | None, bool]]) -> list[float]:
    try:
        return await asyncio.gather(*(measure(position, *case) for position, case in enumerate(cases)))
    finally:
        await close_clients()


def main() -> None:
    cases = list(product(SERVERS, (PER_MINUTE, None), (True, False)))
    ratios = dict(zip(cases, asyncio.run(measure_all(cases)), strict=True))
    for name, configured in product(SERVERS, (PER_MINUTE, None)):
        worse = max(ratios[name, configured, True], ratios[name, configured, False])
        figure(f"A {name}, with the limit {'set' if configured else 'unknown'}", worse, "times", most=TARGET)
