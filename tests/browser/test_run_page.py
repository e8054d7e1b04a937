import json
import re
from threading import Event

import pytest
from playwright.sync_api import expect

from tests.browser.controls import button, downloaded, opened
from tests.browser.run_page import drawer, expect_rows, expect_status, expect_summary, row
from tests.flows import each, flow, llm, loop, output, text
from tests.model_server import Reply
from tests.product import eventually

ASK = llm("ask", "{{ item }}")


@pytest.fixture
def watch(server, page):
    """Starts a run and opens its page."""

    def watch(document, rows=None, **options):
        run_id = server.begin(document, None if rows is None else {"rows": rows}, **options)
        page.goto(f"{server.url}/runs/{run_id}")
        return run_id

    return watch


def refuse(model, word):
    model.answer = lambda prompt: Reply(400, "Not allowed") if word in prompt else f"re: {prompt}"


def test_new_and_unchanged_rows_are_counted_live_filtered_and_downloaded(page, server, watch, release):
    release("a", "b")
    first = server.settled(watch(each(ASK), ["a", "b"]))
    expect_status(page, "Done")
    expect(page.get_by_text(re.compile("reused|to make", re.IGNORECASE))).to_have_count(0)

    body = {"inputs": {"rows": ["a", "c", "b"]}, "reuse": True}
    second = server.post(f"/api/flows/{first['flow']}/runs/", json=body).json()
    page.goto(f"{server.url}/runs/{second['id']}")
    expect_summary(page, "0 new1 unchanged")
    release("c")
    expect_summary(page, "1 new2 unchanged")
    expect_summary(page, "45 tokens its results took to make")
    page.get_by_text("Unchanged 2").click()
    expect_rows(page, "1", "3")
    page.get_by_text("New 1").click()
    expect_rows(page, "2")
    button(page, "More downloads").click()
    shown = page.get_by_role("group", name="New rows").get_by_text("JSON Lines")
    assert [json.loads(line)["item"] for line in downloaded(page, shown).read_text().splitlines()] == ["c"]


def test_rows_fill_in_live_and_a_reload_changes_nothing(page, watch, release):
    watch(each(ASK), ["a", "b", "c", "d"])
    expect(row(page, 1)).to_contain_text("Running")
    release("a")
    for _ in range(2):
        expect(row(page, 1)).to_contain_text("re: a")
        expect(row(page, 3)).to_contain_text("Queued")
        expect_summary(page, "1 of 4 done")
        expect(page).to_have_title(re.compile("^25%"))
        page.reload()

    release("b", "c", "d")
    expect_status(page, "Done")
    expect(row(page, 4)).to_contain_text("re: d")
    expect_summary(page, "Unknown")


def test_the_page_catches_up_while_its_socket_is_down(page, watch, release):
    sockets, down = [], Event()

    def relay(socket):
        if down.is_set():
            socket.close()
        else:
            sockets.append(socket)
            socket.connect_to_server()

    page.route_web_socket(re.compile("/ws/"), relay)
    watch(each(ASK), ["a", "b"])
    expect(row(page, 1)).to_contain_text("Running")
    socket = eventually(lambda: page.title() and sockets)[0]
    down.set()
    socket.close()
    expect_status(page, re.compile("Reconnecting"))

    release("a", "b")
    expect_status(page, "Done")
    expect(row(page, 2)).to_contain_text("re: b")


def test_failures_are_found_by_cause_and_a_retry_calls_only_for_them(page, model, watch):
    refuse(model, "bad")
    watch(each(ASK, on_error="continue"), ["ok", "bad one", "fine", "bad two"])
    expect_status(page, "Partly done")
    page.get_by_role("region", name="Failures by cause").get_by_role("button", name="refused").click()
    expect_rows(page, "2", "4")

    row(page, 2).click()
    expect(drawer(page, 2)).to_contain_text("Not allowed")
    page.keyboard.press("ArrowDown")
    expect(drawer(page, 4)).to_contain_text("Prompt sentbad two")
    page.reload()
    button(page, "Previous item").click()
    expect(drawer(page, 2)).to_be_visible()

    refuse(model, "nothing")
    button(page, "Retry").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("2 results will be reused")
    expect(dialog).to_contain_text("2 calls will be made")
    button(dialog, "Retry").click()
    expect_summary(page, "4 of 4 done")
    assert model.prompts[4:] == ["bad one", "bad two"]
    row(page, 1).click()
    expect(drawer(page, 1)).to_contain_text("Reused")


def test_running_the_rest_of_a_trial_takes_the_edits_made_since(server, page, watch):
    run = server.settled(watch(each(ASK), ["a", "b", "c"], trial=1))
    expect_summary(page, "1 of 1 done, from a list of 3")
    address = f"/api/flows/{run['flow']}/"
    edit = {"document": each(llm("ask", "{{ item }}!")), "revision": server.get(address).json()["revision"]}
    server.put(address, json=edit).raise_for_status()

    button(page, "Run the rest").click()
    expect(page.get_by_label("The flow as it is now")).to_be_checked()
    button(page.get_by_role("dialog"), "Run the rest").click()
    expect(row(page, 3)).to_contain_text("re: c!")


