"""What it costs to append each item to a list variable, at two sizes. A later step keeps the list out of the output."""

from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import new_product, numbered, run_items, stored_megabytes
from tests.flows import assign, each, output, text

SMALL, LARGE = 2_000, 20_000
APPENDING = each(
    assign("add", seen="{{ (seen | default([])) + [item] }}"),
    text("name", "{{ item.name }}"),
    then=[output("{{ seen }}")],
    collect="last",
    max_iterations=10**6,
)


def main():
    stored, cpu = {}, {}
    for count in SMALL, LARGE:
        with new_product() as product:
            before = stored_megabytes(product)
            cost = run_items(product, APPENDING, count, numbered)
            stored[count] = (stored_megabytes(product) - before) / count
        cpu[count] = 1000 * cost.cpu_seconds / count
        figure(f"CPU time for each of {count:,} items", cpu[count], "ms")
    figure(f"That of {LARGE:,}, against {SMALL:,}", cpu[LARGE] / cpu[SMALL], "times", most=1.3)
    figure(f"Storage for each of {LARGE:,} items", 1024 * stored[LARGE], "KB")
    figure(f"The same, against {SMALL:,}", stored[LARGE] / stored[SMALL], "times", most=1.2)
    figure(f"Memory at {LARGE:,} items", cost.megabytes, "MB", most=250)
