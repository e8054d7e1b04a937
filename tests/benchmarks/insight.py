"""How long Insight and Compare take on 100,000 items. A time is the first answer's, which people wait for."""

from tests.benchmarks.big_run import big_run, shared_product, store_big_run
from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import measuring

ITEMS = 100_000


def views(other):
    labels = {"column": "step.sort.topic", "expected": "item.category"}
    return {
        "Insight: a column of labels": ("insight", {"column": "step.sort.topic"}),
        "Insight: with agreement": ("insight", labels),
        "Insight: a histogram": ("insight", {"column": "step.share"}),
        "Insight: all values different": ("insight", {"column": "step.reply", "expected": "item.text"}),
        "Compare: the first page": ("compare", {"against": other, "limit": 50, **labels}),
        "Compare: another page": ("compare", {"against": other, "limit": 50, "show": "all", "offset": 50, **labels}),
    }


def main():
    run, other = big_run(ITEMS), store_big_run(shared_product(), ITEMS)
    with shared_product().serving() as server:
        server.get(f"/api/runs/{run}/overview/").raise_for_status()
        for name, (route, query) in views(other).items():
            with measuring(server.process.pid) as cost:
                server.get(f"/api/runs/{run}/{route}/", params=query).raise_for_status()
            figure(name, cost.seconds, "s")
