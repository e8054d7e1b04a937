"""Model calls that are each on disk before the next, beside a bare asyncio script that records nothing.

Run as a module with a model server's address, this is that script.
"""

import asyncio
import subprocess
import sys
import time

from openai import AsyncOpenAI, DefaultAioHttpClient

from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import new_product, run_items, slow_model
from tests.flows import each, llm

CALLS, AT_ONCE, LATENCY, ROUNDS = 2000, 50, 0.2, 2
GREETING = each(llm("greet", "Greet {{ item.id }}"), concurrency=AT_ONCE, max_iterations=10**6)


def answers(count):
    return [f"re: Greet {number}" for number in range(count)]


async def bare_seconds(url):
    slots, began = asyncio.Semaphore(AT_ONCE), time.perf_counter()
    async with AsyncOpenAI(base_url=url, api_key="key", http_client=DefaultAioHttpClient()) as client:

        async def greet(number):
            async with slots:
                messages = [{"role": "user", "content": f"Greet {number}"}]
                reply = await client.chat.completions.create(model="test-model", messages=messages)
            return reply.choices[0].message.content

        assert await asyncio.gather(*map(greet, range(CALLS))) == answers(CALLS)
    return time.perf_counter() - began


def main():
    bare, ours = [], []
    with slow_model(LATENCY) as model, new_product(model) as product:
        for _ in range(ROUNDS):
            bare.append(float(subprocess.check_output([sys.executable, "-m", __name__, model.url], env=product.env)))
            ours.append(run_items(product, GREETING, CALLS, answers))
    best = min(ours, key=lambda cost: cost.seconds)
    figure("The bare script", min(bare), "s")
    figure("Loop Studio", best.seconds, "s")
    figure("Loop Studio, against the script", best.seconds / min(bare), "times", most=1.05)
    figure("CPU time for each call", 1000 * best.cpu_seconds / CALLS, "ms")


if __name__ == "__main__":
    print(asyncio.run(bare_seconds(sys.argv[1])))
