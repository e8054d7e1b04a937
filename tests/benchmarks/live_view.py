"""How soon Chromium shows what a run has done, and how it bears 2,000 items a second.

Delay: runs of ten model calls, all on screen, whose answers the model server gives at random moments. A delay lasts
from there to the frame after the one in which the row holds its answer, by the machine's one clock.

Load: for 20 seconds on each tab, a loop of Text steps. Every hundredth item also makes a call, which the model server
holds until its time has come, and so sets the pace. The delay is from there until the summary counts that item. A
stall is the time between two frames. The heap is measured after a collection, a quarter of the way in and near the end.
"""

import random
import statistics
import time
from bisect import bisect_left
from itertools import pairwise
from threading import Event

from playwright.sync_api import expect

from tests.benchmarks.figures import figure, p95
from tests.benchmarks.measuring import new_product
from tests.browser.chromium import chromium
from tests.flows import branch, each, flow, llm, loop, text
from tests.model_server import ModelServer
from tests.product import PATIENCE

LONGEST_DELAY_MS, LONGEST_STALL_MS, MOST_GROWTH = 300, 100, 1.2
ROWS, ROUNDS, RATE, BURST, SECONDS = 10, 10, 2000, 100, 20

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


def delays_of_rows(server, model, page):
    pick, delays = random.Random(1), []
    for _ in range(ROUNDS):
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


def under_load(server, model, page, tab):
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

    model.answer, items, collections = answer, RATE * SECONDS, []
    devtools = page.context.new_cdp_session(page)
    page.goto(f"{server.url}/runs/{server.begin(paced_flow(items))}?tab={tab}")
    expect(page.get_by_role("list", name="Summary")).to_contain_text(str(BURST - 1))
    page.wait_for_load_state("networkidle")
    page.evaluate(NOTE_FRAMES)
    go.set()
    early, late = heap_at(0.25), heap_at(0.9)
    page.wait_for_function(f"() => drawn.at(-1) === {items}", polling=200, timeout=0)
    drawn = page.evaluate("drawn")
    moments, counts = drawn[::2], drawn[1::2]
    frames = [(a, b) for a, b in pairwise(moments) if all(b < x or a > y for x, y in collections)]
    stalls = [b - a for a, b in frames]
    delay = p95([moments[bisect_left(counts, count)] - moment for count, moment in answered.items()])
    name = f"The {tab} under load"
    figure(f"{name}: items a second", 1000 * (items - BURST) / (answered[items] - answered[BURST]), least=0.95 * RATE)
    figure(f"{name}: the summary's delay, 95th percentile", delay, "ms", most=LONGEST_DELAY_MS)
    figure(f"{name}: time between frames, 95th percentile", p95(stalls), "ms", most=LONGEST_STALL_MS)
    figure(f"{name}: the heap late, against early", late / early, "times", most=MOST_GROWTH)


def main():
    expect.set_options(timeout=PATIENCE * 1000)
    with ModelServer() as model, new_product(model) as product, product.serving() as server, chromium() as browser:
        context = browser.new_context(viewport={"width": 1560, "height": 860}, extra_http_headers=server.login)
        with context.new_page() as page:
            delays = delays_of_rows(server, model, page)
        figure("From an answer to its row on screen, the median", statistics.median(delays), "ms")
        figure("The same, 95th percentile", p95(delays), "ms", most=LONGEST_DELAY_MS)
        for tab in "table", "canvas":
            with context.new_page() as page:
                under_load(server, model, page, tab)
