"""A list of 1,000,000 rows as a run's output, and inside an object: its first and last page, and its downloads.

Each figure of memory is how far the serving process rose above what it took for a list of 100.
"""

from tests.benchmarks.exports import fetch
from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import new_product
from tests.benchmarks.million import ROWS, write_rows
from tests.flows import flow, output

REQUESTS = {
    "first page": ("value", {"limit": 50}),
    "last page": ("value", {"limit": 50, "offset": ROWS - 50}),
    "CSV": ("value/export", {"format": "csv"}),
    "XLSX": ("value/export", {"format": "xlsx"}),
}


def measure(name, value, place, most):
    document = flow(output(value), inputs={"rows": "list"})
    with new_product() as product:
        small = product.run(document, {"rows": [{"id": n} for n in range(100)]})["id"]
        large = product.json("run", product.file(document), "--file", f"rows={write_rows(product)}")["id"]
        with product.serving() as server:
            before = max(fetch(server, small, route, query | place).megabytes for route, query in REQUESTS.values())
            for what, (route, query) in REQUESTS.items():
                cost = fetch(server, large, route, query | place)
                figure(f"{name}, {what}: time", cost.seconds, "s")
                figure(f"{name}, {what}: rise in memory", cost.megabytes - before, "MB", most=most)


def main():
    measure("A list", "{{ rows }}", {}, most=20)
    # The object's JSON is read whole once, to find where each row begins.
    measure("Inside an object", {"rows": "{{ rows }}"}, {"path": "rows"}, most=100)
