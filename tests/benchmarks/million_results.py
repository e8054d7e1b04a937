"""Expressions that go through the 1,000,000 results of a loop over a CSV file. Start-up and the loop are included."""

import json
import tempfile

from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import measured_command, new_product
from tests.benchmarks.million import MOST_MEMORY, ROWS, write_rows
from tests.flows import assign, each, output

EXPECTED = {
    "each | map(attribute='n') | sum": ROWS * (ROWS - 1) // 2,
    "each | selectattr('n', 'odd') | map(attribute='n') | max": ROWS - 1,
    "each | min(attribute='name')": {"n": 0, "name": "n0"},
    "each | map(attribute='name') | join | length": sum(len(f"n{number}") for number in range(ROWS)),
    "'nobody' in each | map(attribute='name')": False,
    "each[-1].name": f"n{ROWS - 1}",
}
SUMMING_UP = each(
    assign("row", n="{{ loop_index }}", name="{{ item.name }}"),
    then=[output([f"{{{{ {code} }}}}" for code in EXPECTED])],
    concurrency=2,
    max_iterations=ROWS,
)


def main():
    with new_product() as product, tempfile.TemporaryFile() as result:
        arguments = "run", product.file(SUMMING_UP), "--file", f"rows={write_rows(product)}", "--json"
        cost = measured_command(product, arguments, result)
        result.seek(0)
        # The result also holds the rows and the loop's output, as variables.
        assert json.load(result)["output"] == list(EXPECTED.values())
    figure("CPU time", cost.cpu_seconds, "s")
    figure("Memory", cost.megabytes, "MB", most=MOST_MEMORY)
