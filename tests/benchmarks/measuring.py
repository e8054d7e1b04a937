"""A product to measure, and what its processes use."""

import itertools
import json
import os
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread

import psutil

from tests.model_server import ModelServer
from tests.product import Product

MEGABYTE = 2**20


@contextmanager
def new_product(model=None, postgres=None, redis=None):
    """On a home and a database of its own, with an administrator."""
    with tempfile.TemporaryDirectory() as folder:
        product = Product(Path(folder), model and model.url)
        if postgres:
            product.postgres, product.redis = postgres, redis
            product.env |= {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.new_database()}
        product.add_administrator()
        yield product


@dataclass
class Cost:
    seconds: float = 0
    megabytes: float = 0
    """The most resident memory, sampled every 20 ms. The system's own figure would include this process's."""
    cpu_seconds: float = 0


@contextmanager
def measuring(pid, *, with_children=False):
    """The time that the block takes, and the memory meanwhile of that process, or of the largest in its tree."""
    cost, process, done = Cost(), psutil.Process(pid), Event()

    def sample():
        children, turns = [], itertools.count()
        with suppress(psutil.NoSuchProcess):
            while not (cost.megabytes and done.wait(0.02)):
                # Finding them means going through all the machine's processes.
                if with_children and next(turns) % 25 == 0:
                    children = process.children(recursive=True)
                cost.megabytes = max(cost.megabytes, process.memory_info().rss / MEGABYTE)
                for child in children:
                    with suppress(psutil.NoSuchProcess):
                        cost.megabytes = max(cost.megabytes, child.memory_info().rss / MEGABYTE)

    sampler, began = Thread(target=sample), time.perf_counter()
    sampler.start()
    try:
        yield cost
    finally:
        cost.seconds = time.perf_counter() - began
        done.set()
        sampler.join()


def measured_command(product, arguments, output, *, with_children=True):
    """What a command cost, which prints to that file."""
    before = os.times()
    with (
        product.start(*arguments, stdout=output, stderr=subprocess.DEVNULL) as command,
        measuring(command.pid, with_children=with_children) as cost,
    ):
        command.wait()
    cost.cpu_seconds = sum(os.times()[2:4]) - sum(before[2:4])
    return cost


def run_command(product, document, inputs):
    """The result of the whole `run` command, and what it cost."""
    arguments = "run", product.file(document), "--inputs", product.file(inputs), "--json"
    with tempfile.TemporaryFile() as result:
        cost = measured_command(product, arguments, result, with_children=False)
        result.seek(0)
        return json.load(result), cost


def run_items(product, document, count, expected):
    """What `count` items cost, without the start-up: a run of one more, less the quickest of three runs of one."""

    def once(items):
        result, cost = run_command(product, document, {"rows": numbered(items)})
        assert result["output"] == expected(items), result.get("error")
        return cost

    start_up, whole = min((once(1) for _ in range(3)), key=lambda cost: cost.seconds), once(count + 1)
    return Cost(whole.seconds - start_up.seconds, whole.megabytes, whole.cpu_seconds - start_up.cpu_seconds)


def numbered(count):
    return [{"id": number, "name": f"n{number}"} for number in range(count)]


def stored_megabytes(product):
    return sum(path.stat().st_size for path in product.home.rglob("*") if path.is_file()) / MEGABYTE


def slow_model(seconds, **options):
    """A model server that takes this long over each answer."""

    def answer(prompt):
        time.sleep(seconds)
        return f"re: {prompt}"

    server = ModelServer(**options)
    server.answer = answer
    return server
