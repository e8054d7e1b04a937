"""Whether a run is slower in the studio, with someone watching, than from the command line.

The viewer reads the run's socket, and fetches the table's first page and the map twice a second, as its page would.
Each time is the run's own, from its start to its end.
"""

import json
import time
from datetime import datetime

from tests.benchmarks.engine import THREE_STEPS
from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import new_product, numbered, run_command

ITEMS, ROUNDS, FETCH_SECONDS = 50_000, 2, 0.5


def seconds_of(run):
    assert run["status"] == "succeeded" and run["loops"]["each"]["succeeded"] == ITEMS
    return (datetime.fromisoformat(run["finished_at"]) - datetime.fromisoformat(run["started_at"])).total_seconds()


def watch(server, inputs):
    run_id, fetched = server.begin(THREE_STEPS, inputs), 0
    with server.socket(run_id) as socket:
        socket.send(json.dumps({"watch": [[0]]}))
        for message in socket:
            if json.loads(message)["loops"] and time.monotonic() > fetched + FETCH_SECONDS:
                fetched = time.monotonic()
                for part in "rows", "map":
                    server.get(f"/api/runs/{run_id}/{part}/").raise_for_status()
    return server.get(f"/api/runs/{run_id}/overview/").json()


def main():
    inputs, alone, watched = {"rows": numbered(ITEMS)}, [], []
    with new_product() as product:
        for _ in range(ROUNDS):
            alone.append(seconds_of(run_command(product, THREE_STEPS, inputs)[0]))
            with product.serving() as server:
                watched.append(seconds_of(watch(server, inputs)))
    figure("From the command line", min(alone), "s")
    figure("In the studio with a viewer, against that", min(watched) / min(alone), "times", most=1.3)
