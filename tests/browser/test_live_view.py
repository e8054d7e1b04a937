"""A run as it goes: on the canvas, in the drawer, and across a broken connection."""

from threading import Event, Semaphore

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.canvas import Canvas
from tests.browser.conftest import log_in
from tests.browser.run_page import row
from tests.cable import Cable
from tests.flows import branch, each, llm, loop, output, text
from tests.model_server import Reply
from tests.product import PATIENCE, eventually

TRIAGE = each(
    llm("classify", "{{ item }}"),
    branch("urgent", "{{ 'lost' in classify }}"),
    text("escalate", "Call them now"),
    text("thank", "Thank you"),
    edges=[
        *("each:body -> classify", "classify -> urgent"),
        *("urgent:true -> escalate", "urgent:false -> thank", "escalate -> each", "thank -> each"),
    ],
    then=[output("{{ each }}")],
    concurrency=3,
    on_error="continue",
)


def expect_marks(canvas, **nodes):
    for node, labels in nodes.items():
        for label in labels:
            expect(canvas.node(node).get_by_role("img", name=label, exact=True).first).to_be_visible()


def expect_way(canvas, *wires):
    for wire in wires:
        expect(canvas.wire(*wire).locator("[data-travelled=taken]")).to_be_attached()
    expect(canvas.page.locator("[data-travelled=taken]")).to_have_count(len(wires))


def test_the_editor_shows_a_trial_as_it_goes_and_the_way_of_each_item(server, page, release):
    run_id = server.begin(TRIAGE, {"rows": ["lost card", "hello", "bad", "later"]}, trial=3)
    page.goto(f"{server.url}/flows/{server.run(run_id)['flow']}")
    canvas, control = Canvas(page), page.get_by_role("region", name="Run on the canvas")
    expect_marks(canvas, start=["Done"], each=["0 of 3 done"], classify=["3 running"])
    release("lost card", "bad")
    expect_marks(canvas, classify=["1 done", "1 failed", "1 running"], escalate=["1 done"], thank=["1 skipped"])

    control.get_by_role("button", name="Follow an item").click()
    entry = ("start", "each"), ("each", "classify", "body")
    expect(canvas.node("classify")).to_contain_text("re: lost card")
    expect_way(canvas, *entry, ("classify", "urgent"), ("urgent", "escalate", "true"), ("escalate", "each"))
    control.get_by_role("button", name="Next item on the canvas").click()
    expect(canvas.node("classify")).to_contain_text("Running")
    expect_way(canvas, *entry)
    release("hello")
    expect_marks(canvas, each=["tried 3", "1 failed"], result=["Partly done"])
    other_way = ("classify", "urgent"), ("urgent", "thank", "false"), ("thank", "each")
    expect_way(canvas, *entry, *other_way, ("each", "result", "after"))
    control.get_by_label("Number of the item").fill("99")
    page.keyboard.press("Enter")
    expect(canvas.node("classify")).to_contain_text("refused the request")
    assert_accessible(page)

    control.get_by_role("button", name="Hide this run").click()
    expect(page.get_by_role("img", name="done")).to_have_count(0)
    expect(page.locator("[data-travelled]")).to_have_count(0)


def test_the_canvas_tab_draws_the_version_that_ran_with_the_item_of_its_address(server, page):
    document = each(loop("inner", "{{ item }}", text("shout", "{{ item | upper }}")))
    run = server.settled(server.begin(document, {"rows": [["a"], ["b", "c"]]}))
    server.put(f"/api/flows/{run['flow']}/", json={"document": TRIAGE, "revision": 1}).raise_for_status()
    page.goto(f"{server.url}/runs/{run['id']}?item=2")
    page.get_by_role("radiogroup", name="Show").get_by_text("Canvas").click()
    canvas = Canvas(page)
    expect_marks(canvas, each=["2 done"], inner=["3 done"], shout=["3 done"])
    expect(canvas.node("shout")).to_contain_text("B")
    expect(canvas.node("each")).to_contain_text("2 items")
    expect(canvas.node("classify")).to_have_count(0)
    page.get_by_role("button", name="Next inner item on the canvas").click()
    page.reload()
    expect(canvas.node("shout")).to_contain_text("C")
    expect(page.get_by_role("complementary", name="Item 2.2")).to_contain_text("C")
    canvas.node("shout").click()
    page.keyboard.press("Delete")
    expect(canvas.node("shout")).to_be_visible()
    page.get_by_role("button", name="Stop following this item").click()
    expect(page.get_by_role("complementary")).to_have_count(0)


