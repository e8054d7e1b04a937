"""How the editor's canvas scales, in Chromium with the built front end.

Opening is timed from the start of the navigation to the frame in which every card and wire is drawn, with the scripts
cached: the median of five openings of each flow, taken in turn. Both are stored without positions, so laying
them out is included. Renders are counted in the large flow, as tests/browser/renders.py describes.
"""

from statistics import median

from playwright.sync_api import Page, expect

from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import new_product, slow_model
from tests.browser.canvas import Canvas, Document
from tests.browser.chromium import chromium
from tests.browser.conftest import log_in
from tests.browser.renders import Renders
from tests.flows import flow, llm, loop, text
from tests.model_server import ModelServer
from tests.product import Server

SMALL, LARGE, ROUNDS = 10, 300, 5

WHEN_DRAWN = """([nodes, edges]) => new Promise((resolve) => {
    const count = (name) => document.getElementsByClassName(`react-flow__${name}`).length;
    const look = () => {
        if (count("node") === nodes && count("edge") === edges) setTimeout(() => resolve(performance.now()));
        else requestAnimationFrame(look);
    };
    look();
})"""


def flow_of(size: int) -> Document:
    """Start, a loop that calls a model, then loops of four steps and a few single steps."""
    loops, single = divmod(size - 3, 5)
    return flow(
        loop("calls", 400, llm("call", "Say {{ loop_index }}")),
        *(loop(f"loop_{n}", 1, *(text(f"step_{n}_{m}", "Hello") for m in range(4))) for n in range(loops)),
        *(text(f"single_{n}", "Hello") for n in range(single)),
    )


def opening_time(page: Page, address: str, document: Document) -> float:
    page.goto(address, wait_until="commit")
    return float(page.evaluate(WHEN_DRAWN, [len(document["nodes"]), len(document["edges"])]))


def compare_openings(page: Page, server: Server) -> None:
    flows = [(f"{server.url}/flows/{server.add_flow(each)}", each) for each in map(flow_of, (SMALL, LARGE))]
    opening_time(page, *flows[0])
    times = [[opening_time(page, *each) for each in flows] for _ in range(ROUNDS)]
    small, large = map(median, zip(*times, strict=True))
    figure(f"Opening {SMALL} nodes", small, "ms")
    figure(f"Opening {LARGE} nodes, against that", large / small, "times", most=3)


def count_renders(page: Page, server: Server, model: ModelServer) -> None:
    canvas, renders = Canvas(page), Renders(page)
    canvas.open(server, flow_of(LARGE))
    x, y = canvas.middle("step_0_1")
    renders.start()
    canvas.drag((x, y), (x + 4, y + 14), release=False)
    figure(f"Cards of {LARGE} that a drag renders again", len(renders.cards()), least=1, most=1)
    page.mouse.up()

    canvas.expect_saved()
    trial = {"inputs": {}, "trial": 400}
    server.post(f"/api{page.url.removeprefix(server.url)}/runs/", json=trial).raise_for_status()
    page.reload()
    expect(canvas.node("calls")).to_contain_text("of 400 done")
    canvas.middle("calls")
    renders.start()
    called = len(model.prompts)
    while len(model.prompts) < called + 20:
        page.evaluate("() => new Promise(requestAnimationFrame)")
    figure("Those that a run's progress renders again", len(renders.cards()), least=1, most=2)


def main() -> None:
    with slow_model(0.2) as model, new_product(model) as product, product.serving() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1560, "height": 860})
        log_in(page, server.url)
        compare_openings(page, server)
        count_renders(page, server, model)