def test_a_run_pauses_resumes_and_cancels_with_every_item_accounted_for(server, page, model, watch, release):
    # The runner notices a pause a moment later, and may get through some items meanwhile.
    run_id = watch(each(ASK), ["first", *["middle"] * 998, "last"])
    eventually(lambda: model.prompts)
    with page.expect_response(re.compile("/pause/")):
        button(page, "Pause").click()
    expect(button(page, "Pausing…")).to_be_disabled()
    release("first", "middle")
    expect_status(page, "Paused")

    button(page, "Resume").click()
    button(opened(page), "Resume").click()
    expect_status(page, "Running")
    button(page, "Cancel").click()
    button(page, "Cancel the run").click()
    expect_status(page, "Cancelled")
    done = server.run(run_id)["loops"]["each"]["succeeded"]
    page.get_by_text(f"Not run {1000 - done}").click()
    expect(page.get_by_role("row").nth(1)).to_contain_text(f"{done + 1:,}Not run")


def test_a_run_stopped_by_its_cap_resumes_under_a_higher_one(page, watch):
    watch(each(ASK), ["a", "b", "c"], max_tokens=15)
    expect(page.get_by_role("alert")).to_contain_text("its cap is 15")
    button(page, "Resume").click()
    confirm = button(opened(page), "Resume")
    expect(confirm).to_be_disabled()
    page.get_by_label("Token cap").fill("100")
    confirm.click()
    expect_summary(page, "45 of 100 tokens")


def test_the_map_jumps_to_a_far_row_without_loading_those_between(page, watch):
    watch(each(text("double", "{{ item * 2 }}"), max_iterations=5000), list(range(5000)))
    expect_status(page, "Done")
    item_map = page.get_by_role("img", name="Map of 5,000 items")
    item_map.click(position={"x": item_map.bounding_box()["width"] * 0.8, "y": 2})

    chosen = page.locator("tr[aria-current]")
    expect(chosen).to_be_in_viewport()
    assert int(chosen.get_by_role("button").inner_text().replace(",", "")) > 3500
    assert page.get_by_role("row").count() < 50


def test_every_loop_has_its_table_and_an_inner_one_opens_from_its_item(page, model, watch):
    refuse(model, "bad")
    people = loop("people", "{{ item }}", llm("greet", "{{ name }}"), loop_var="name", on_error="continue")
    watch(each(people, then=[loop("twice", 2, text("count", "pass {{ loop_index }}"))]), [["x"], ["y", "bad"]])
    expect_status(page, "Partly done")
    button(page, "Item 2").click()
    page.get_by_role("link", name="Open its items").click()
    expect_rows(page, "2.1", "2.2")

    page.get_by_role("link", name="Back to item 2").click()
    page.get_by_label("Loop", exact=True).select_option("twice")
    expect(page.get_by_role("columnheader")).to_have_text(["#", "State", "count", "Time"])
    page.get_by_role("link", name="1 item failed in the loop").click()
    row(page, "2.2").click()
    expect(drawer(page, "2.2")).to_contain_text("Not allowed")


def test_markup_is_shown_as_text_and_results_download(page, watch):
    markup = "<b>bold</b>"
    watch(each(text("say", "{{ item.note }}", output_file="note 1.txt"), then=[output("all said")]), [{"note": markup}])
    expect(row(page, 1).get_by_role("cell", name=markup)).to_have_count(2)
    expect_status(page, "Done")
    page.get_by_text("Output", exact=True).click()
    expect(page.get_by_role("region", name="Output")).to_contain_text("all said")

    assert markup in downloaded(page, page.get_by_role("link", name="note 1.txt")).read_text()


def test_a_flow_without_a_loop_says_why_it_failed(page, model, watch):
    refuse(model, "bad")
    watch(flow(llm("ask", "bad")))
    expect(page.get_by_role("alert")).to_contain_text("Not allowed")
    expect(page.get_by_role("article", name="ask")).to_contain_text("Failed")


def test_a_loop_that_never_meets_its_until_says_so_and_shows_where(page, watch, release):
    watch(each(ASK, loop("tries", 3, text("say", "{{ item }}"), until="{{ item == 'b' }}")), ["a", "b", "c"])
    notice = page.get_by_role("status").filter(has_text="The loop “Tries” ran to its end")
    expect(row(page, 1)).to_contain_text("Running")
    expect(notice).to_have_count(0)
    release("a", "b", "c")
    expect(notice).to_contain_text("2 times without meeting")
    expect_status(page, "Done")
    notice.get_by_role("link", name="Show where").click()
    expect_rows(page, "1.3", "3.3")
