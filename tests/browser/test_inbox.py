import re

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.conftest import log_in
from tests.browser.controls import button
from tests.flows import each, flow, output, step, text
from tests.product import PASSWORD, eventually

OPTIONS = ["keep", "mend", "drop"]
CHOOSE = step("ask", "gate", question="What of {{ item }}?", options=OPTIONS)
RESULTS = [output("{{ each }}")]

ADD_REVIEWER = f"""
from django.contrib.auth.models import User
from studio.workspaces.models import Workspace
Workspace.default().memberships.create(user=User.objects.create_user("rita", password="{PASSWORD}"), role="reviewer")
"""


def begin(server, rows):
    """Starts a run that asks about each row, and gives its id and its open questions."""
    run_id = server.begin(each(CHOOSE, concurrency=8, then=RESULTS), {"rows": rows})
    return run_id, eventually(lambda: len(asks := server.run(run_id)["asks"]) == len(rows) and asks)


def result(server, run_id):
    return eventually(lambda: (run := server.run(run_id))["status"] == "succeeded" and run)["output"]


def question(page):
    return page.get_by_role("article").get_by_role("heading", level=2)


def test_a_reviewer_clears_fifty_questions_by_keyboard_across_a_restart(product, visitor):
    page, rows = visitor, list(range(50))
    assert product.command("shell", "--command", ADD_REVIEWER).returncode == 0

    def answer(count):
        for _ in range(count):
            asked = question(page).inner_text()
            expect(page.get_by_role("article")).to_be_focused()
            page.keyboard.press(str(int(re.search(r"\d+", asked)[0]) % 3 + 1))

    with product.serving() as server:
        run_id, _ = begin(server, rows)
        log_in(page, server.url, "rita")
        page.goto(server.url)
        expect(page.get_by_role("link", name="Inbox, 50 open")).to_be_visible()
        answer(20)
        eventually(lambda: len(server.run(run_id)["asks"]) == 30)
        runner = server.runner
    eventually(lambda: not runner.is_running() or runner.status() == "zombie")

    answer(10)
    expect(page.get_by_role("alert")).to_contain_text("kept in this browser")

    with product.serving(server.base_url.port) as server:
        expect(page.get_by_role("alert")).to_be_hidden()
        answer(20)
        expect(page.get_by_role("heading", name="Nothing to answer")).to_be_visible()
        assert_accessible(page)
        assert result(server, run_id) == [OPTIONS[row % 3] for row in rows]
        page.get_by_role("link", name="Answered").press("Enter")
        expect(page.get_by_role("listitem").filter(has_text="rita")).to_have_count(50)
        expect(page.get_by_role("listitem").get_by_role("link")).to_have_count(0)
        assert_accessible(page)


def test_the_loser_of_a_race_is_told_and_many_are_answered_together(server, page):
    run_id, asks = begin(server, list("abcde"))
    page.goto(f"{server.url}/inbox")
    expect(question(page)).to_have_text(asks[0]["question"])
    server.post(f"/api/asks/{asks[0]['id']}/answer/", json={"answer": "drop"}).raise_for_status()
    expect(page.get_by_role("alert")).to_contain_text("Someone has answered this meanwhile")

    # Held down, the key answers what is shown and nothing after it.
    for _ in range(5):
        page.keyboard.down("1")
    page.keyboard.up("1")
    expect(page.get_by_role("alert", name="Your answer was not used")).to_contain_text("admin")
    expect(question(page)).to_have_text(asks[1]["question"])
    assert_accessible(page)

    page.keyboard.type("axt")
    expect(page.get_by_role("dialog", name="Answer 3 questions")).to_be_visible()
    assert_accessible(page)
    page.keyboard.press("2")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.press("1")
    answers = result(server, run_id)
    assert [answers[ask["iteration"][0]] for ask in asks] == ["drop", "keep", "mend", "mend", "mend"]


