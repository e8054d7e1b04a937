"""Whether downloading a run takes the server more memory as the run grows.

    python -m tests.benchmarks.export_memory [ITEMS]

Stores a run of ITEMS items (100,000 by default) and one of a tenth as many. For each format a new studio serves a run
of 100 items first, so that everything is loaded, and then these two. The figure is how far the serving process's
resident memory, sampled every 10 ms, rose above what it was after the small run. The bodies are counted and thrown
away. Exits with 1 if the large run took over 20 MB more than the other.
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from tests.benchmarks.big_run import store_big_run
from tests.product import Product

ALLOWED_GROWTH = 20 * 2**20


def download(server, run_id, format):
    with server.stream("GET", f"/api/runs/{run_id}/export/?format={format}", timeout=None) as response:
        return sum(map(len, response.raise_for_status().iter_bytes()))


def measure(server, run_id, format):
    """The bytes, the seconds and the most memory."""
    process, started, peak = psutil.Process(server.process.pid), time.perf_counter(), 0
    with ThreadPoolExecutor(1) as pool:
        size = pool.submit(download, server, run_id, format)
        while not size.done():
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    return size.result(), time.perf_counter() - started, peak


def main(items=100_000):
    with tempfile.TemporaryDirectory() as folder:
        product = Product(Path(folder))
        product.add_administrator()
        warm_up, runs = store_big_run(product, 100), {n: store_big_run(product, n) for n in (items // 10, items)}
        print(f"{'format':<8}{'rows':>10}{'file, MB':>10}{'seconds':>10}{'memory, +MB':>13}")
        growths = []
        for format in ("xlsx", "csv", "jsonl"):
            with product.serving() as server:
                download(server, warm_up, format)
                before, peaks = psutil.Process(server.process.pid).memory_info().rss, []
                for rows, run_id in runs.items():
                    size, seconds, peak = measure(server, run_id, format)
                    print(
                        f"{format:<8}{rows:>10,}{size / 2**20:>10.1f}{seconds:>10.1f}{(peak - before) / 2**20:>13.1f}"
                    )
                    peaks.append(peak)
            growths.append(peaks[1] - peaks[0])
    return max(growths) > ALLOWED_GROWTH


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
