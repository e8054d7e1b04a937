"""One run of as many items as a loop may have, through the `run` command, with its start-up."""

from tests.benchmarks.engine import THREE_STEPS, framed
from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import new_product, numbered, run_command, stored_megabytes

ITEMS = 1_000_000


def main():
    with new_product() as product:
        result, cost = run_command(product, THREE_STEPS, {"rows": numbered(ITEMS)})
        assert result["output"] == framed(ITEMS), result.get("error")
        figure("Time", cost.seconds, "s")
        figure("CPU time", cost.cpu_seconds, "s")
        figure("Memory", cost.megabytes, "MB")
        figure("Storage", stored_megabytes(product), "MB")
