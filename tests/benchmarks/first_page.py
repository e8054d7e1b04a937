"""How much script Chromium fetches to show each page, with an empty cache.

Each page is opened by its address in a new browser context, and left until the network is idle. The figures are the
bytes of the responses' bodies as they crossed the socket, in KB of 1,000 bytes. The last row adds what selecting a
model step then fetches, which includes the code editor.
"""

from playwright.sync_api import expect

from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import new_product
from tests.browser.canvas import Canvas
from tests.browser.chromium import chromium
from tests.flows import each, llm
from tests.model_server import ModelServer

BUDGET_KB = 350
SCRIPT_SIZES = """() => performance.getEntriesByType("resource")
    .filter(({ name }) => name.endsWith(".js")).map(({ encodedBodySize }) => encodedBodySize)"""


def kilobytes(page):
    page.wait_for_load_state("networkidle")
    return sum(page.evaluate(SCRIPT_SIZES)) / 1000


def main():
    with ModelServer() as model, new_product(model) as product, product.serving() as server, chromium() as browser:
        run = server.settled(server.begin(each(llm("ask", "Say {{ item }}")), {"rows": [1, 2, 3]}))
        pages = {
            "Home": ("/", "Recent runs"),
            "The inbox": ("/inbox", "Answered"),
            "A run": (f"/runs/{run['id']}", "Say 3"),
            "The editor": (f"/flows/{run['flow']}", "No problems"),
        }
        for name, (address, sign) in pages.items():
            page = browser.new_page(extra_http_headers=server.login)
            page.goto(server.url + address)
            expect(page.get_by_text(sign).first).to_be_visible(timeout=60_000)
            figure(name, kilobytes(page), "KB", most=BUDGET_KB)
        canvas = Canvas(page)
        canvas.select("ask")
        expect(canvas.panel.locator(".cm-editor").first).to_be_visible(timeout=60_000)
        figure("The editor, once a step is selected", kilobytes(page), "KB")
