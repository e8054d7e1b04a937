"""Whether downloads and pages of rows take the server more memory as the run, or its values, grow.

For each figure a new studio serves a run of 100 items first, so that everything is loaded. The figure is how far the
serving process's memory then rose. The bodies are read and thrown away.
"""

import random

from tests.benchmarks.big_run import big_run, shared_product
from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import measuring, new_product
from tests.flows import each, llm
from tests.model_server import ModelServer

ITEMS = 100_000
DOWNLOADS = {
    "XLSX": {"format": "xlsx"},
    "CSV": {"format": "csv"},
    "JSON Lines": {"format": "jsonl"},
    "CSV, searched and sorted": {"search": "message", "sort": "-item.text"},
}
LONG_VALUE = 500_000


def fetch(server, run_id, route, query):
    address = f"/api/runs/{run_id}/{route}/"
    with measuring(server.process.pid) as cost, server.stream("GET", address, params=query, timeout=None) as response:
        assert sum(map(len, response.raise_for_status().iter_bytes()))
    return cost


def measure(name, product, runs, route, query, most=20):
    with product.serving() as server:
        small, large = (fetch(server, run_id, route, query) for run_id in runs)
    figure(f"{name}: time", large.seconds, "s")
    figure(f"{name}: rise in memory", large.megabytes - small.megabytes, "MB", most=most)


def long_values():
    """Each of 100 items, its prompt and its answer is half a megabyte of text of its own."""
    with ModelServer() as model, new_product(model) as product:
        lists = ([random.Random(n).randbytes(size // 2).hex() for n in range(100)] for size in (10, LONG_VALUE))
        runs = [product.run(each(llm("say", "{{ item }}")), {"rows": rows})["id"] for rows in lists]
        measure("A page of 100 rows of 1.5 MB", product, runs, "rows", {"limit": 100})
        # Writing a row of CSV takes several copies of it, at four bytes for a character.
        measure("The same as CSV", product, runs, "export", {}, most=40)


def main():
    runs = big_run(100), big_run(ITEMS)
    for name, query in DOWNLOADS.items():
        measure(name, shared_product(), runs, "export", query)
    long_values()
