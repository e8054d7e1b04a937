"""The memory of loops that have more to keep track of than those of `million`. Commands run them on a CSV file."""

import subprocess

from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import measured_command, new_product
from tests.flows import each, llm, loop, output, text
from tests.model_server import ModelServer

ROWS = 1_000_000
MOST_MEMORY = 250
# Its last step is a call, so every item gets an identity.
FAILING = each(
    text("name", "{{ item.name }}"),
    then=[
        loop("second", "{{ each }}", text("fail", "{{ loop_index // 0 }}"), on_error="continue", max_iterations=ROWS),
        llm("report", "{{ loop_errors | length }} {{ loop_errors[-1].item }}"),
    ],
    key="{{ item.id }}",
    max_iterations=ROWS,
)
CALLING = each(llm("say", "{{ item.name }}"), then=[output("{{ each[-1] }}")], concurrency=50, max_iterations=ROWS)


def measured(name, product, *arguments):
    cost = measured_command(product, arguments, subprocess.DEVNULL, with_children=False)
    figure(f"{name}: memory", cost.megabytes, "MB", most=MOST_MEMORY)
    figure(f"{name}: CPU time", cost.cpu_seconds, "s")


def run_on_file(name, product, document, count):
    """Gives the run's id."""
    path = product.folder / "rows.csv"
    path.write_text("id,name\n" + "".join(f"{number},n{number}\n" for number in range(count)))
    measured(name, product, "run", product.file(document), "--file", f"rows={path}")
    return product.sql("SELECT id FROM runs_run")[0][0]


def main():
    with ModelServer() as model, new_product(model) as product:
        run_id = run_on_file(f"{ROWS:,} rows, and a second loop in which every item fails", product, FAILING, ROWS)
        assert model.prompts == [f"{ROWS} n{ROWS - 1}"]
        measured("A dry run of its retry", product, "retry", run_id, "--dry-run")
    with ModelServer() as model, new_product(model) as product:
        run_on_file(f"{ROWS:,} model calls", product, CALLING, ROWS)
        assert len(model.prompts) == ROWS
