"""Whether downloading a run takes the server more memory as the run grows.

For each format a new studio serves a run of 100 items first, so that everything is loaded. The figure is how far the
serving process's memory then rose. The bodies are read and thrown away.
"""

from tests.benchmarks.big_run import big_run, shared_product
from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import measuring

ITEMS = 100_000
FORMATS = {"xlsx": "XLSX", "csv": "CSV", "jsonl": "JSON Lines"}


def download(server, run_id, format):
    address = f"/api/runs/{run_id}/export/?format={format}"
    with measuring(server.process.pid) as cost, server.stream("GET", address, timeout=None) as response:
        assert sum(map(len, response.raise_for_status().iter_bytes()))
    return cost


def main():
    runs = big_run(100), big_run(ITEMS)
    for format, name in FORMATS.items():
        with shared_product().serving() as server:
            small, large = (download(server, run_id, format) for run_id in runs)
        figure(f"{name}: time", large.seconds, "s")
        figure(f"{name}: rise in memory", large.megabytes - small.megabytes, "MB", most=20)
