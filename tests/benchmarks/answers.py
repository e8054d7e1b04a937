"""What one answer costs the runner and the server together, in a run of 100,000 items against one of 10,000."""

import time
import uuid
from statistics import median

import psutil

from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import new_product, numbered
from tests.flows import ask, branch, each

SMALL, LARGE = 10_000, 100_000
ANSWERS = 15


def asking(condition, concurrency):
    edges = ["each:body -> pick", "pick:true -> check", "pick:false -> each", "check -> each"]
    body = branch("pick", condition), ask("check", "Is {{ item.name }} fine?")
    return each(*body, edges=edges, concurrency=concurrency, max_iterations=LARGE)


FLOWS = {
    "8 at once, a few items wait": asking(f"{{{{ loop_index <= {ANSWERS} }}}}", 8),
    "8 at once, all wait": asking("{{ true }}", 8),
    "One at a time, each asks": asking("{{ true }}", 1),
    "One at a time, near the end": asking(f"{{{{ loop_total - loop_index <= {ANSWERS + 1} }}}}", 1),
}


def until_waiting(product, after, every):
    """Gives the run's `seq`. It looks in the database, so that looking costs the studio nothing."""
    while not (found := product.sql(f"SELECT seq FROM runs_run WHERE status = 'waiting' AND seq > {after}")):
        time.sleep(every)
    return found[0][0]


def one_answer(document, count):
    """The median time until the run waits again, and the mean CPU time."""
    with new_product() as product, product.serving() as server:
        server.begin(document, {"rows": numbered(count)})
        seq, seconds = until_waiting(product, 0, 0.5), []
        processes = [psutil.Process(server.process.pid), server.runner]

        def cpu_seconds():
            return sum(sum(process.cpu_times()[:2]) for process in processes)

        before = cpu_seconds()
        for _ in range(ANSWERS):
            [(question,)] = product.sql("SELECT id FROM asks_ask WHERE status = 'open' LIMIT 1")
            began = time.perf_counter()
            server.post(f"/api/asks/{uuid.UUID(question)}/answer/", json={"answer": "yes"}).raise_for_status()
            seq = until_waiting(product, seq, 0.005)
            seconds.append(time.perf_counter() - began)
        return median(seconds), (cpu_seconds() - before) / ANSWERS


def main():
    for name, document in FLOWS.items():
        (_, small), (seconds, large) = (one_answer(document, count) for count in (SMALL, LARGE))
        figure(f"{name}: until the run waits again", 1000 * seconds, "ms")
        figure(f"{name}: CPU time against {SMALL:,} items", large / small, "times", most=1.5)
