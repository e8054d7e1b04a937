"""How quickly the API answers while 20 runs are going and 100 viewers read their sockets, five for each run.

First the runs make model calls of half a second, four at once each. Then they are loops of Text steps, which take all
the CPU that they can get. Requests go through the routes that pages use, ten a second, whether or not the last has been
answered.
"""

import asyncio
import json
import time
from itertools import cycle, islice
from statistics import median

import aiohttp

from tests.benchmarks.figures import figure, p95
from tests.benchmarks.measuring import new_product, slow_model
from tests.flows import flow, llm, loop, text
from tests.product import eventually

RUNS, VIEWERS_EACH, REQUESTS, PER_SECOND = 20, 5, 150, 10
ROUTES = ("runs/{}/overview/", "runs/{}/rows/", "runs/{}/map/", "runs/{}/iterations/?limit=20", "runs/", "flows/")
WORK = {
    "model calls": loop("each", 10**6, llm("say", "{{ loop_index }}"), concurrency=4, max_iterations=10**6),
    "Text steps": loop("each", 10**6, *(text(name, "{{ loop_index }}") for name in "abc"), max_iterations=10**6),
}


async def view(session, run_id, seen):
    async with session.ws_connect(f"/ws/runs/{run_id}/", max_msg_size=0) as socket:
        await socket.send_json({"watch": []})
        async for message in socket:
            seen.append(message.data)
            del seen[1:-1]


async def ask(session, delay, route):
    await asyncio.sleep(delay)
    began = time.perf_counter()
    async with session.get(f"/api/{route}", raise_for_status=True) as response:
        await response.read()
    return 1000 * (time.perf_counter() - began)


async def answer_times(server, run_ids):
    unlimited, seen = aiohttp.TCPConnector(limit=0), [[] for _ in run_ids * VIEWERS_EACH]
    async with aiohttp.ClientSession(server.url, headers=server.login, connector=unlimited) as session:
        viewers = [asyncio.create_task(view(session, *each)) for each in zip(cycle(run_ids), seen)]
        await asyncio.to_thread(eventually, lambda: all(seen))
        routes = islice((route.format(run_id) for run_id in cycle(run_ids) for route in ROUTES), REQUESTS)
        times = await asyncio.gather(*(ask(session, n / PER_SECOND, route) for n, route in enumerate(routes)))
        assert all(viewer.cancel() for viewer in viewers), "a viewer lost its socket"
        await asyncio.wait(viewers)
    assert all(done(messages[-1]) > done(messages[0]) for messages in seen), "a viewer saw its run stand still"
    return times


def done(message):
    return json.loads(message)["loops"]["each"]["succeeded"]


def main():
    for name, work in WORK.items():
        with slow_model(0.5) as model, new_product(model) as product, product.serving() as server:
            run_ids = [server.begin(flow(work, name=f"Flow {number}")) for number in range(RUNS)]
            for run_id in run_ids:
                eventually(lambda: server.run(run_id)["loops"])  # noqa: B023 (it is called at once)
            times = asyncio.run(answer_times(server, run_ids))
        figure(f"Runs of {name}: the median", median(times), "ms")
        figure(f"Runs of {name}: the 95th percentile", p95(times), "ms", most=250)
