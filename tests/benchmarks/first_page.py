"""How much script Chromium fetches to show each page, with an empty cache.

    python -m tests.benchmarks.first_page

Each page is opened by its address in a new browser context, and left until the network is idle. The figures are the
bytes of the responses' bodies as they crossed the socket, in KB of 1,000 bytes. The last row adds what selecting a
model step then fetches, which includes the code editor. Exits with 1 if a page is over the budget.
"""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.canvas import Canvas
from tests.browser.chromium import chromium
from tests.flows import each, llm
from tests.model_server import ModelServer
from tests.product import Product

BUDGET = 350_000
FETCHED = """() => performance.getEntriesByType("resource").map(
    ({ name, encodedBodySize, decodedBodySize }) => ({ name, sent: encodedBodySize, size: decodedBodySize }))"""


def weigh(page, name):
    page.wait_for_load_state("networkidle")
    fetched = page.evaluate(FETCHED)
    scripts = [each for each in fetched if each["name"].endswith(".js")]
    sent, size = (sum(script[figure] for script in scripts) for figure in ("sent", "size"))
    everything = sum(each["sent"] for each in fetched)
    print(f"{name:<28}{len(scripts):>8}{sent / 1000:>12.0f}{size / 1000:>12.0f}{everything / 1000:>12.0f}")
    return sent


def measure(server, browser):
    run = server.settled(server.begin(each(llm("ask", "Say {{ item }}")), {"rows": [1, 2, 3]}))
    pages = {
        "Home": ("/", "Recent runs"),
        "Runs": ("/runs", "Run 1"),
        "Inbox": ("/inbox", "Answered"),
        "A run": (f"/runs/{run['id']}", "Say 3"),
        "The editor": (f"/flows/{run['flow']}", "No problems"),
    }
    print(f"{'':<28}{'scripts':>8}{'sent, KB':>12}{'unpacked':>12}{'all sent':>12}")
    weights = []
    for name, (address, sign) in pages.items():
        page = browser.new_page(extra_http_headers=server.login)
        page.goto(server.url + address)
        expect(page.get_by_text(sign).first).to_be_visible(timeout=60_000)
        weights.append(weigh(page, name))
    canvas = Canvas(page)
    canvas.select("ask")
    expect(canvas.panel.locator(".cm-editor").first).to_be_visible(timeout=60_000)
    weigh(page, "The editor, a step selected")
    return max(weights)


def main():
    with tempfile.TemporaryDirectory() as folder, ModelServer() as model, chromium() as browser:
        product = Product(Path(folder), model.url)
        product.add_administrator()
        with product.serving() as server:
            heaviest = measure(server, browser)
    print(f"The heaviest page takes {heaviest / BUDGET:.0%} of the {BUDGET // 1000} KB allowed.")
    return heaviest > BUDGET


if __name__ == "__main__":
    sys.exit(main())
