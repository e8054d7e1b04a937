"""A CSV file of as many rows as a loop may have, through the steps of `engine`, and exported.

First by the `run` and `export` commands with their start-up, then by an upload to `serve`. Each memory figure is that
of the largest process, among those that read the file, serve it or run it.
"""

import subprocess
import time
import uuid

from tests.benchmarks.engine import THREE_STEPS
from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import measured_command, measuring, new_product, stored_megabytes

ROWS = 1_000_000
MOST_MEMORY = 250


def write_rows(product):
    path = product.folder / "rows.csv"
    with path.open("w") as file:
        file.write("id,name\n")
        file.writelines(f"{number},n{number}\n" for number in range(ROWS))
    return path


def check_export(lines):
    expected = (f",<{number}:N{number}>," for number in range(ROWS))
    next(lines)
    assert all(cell in line for cell, line in zip(expected, lines, strict=True))


def by_commands():
    with new_product() as product:
        arguments = "run", product.file(THREE_STEPS), "--file", f"rows={write_rows(product)}"
        cost = measured_command(product, arguments, subprocess.DEVNULL)
        figure("`run`: time", cost.seconds, "s")
        figure("`run`: CPU time", cost.cpu_seconds, "s")
        figure("`run`: memory", cost.megabytes, "MB", most=MOST_MEMORY)
        figure("Storage", stored_megabytes(product), "MB")
        ((run_id,),) = product.sql("SELECT id FROM runs_run")
        with (product.folder / "export.csv").open("w+") as export:
            cost = measured_command(product, ("export", run_id), export)
            export.seek(0)
            check_export(export)
        figure("`export`: memory", cost.megabytes, "MB", most=MOST_MEMORY)
        selections(product, uuid.UUID(run_id))


def selections(product, run_id):
    """Each matches every row, which is the most that it can have to keep."""
    queries = {"Search": {"search": "n"}, "Filter": {"where": '{"item.id": [0, null]}'}, "Sort": {"sort": "-item.name"}}
    with product.serving() as server:
        for name, query in queries.items():
            with measuring(server.process.pid) as cost:
                page = server.get(f"/api/runs/{run_id}/rows/", params=query, timeout=None)
                with server.stream("GET", f"/api/runs/{run_id}/export/", params=query, timeout=None) as export:
                    assert sum(1 for _ in export.iter_lines()) - 1 == page.json()["count"] == ROWS
            figure(f"{name}, a page and the download: memory", cost.megabytes, "MB", most=MOST_MEMORY)


def by_upload():
    with new_product() as product, product.serving() as server:
        flow_id = server.add_flow(THREE_STEPS)
        with measuring(server.process.pid, with_children=True) as cost:
            with write_rows(product).open("rb") as file:
                started = server.post(f"/api/flows/{flow_id}/runs/", files={"rows": file}, timeout=None)
            run_id = started.raise_for_status().json()["id"]
            while server.run(run_id)["status"] in ("queued", "running"):
                time.sleep(1)
            with server.stream("GET", f"/api/runs/{run_id}/export/", timeout=None) as export:
                check_export(export.iter_lines())
        figure("Upload, run and download: time", cost.seconds, "s")
        figure("Upload, run and download: memory", cost.megabytes, "MB", most=MOST_MEMORY)


def main():
    by_commands()
    by_upload()
