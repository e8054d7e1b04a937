"""How the run page's speed depends on the number of items, in Chromium.

Two runs of `big_run.py` are stored, of 100 items and of 100,000. Each action is timed inside the page, from
the navigation or the gesture to the frame that shows its rows, and the median of five rounds is given. The first four
may take twice as long for the large run. Search and sort read every item, and may take two seconds: each round asks
for another text and column, so that none finds a scan that is already made.
"""

import statistics
from collections import defaultdict

from tests.benchmarks.big_run import big_run, shared_product
from tests.benchmarks.figures import figure
from tests.browser.chromium import chromium
from tests.product import PATIENCE

SMALL, LARGE, MOST_RATIO, MOST_SCAN_MS = 100, 100_000, 2, 2000
ROUNDS = {
    "überweisung": "amount",
    "declined": "reply",
    "abroad": "text",
    "verify_identity": "sort.topic",
    "thank you": "share",
}
SCANS = ("search", "sort")

PRELUDE = """
window.one = (selector, text = "") =>
  [...document.querySelectorAll(selector)].find((element) => element.textContent.includes(text));
window.rows = () => [...document.querySelectorAll("tbody tr:not([aria-busy])")];
window.first = () => rows()[0]?.querySelector("button").textContent;
window.until = async (shown) => {
  do await new Promise(requestAnimationFrame); while (!shown());
  await new Promise((painted) => setTimeout(painted));
  return performance.now();
};
window.timed = async (gesture, shown) => {
  const began = performance.now();
  gesture();
  return (await until(shown)) - began;
};
window.scrollToEnd = () => one("#item-table").scrollTo({ top: 1e9 });
window.showsLast = () => rows().at(-1)?.ariaRowIndex === one("table").ariaRowCount;
window.opened = until(() => first() && one("canvas") && one("[aria-pressed]", "zero"));
"""
ACTIONS = {
    "open": "() => opened",
    "jump to the last row": "() => timed(scrollToEnd, showsLast)",
    "filter by state": """() => timed(() => one("label", "Failed").click(), () => first() === "7")""",
    "filter by cause": """() => timed(() => one("[aria-pressed]", "zero").click(), () => first() === "27")""",
}
SEARCH = """(text) => timed(() => {
  one("[role=searchbox]").focus();
  document.execCommand("insertText", false, text);
  one("[role=searchbox]").dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
}, () => one("[role=status]", "match") && first())"""
SORT = """(name) => timed(
  () => one(`th button[title="Sort by ${name}"]`).click(), () => one("[aria-sort]") && first())"""


def one_round(page, address, search, column):
    page.goto(address)
    for name, action in ACTIONS.items():
        yield name, page.evaluate(action)
    page.goto(address)
    page.evaluate("() => opened")
    yield "search", page.evaluate(SEARCH, search)
    page.goto(address)
    page.evaluate("() => opened")
    yield "sort", page.evaluate(SORT, column)
    yield "last row of that sort", page.evaluate(ACTIONS["jump to the last row"])


def measure(server, browser, runs):
    page = browser.new_page(extra_http_headers=server.login, viewport={"width": 1560, "height": 860})
    page.set_default_timeout(PATIENCE * 1000)
    page.add_init_script(PRELUDE)
    page.goto(f"{server.url}/runs/{runs[0]}")
    page.evaluate("() => opened")
    times = defaultdict(lambda: ([], []))
    for search, column in ROUNDS.items():
        for size, run_id in enumerate(runs):
            for name, took in one_round(page, f"{server.url}/runs/{run_id}", search, column):
                times[name][size].append(took)
    return {name: [statistics.median(each) for each in both] for name, both in times.items()}


def main():
    runs = big_run(SMALL), big_run(LARGE)
    with shared_product().serving() as server, chromium() as browser:
        medians = measure(server, browser, runs)
    for name, (small, large) in medians.items():
        most = MOST_SCAN_MS if name in SCANS else round(MOST_RATIO * small)
        figure(f"{name.capitalize()} ({small:.0f} ms with {SMALL} items)", large, "ms", most=most)