def test_model_text_streams_into_a_drawer_opened_in_the_middle_of_its_call(server, page, model):
    words, go = Semaphore(0), Event()
    slow = Reply(text="<b>One</b> two three", between=lambda: words.acquire(timeout=PATIENCE))
    model.answer = lambda prompt: slow if prompt == "slow" else go.wait(PATIENCE) and "quick"
    # A model of its own, since the studio remembers which have failed to stream.
    run_id = server.begin(each(llm("ask", "{{ item }}", model="streaming")), {"rows": ["first", "slow"]})
    eventually(lambda: model.prompts and server.run(run_id)["nodes"].get("ask", {}).get("running"))
    seen = server.run(run_id)["seq"]
    page.goto(f"{server.url}/runs/{run_id}")
    # The run writes once more when it learns that it is watched.
    eventually(lambda: page.title() and server.run(run_id)["seq"] > seen)
    expect(row(page, 1)).to_contain_text("Running")
    go.set()
    expect(row(page, 2)).to_contain_text("Running")
    row(page, 2).click()
    drawer = page.get_by_role("complementary", name="Item 2")
    expect(drawer.get_by_role("log")).to_have_text("<b>One</b>")
    words.release()
    expect(drawer.get_by_role("log")).to_have_text("<b>One</b> two")
    assert_accessible(page)
    words.release()
    expect(drawer).to_contain_text("15 tokens")
    expect(drawer).to_contain_text("<b>One</b> two three")
    expect(drawer.get_by_role("log")).to_have_count(0)


def test_the_page_equals_the_database_after_its_connection_is_cut_or_falls_silent(server, stranger, release):
    page = stranger()
    log_in(page, server.url)
    items = ["a", "bad", "c", "d", "e", "f"]
    run_id = server.begin(each(llm("ask", "{{ item }}"), on_error="continue"), {"rows": items})
    labels = {"succeeded": "Done", "failed": "Failed", "running": "Running", "queued": "Queued"}

    def stored_up_to(finished):
        release(*items[:finished])
        eventually(lambda: server.run(run_id)["loops"].get("each", {}).get("queued") == max(0, 5 - finished))

    def expect_the_database():
        rows = server.get(f"/api/runs/{run_id}/iterations/").json()["results"]
        for number, stored in enumerate(rows, 1):
            expect(row(page, number)).to_contain_text(labels[stored["status"]])
            expect(row(page, number)).to_contain_text(stored["output"] or stored["item"])
        for status in "succeeded", "failed":
            count = sum(stored["status"] == status for stored in rows)
            expect(page.get_by_role("radio", name=f"{labels[status]} {count}")).to_be_attached()
        done = sum(stored["status"] == "succeeded" for stored in rows)
        expect(page.get_by_role("list", name="Summary")).to_contain_text(f"{done} of 6")

    with Cable(server.base_url.port) as cable:
        page.clock.install()
        stored_up_to(1)
        page.goto(f"{cable.url}/runs/{run_id}")
        expect_the_database()
        eventually(lambda: cable.sockets)

        cable.cut()
        expect(page.get_by_text("Reconnecting…")).to_be_visible()
        stored_up_to(3)
        expect(row(page, 2)).to_contain_text("Running")
        cable.mend()
        expect(page.get_by_text("Reconnecting…")).to_be_hidden()
        expect_the_database()
        expect(page.get_by_role("region", name="Failures by cause")).to_contain_text("1 failed")

        cable.mute_sockets()
        stored_up_to(4)
        page.clock.run_for(20_000)
        expect_the_database()

        cable.cut()
        release(*items)
        server.settled(run_id)
        cable.mend()
        expect(page.get_by_role("status", name="Run status")).to_have_text("Partly done")
        expect_the_database()
        expect(page.get_by_role("alert")).to_have_count(0)


def test_a_run_is_followed_to_its_end_even_if_the_sockets_script_cannot_be_fetched(server, stranger, release):
    page = stranger()
    log_in(page, server.url)
    page.route("**/assets/ws-*.js", lambda route: route.abort())
    page.goto(f"{server.url}/runs/{server.begin(each(llm('ask', '{{ item }}')), {'rows': ['a']})}")
    expect(page.get_by_text("Reconnecting…")).to_be_visible()
    release("a")
    expect(page.get_by_role("status", name="Run status")).to_have_text("Done")
    expect(row(page, 1)).to_contain_text("re: a")
