"""How soon Chromium shows what a run has done, and how it bears 2,000 items a second.

    python -m tests.benchmarks.live_view [SECONDS]

Delay: runs of ten model calls, all on screen, whose answers the model server gives at random moments. A delay lasts
from there to the frame after the one in which the row holds its answer, by the machine's one clock.

Load: for SECONDS (60) on each tab, a loop of Text steps. Every hundredth item also makes a call, which the model server
holds until its time has come, and so sets the pace. The delay is from there until the summary counts that item. A
stall is the time between two frames. The heap is measured after a collection, a quarter of the way in and near the end.

Exits with 1 if a target is missed.
"""

import random
import statistics
import sys
import tempfile
import time
from bisect import bisect_left
from itertools import pairwise
from pathlib import Path
from threading import Event

from playwright.sync_api import expect

from tests.browser.chromium import chromium
from tests.flows import branch, each, flow, llm, loop, text
from tests.model_server import ModelServer
from tests.product import PATIENCE, Product

LONGEST_DELAY_MS, LONGEST_STALL_MS, MOST_GROWTH = 300, 100, 1.2
ROWS, RATE, BURST = 10, 2000, 100

NOTE_ANSWERS = """() => {
    window.shown = {};
    new MutationObserver(() => {
        for (const [answer] of document.querySelector("main").textContent.matchAll(/answer \\d+\\./g))
            requestAnimationFrame(() => requestAnimationFrame(() => { shown[answer] ??= Date.now(); }));
    }).observe(document.body, { subtree: true, childList: true, characterData: true });
}"""
NOTE_FRAMES = """() => {
    window.drawn = [];
    const note = () => {
        const done = document.querySelector("[aria-label=Summary] li").textContent.match(/[\\d,]+/)[0];
        drawn.push(Date.now(), Number(done.replaceAll(",", "")));
        requestAnimationFrame(note);
    };
    note();
}"""


def p95(values):
    return statistics.quantiles(values, n=20)[-1]


def delays_of_rows(server, model, page, rounds):
    pick, delays = random.Random(1), []
    for _ in range(rounds):
        go, answered, waits = Event(), {}, [pick.uniform(0.3, 2) for _ in range(ROWS)]

        def answer(prompt, go=go, answered=answered, waits=waits):
            go.wait(PATIENCE)
            time.sleep(waits[int(prompt)])
            answered[f"answer {prompt}."] = time.time() * 1000
            return f"answer {prompt}."

        model.answer = answer
        run_id = server.begin(each(llm("ask", "{{ item }}"), concurrency=ROWS), {"rows": list(range(ROWS))})
        page.goto(f"{server.url}/runs/{run_id}")
        expect(page.get_by_role("row").filter(has_text="Running")).to_have_count(ROWS)
        page.evaluate(NOTE_ANSWERS)
        go.set()
        page.wait_for_function(f"() => Object.keys(shown).length === {ROWS}")
        delays += (moment - answered[name] for name, moment in page.evaluate("shown").items())
    return delays


def paced_flow(items):
    body = text("say", "Item {{ loop_index }}"), branch("due", f"{{{{ loop_index % {BURST} == {BURST - 1} }}}}")
    edges = ["each:body -> say", "say -> due", "due:true -> pace", "due:false -> each", "pace -> each"]
    return flow(loop("each", items, *body, llm("pace", "{{ loop_index + 1 }}"), edges=edges, max_iterations=items))


def under_load(server, model, page, tab, seconds):
    """Prints one line, and gives whether the targets were met."""
    go, answered = Event(), {}

    def answer(prompt):
        go.wait(PATIENCE)
        began = answered.get(BURST, time.time() * 1000) / 1000
        time.sleep(max(0, began + (int(prompt) - BURST) / RATE - time.time()))
        answered[int(prompt)] = time.time() * 1000
        return "on time"

    def heap_at(share):
        page.wait_for_function(f"() => drawn.at(-1) >= {share * items}", polling=200, timeout=0)
        before = time.time() * 1000
        devtools.send("HeapProfiler.collectGarbage")
        collections.append((before, time.time() * 1000))
        return devtools.send("Runtime.getHeapUsage")["usedSize"] / 1e6

    model.answer, items, collections, requests = answer, RATE * seconds, [], []
    devtools = page.context.new_cdp_session(page)
    page.goto(f"{server.url}/runs/{server.begin(paced_flow(items))}?tab={tab}")
    expect(page.get_by_role("list", name="Summary")).to_contain_text(str(BURST - 1))
    page.wait_for_load_state("networkidle")
    page.evaluate(NOTE_FRAMES)
    page.on("request", lambda request: requests.append(request.url))
    go.set()
    early, late = heap_at(0.25), heap_at(0.9)
    page.wait_for_function(f"() => drawn.at(-1) === {items}", polling=200, timeout=0)
    drawn = page.evaluate("drawn")
    moments, counts = drawn[::2], drawn[1::2]
    frames = [(a, b) for a, b in pairwise(moments) if all(b < x or a > y for x, y in collections)]
    stalls = [b - a for a, b in frames]
    delay = p95([moments[bisect_left(counts, count)] - moment for count, moment in answered.items()])
    took = (answered[items] - answered[BURST]) / 1000
    rate = (items - BURST) / took
    figures = f"{rate:>9.0f}{delay:>11.0f}{p95(stalls):>11.0f}{max(stalls):>9.0f}{len(requests) / took:>12.1f}"
    print(f"{tab:<8}{figures}{early:>9.1f} →{late:>5.1f}")
    quick = delay <= LONGEST_DELAY_MS and p95(stalls) <= LONGEST_STALL_MS
    return quick and rate >= RATE * 0.95 and late <= early * MOST_GROWTH


def main(seconds=60):
    expect.set_options(timeout=PATIENCE * 1000)
    with tempfile.TemporaryDirectory() as folder, ModelServer() as model, chromium() as browser:
        product = Product(Path(folder), model.url)
        product.add_administrator()
        with product.serving() as server:
            context = browser.new_context(viewport={"width": 1560, "height": 860}, extra_http_headers=server.login)
            with context.new_page() as page:
                delays = delays_of_rows(server, model, page, rounds=max(2, seconds // 4))
            print(f"{len(delays)} rows: median {statistics.median(delays):.0f} ms, p95 {p95(delays):.0f} ms")
            print(f"{'tab':<8}{'items/s':>9}{'delay p95':>11}{'stall p95':>11}{'longest':>9}{'fetches/s':>12}  heap MB")
            met = [p95(delays) <= LONGEST_DELAY_MS]
            for tab in "table", "canvas":
                with context.new_page() as page:
                    met.append(under_load(server, model, page, tab, seconds))
    return not all(met)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
