"""Whether a larger run costs more for each item, and how much memory many items or large outputs take."""

from tests.benchmarks.engine import THREE_STEPS, framed
from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import new_product, run_items
from tests.flows import each, output, text

MOST_MEGABYTES = 250
PAGES = each(text("page", "{{ item.name ~ '.' * 100000 }}"), then=[output("{{ each | length }}")], max_iterations=10**6)


def main():
    with new_product() as product:
        small, large = (run_items(product, THREE_STEPS, count, framed) for count in (10_000, 100_000))
        wide = run_items(product, PAGES, 2000, lambda count: count)
    figure("Time for each of 100,000 items, against 10,000", large.seconds / small.seconds / 10, "times", most=1.2)
    figure("Memory at 100,000 items", large.megabytes, "MB", most=MOST_MEGABYTES)
    figure("Memory with 2,000 outputs of 100 KB", wide.megabytes, "MB", most=MOST_MEGABYTES)
