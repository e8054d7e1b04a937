"""What the engine costs for each item: three Text steps, each recorded, through the `run` command."""

from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import new_product, run_items
from tests.flows import each, text

ITEMS = 30_000
THREE_STEPS = each(
    text("label", "{{ item.id }}:{{ item.name }}"),
    text("loud", "{{ label | upper }}"),
    text("framed", "<{{ loud }}>"),
    collect="last",
    max_iterations=1_000_000,
)


def framed(count):
    """The output of that flow."""
    return [f"<{number}:N{number}>" for number in range(count)]


def main():
    with new_product() as product:
        cost = run_items(product, THREE_STEPS, ITEMS, framed)
    figure("Items a second", ITEMS / cost.seconds, least=6000)
    figure("CPU time for each item", 1000 * cost.cpu_seconds / ITEMS, "ms")
