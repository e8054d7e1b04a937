"""Saving a correction and then opening the Corrected filter, in a run of 100,000 items against one of 100.

Each run is of a flow of its own, whose Model step chooses among the values of one of the sheet's columns. Forty rows,
spread evenly, are corrected in turn in both, so no answer is one that the server had kept. The times are medians.
"""

import json
import time
from statistics import median

from tests.benchmarks.big_run import TOPICS, sheet
from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import new_product, run_command
from tests.flows import each, llm, text
from tests.model_server import ModelServer

SMALL, LARGE, CORRECTED, MANY = 100, 100_000, 40, 1_000
SCHEMA = {"type": "object", "properties": {"topic": {"enum": "{{ rows | map(attribute='category') }}"}}}


def tagging(items):
    body = llm("tag", "{{ item.text }}", schema=SCHEMA), text("say", "About {{ tag.topic }}")
    return each(*body, concurrency=50, max_iterations=LARGE) | {"name": f"Of {items}"}


def milliseconds(request, *arguments, **options):
    began = time.perf_counter()
    answer = request(*arguments, **options).raise_for_status().json()
    return 1000 * (time.perf_counter() - began), answer


def save(server, run, index):
    cell = {"index": index, "node": "tag", "field": "topic", "value": TOPICS[1]}
    return milliseconds(server.post, f"/api/runs/{run}/corrections/", json=cell)[0]


def open_filter(server, run, count):
    took, page = milliseconds(server.get, f"/api/runs/{run}/rows/", params={"only": "corrected", "limit": 20})
    assert page["count"] == count
    return took


def main():
    with ModelServer() as model, new_product(model) as product:
        model.answer = lambda prompt: json.dumps({"topic": TOPICS[0]})
        runs = {
            items: run_command(product, tagging(items), {"rows": sheet(items)})[0]["id"] for items in (SMALL, LARGE)
        }
        times = {items: [] for items in runs}
        with product.serving() as server:
            for number in range(CORRECTED):
                for items, run in runs.items():
                    index = number * (items // CORRECTED)
                    times[items].append((save(server, run, index), open_filter(server, run, number + 1)))
            for index in range(1, MANY - CORRECTED + 1):
                last = save(server, runs[LARGE], index)
            with_many = last, open_filter(server, runs[LARGE], MANY)
    for at, name in enumerate(("Save a correction", "Open the Corrected filter")):
        small, large = (median(each[at] for each in times[items]) for items in (SMALL, LARGE))
        figure(f"{name} ({small:.3g} ms with {SMALL} items)", large, "ms", most=round(1.25 * small, 1))
        figure(f"The same, once {MANY:,} rows are corrected", with_many[at], "ms")
    figure("A run's first correction, which reads the choices from the sheet", times[LARGE][0][0], "ms")