def test_free_text_starts_from_the_suggestion_and_the_run_page_follows(server, page):
    write = step("ask", "reply", question="Reply to {{ item }}", suggestion="{{ draft }}")
    document = each(text("draft", "<b>Dear {{ item }}</b>"), write, collect="name", then=RESULTS)
    run_id = server.begin(document, {"rows": ["Ann", "Bo"]})
    page.goto(f"{server.url}/runs/{run_id}?item=1")
    expect(page.get_by_role("complementary")).to_contain_text("Reply to Ann")

    inbox = page.context.new_page()
    inbox.goto(server.url + page.get_by_role("link", name="Answer in the inbox").get_attribute("href"))
    expect(inbox.get_by_role("region", name="Draft")).to_contain_text("<b>Dear Ann</b>")
    inbox.keyboard.type(", 1 x\nBye")
    inbox.keyboard.press("Control+Enter")
    button(inbox, "Send now").click()
    expect(inbox.get_by_label("Your answer")).to_have_value("<b>Dear Bo</b>")
    assert_accessible(inbox)
    inbox.keyboard.press("Control+Enter")
    button(inbox, "Send now").click()

    assert [row["reply"] for row in result(server, run_id)] == ["<b>Dear Ann</b>, 1 x\nBye", "<b>Dear Bo</b>"]
    expect(page.get_by_role("status", name="Run status")).to_have_text("Done")
    expect(page.get_by_role("complementary")).to_contain_text("Answered by admin")


def drafted(server, page):
    """Opens the inbox on three questions with suggested answers."""
    write = step("ask", "reply", question="Reply to {{ item }}", suggestion="Dear {{ item }}")
    run_id = server.begin(each(write, concurrency=3, then=RESULTS), {"rows": ["Ann", "Bo", "Cy"]})
    asks = eventually(lambda: len(asks := server.run(run_id)["asks"]) == 3 and asks)
    # No answer leaves by itself, however slowly the test goes.
    page.add_init_script("const wait = setTimeout; setTimeout = (f, ms, ...r) => wait(f, ms === 4000 ? 1e9 : ms, ...r)")
    page.goto(f"{server.url}/inbox")
    expect(question(page)).to_have_text(asks[0]["question"])
    return run_id, [ask["question"].replace("Reply to", "Dear") for ask in asks]


def test_typed_text_outlives_other_pages_and_is_what_answering_together_sends(server, page):
    run_id, suggested = drafted(server, page)
    page.get_by_label("Your answer").fill("My own\nwords")
    page.get_by_role("link", name="Answered").click()
    page.get_by_role("link", name="Open", exact=True).click()
    page.reload()
    expect(page.get_by_label("Your answer")).to_have_value("My own\nwords")
    page.keyboard.press("Escape")
    page.keyboard.type("at")
    button(page, "Give each its own answer instead (1 as you edited)").click()
    button(page, "Send now").click()
    assert sorted(result(server, run_id)) == sorted(["My own\nwords", *suggested[1:]])


def test_an_answer_can_be_taken_back_is_not_sent_unread_and_is_sent_when_the_page_is_left(server, page):
    run_id, suggested = drafted(server, page)
    field = page.get_by_label("Your answer")
    page.evaluate("window.now = Date.now(); Date.now = () => now")
    page.keyboard.press("Control+Enter")
    expect(field).to_have_value(suggested[1])
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("region", name="Your last answer")).to_contain_text(suggested[0])
    page.keyboard.press("Control+z")
    expect(field).to_have_value(suggested[0])

    page.keyboard.press("Control+Enter")
    expect(field).to_have_value(suggested[1])
    page.keyboard.type("u")
    page.keyboard.press("Control+z")
    expect(field).to_have_value(suggested[1])
    page.keyboard.press("Control+Enter")
    expect(field).to_have_value(suggested[2])
    button(page, "Undo").click()
    expect(field).to_have_value(suggested[1])
    assert len(server.run(run_id)["asks"]) == 3

    field.fill("Read at last")
    page.keyboard.press("Control+Enter")
    expect(field).to_have_value(suggested[2])
    page.evaluate("now += 1000")
    page.keyboard.press("Control+Enter")
    page.goto("about:blank")
    assert sorted(result(server, run_id)) == sorted([suggested[0], "Read at last", suggested[2]])


def test_parent_and_child_link_to_each_other(server, page):
    child = server.add_flow(flow(output("{{ word }}!"), inputs={"word": "text"}, name="Shout"))
    server.post(f"/api/flows/{child}/publish/").raise_for_status()
    call = step("subflow", "shout", flow="Shout", inputs={"word": "{{ item }}"})
    run_id = server.begin(each(call), {"rows": ["hey", "ho"]})
    page.goto(f"{server.url}/runs/{run_id}?tab=children")

    page.get_by_role("row").filter(has_text="for item 2").get_by_role("link").click()
    expect(page.get_by_role("region", name="Output")).to_contain_text("ho!")
    child_page = page.url
    page.get_by_role("link", name="item 2 of its parent run").click()
    page.get_by_role("complementary", name="Item 2").get_by_role("link", name="Open the child run").click()
    expect(page).to_have_url(child_page)
