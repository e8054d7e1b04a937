"""How long Insight and Compare take on a large stored run, and how much the server grows.

    python -m tests.benchmarks.insight [ITEMS]

It stores two runs of `big_run.py`, of 100,000 items by default, and asks a real `serve` for each view over HTTP. A time
is the first answer's, since that is the one that people wait for. The CPU time is the server's.
"""

import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.benchmarks.big_run import store_big_run
from tests.product import Product


def views(other):
    labels = {"column": "step.sort.topic", "expected": "item.category"}
    return {
        "Insight: a column of labels": ("insight", {"column": "step.sort.topic"}),
        "Insight: with agreement": ("insight", labels),
        "Insight: a histogram": ("insight", {"column": "step.share"}),
        "Insight: all values different": ("insight", {"column": "step.reply", "expected": "item.text"}),
        "Compare: the first page": ("compare", {"against": other, "limit": 50, **labels}),
        "Compare: another page": ("compare", {"against": other, "limit": 50, "show": "all", "offset": 50, **labels}),
    }


def main(items):
    with tempfile.TemporaryDirectory() as folder:
        product = Product(Path(folder))
        product.add_administrator()
        other, run = store_big_run(product, items), store_big_run(product, items)
        with product.serving() as server:
            process = psutil.Process(server.process.pid)
            server.get(f"/api/runs/{run}/overview/").raise_for_status()
            resident = process.memory_info().rss
            print(f"{items:,} items")
            for name, (route, query) in views(other).items():
                began, cpu = time.perf_counter(), sum(process.cpu_times()[:2])
                server.get(f"/api/runs/{run}/{route}/", params=query).raise_for_status()
                took, cpu = time.perf_counter() - began, sum(process.cpu_times()[:2]) - cpu
                grown = (process.memory_info().rss - resident) / 2**20
                print(f"{name:32} {took:6.2f} s  {cpu:6.2f} s of CPU  {grown:+5.0f} MB in all")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
