"""Each list step on a CSV file of 100,000 rows and of 1,000,000, by the `run` command.

A step's CPU time is the run's, less that of a run which only reads the file. A sort's would grow 12 times.
"""

import csv
import json
import random
import tempfile
from datetime import datetime, timedelta

from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import measured_command, new_product
from tests.benchmarks.million import MOST_MEMORY, ROWS
from tests.flows import flow, output, step

# That of a sort, and a quarter more for the noise of a difference between two runs.
MOST_GROWTH = 15
EMAIL, ID = "{{ item.email }}", "{{ item.id }}"
# Each with its settings, and the rows that it gives for so many.
STEPS = {
    "`filter`, keeping half": ("filter", {"if": "{{ item.id % 2 == 0 }}"}, lambda n: n // 2),
    "`sort` by a number": ("sort", {"by": "{{ item.amount }}"}, lambda n: n),
    "`sort` by a time": ("sort", {"by": "{{ item.at }}"}, lambda n: n),
    "`sort` by a text": ("sort", {"by": EMAIL}, lambda n: n),
    "`dedupe` by a text": ("dedupe", {"by": EMAIL}, lambda n: n // 2),
    "`dedupe` by the whole row": ("dedupe", {}, lambda n: n),
    "`lookup` in as many rows": ("lookup", {"table": "{{ rows }}", "by": ID, "table_by": ID}, lambda n: n),
    "`group` into 2": ("group", {"by": "{{ item.id % 2 }}"}, lambda n: 2),
    "`group` into pairs": ("group", {"by": EMAIL}, lambda n: n // 2),
    "`flatten`, 2 for each": ("flatten", {"field": "tags"}, lambda n: 2 * n),
    "`split`, 2 for each": ("split", {"field": "note", "size": 20}, lambda n: 2 * n),
}


def write_rows(product, count):
    numbers, path = list(range(count)), product.folder / f"{count}.csv"
    random.Random(0).shuffle(numbers)
    with path.open("w", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["id", "email", "amount", "at", "tags", "note"])
        for n in numbers:
            at = datetime(2025, 1, 1) + timedelta(seconds=n)
            sheet.writerow([n, f"p{n // 2}@example.org", f"{n / 100:.2f}", at, "[1,2]", "It came late. It works."])
    return path


def cost_of(product, path, steps, expected):
    document = flow(*steps, output(f"{{{{ {'shape' if steps else 'rows'} | length }}}}"), inputs={"rows": "list"})
    with tempfile.TemporaryFile() as printed:
        cost = measured_command(product, ("run", product.file(document), "--file", f"rows={path}"), printed)
        printed.seek(0)
        assert json.load(printed) == expected
    return cost


def main():
    with new_product() as product:
        files = {count: write_rows(product, count) for count in (ROWS // 10, ROWS)}
        reading = {count: cost_of(product, path, [], count).cpu_seconds for count, path in files.items()}
        for name, (kind, settings, given) in STEPS.items():
            shape = step(kind, "shape", items="{{ rows }}", **settings)
            costs = {count: cost_of(product, path, [shape], given(count)) for count, path in files.items()}
            small, large = (cost.cpu_seconds - reading[count] for count, cost in costs.items())
            figure(f"{name}: CPU time", large, "s")
            figure(f"{name}: against a tenth of the rows", large / small, "times", most=MOST_GROWTH)
            figure(f"{name}: memory", costs[ROWS].megabytes, "MB", most=MOST_MEMORY)
