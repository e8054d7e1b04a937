"""Each of N items finds its row in a table of N rows, at two sizes. Start-up is included."""

from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import new_product, numbered, run_command, stored_megabytes
from tests.flows import flow, loop, output, step, text

SMALL, LARGE = 1_000, 10_000
WAYS = {
    "By an expression": text("found", "{{ (table | selectattr('id', 'eq', item.id) | first).name }}"),
    "By a Python step": step(
        "code",
        "found",
        source="def main(row, table):\n    return table[row['id']]['name']\n",
        inputs={"row": "{{ item }}", "table": "{{ table }}"},
    ),
}


def measured(search, count):
    searching = loop("each", "{{ rows }}", search, max_iterations=count)
    document = flow(searching, output("{{ each[-1] }}"), inputs={"rows": "list", "table": "list"})
    with new_product() as product:
        before = stored_megabytes(product)
        result, cost = run_command(product, document, {"rows": numbered(count), "table": numbered(count)})
        assert result["output"] == f"n{count - 1}", result.get("error")
        return cost, stored_megabytes(product) - before


def main():
    for way, search in WAYS.items():
        (small, small_stored), (large, large_stored) = (measured(search, count) for count in (SMALL, LARGE))
        figure(f"{way}: CPU time for each of {LARGE:,} items", 1000 * large.cpu_seconds / LARGE, "ms")
        figure(f"{way}: CPU time, against {SMALL:,}", large.cpu_seconds / small.cpu_seconds, "times", most=12)
        figure(f"{way}: storage, against {SMALL:,}", large_stored / small_stored, "times", most=12)
        figure(f"{way}: memory", large.megabytes, "MB", most=250)
