import subprocess
import sys

from playwright.sync_api import expect

from studio.sdk import Agent, AgentFlow, loop
from tests.browser.canvas import Canvas
from tests.product import Product

SCRIPT = """
import datetime, sys
from studio.sdk import AgentFlow, loop

def weekday(ctx):
    if ctx.variables["loop_index"] == 2:
        sys.stdin.readline()
    return ctx.variables["item"].strftime("%A")

days = [datetime.date(2024, 1, day) for day in (1, 2, 3, 4)]
flow = AgentFlow([loop([weekday, "A plan for {{previous_output}}"], over="days")], {"days": days}, name="Week")
flow.start(record=True)
"""


def test_a_scripts_run_is_watched_live_and_fails_when_the_script_dies(page, server, product, request):
    python = Product(product.folder, program=[sys.executable])
    python.env = product.env | {"PYTHONPATH": str(request.config.rootpath)}
    status = page.get_by_role("status", name="Run status")
    with python.start("-c", SCRIPT, stdin=subprocess.PIPE) as process:
        try:
            page.goto(f"{server.url}/runs/{process.stderr.readline().split()[1]}")
            expect(page.get_by_role("row").filter(has_text="datetime.date(2024, 1, 2)")).to_contain_text(
                "re: A plan for Tuesday"
            )
            expect(status).to_have_text("Running")
        finally:
            process.kill()
    expect(status).to_have_text("Failed")
    expect(page.get_by_role("alert")).to_contain_text("Run the script again with retry_of=")


def test_a_converted_flow_opens_on_the_canvas_without_problems(page, server):
    each = loop([Agent("Triage", instructions="Name the topic."), "Draft a reply to {{item}}"], over="tickets")
    document = AgentFlow([each, "Write a report"], {"tickets": ["It crashes"]}).to_document()
    flow_id = server.add_flow(document)
    page.goto(f"{server.url}/flows/{flow_id}")
    canvas = Canvas(page)
    for node in document["nodes"]:
        expect(canvas.node(node["id"])).to_contain_text(node["title"])
    assert server.get(f"/api/flows/{flow_id}/").json()["problems"] == []
