import json
from collections import Counter

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.conftest import log_in
from tests.browser.controls import button, opened
from tests.flows import ask, flow, llm, loop, step
from tests.mail_server import SAY_NOTHING
from tests.product import eventually

ROWS = [{"name": f"Person {number}", "email": f"person{number}@example.org"} for number in range(50)]
FIELDS = {"subject": {"type": "string"}, "body": {"type": "string"}}
DRAFT = {"type": "object", "properties": FIELDS, "required": list(FIELDS), "additionalProperties": False}
WIRES = ["each:body -> draft", "draft -> review", "review:approve -> send", "review:reject -> each", "send -> each"]


def drafted(name):
    return json.dumps({"subject": "Your new card", "body": f"Dear {name},\n\nyour new card is on its way.\n\nAda"})


def reviewed_mail():
    steps = (
        llm("draft", "{{ item.name }}", schema=DRAFT),
        ask("review", "Send this?", schema=DRAFT, suggestion="{{ draft }}", exits=["approve", "reject"]),
        step("email", "send", to="{{ item.email }}", subject="{{ review.subject }}", body="{{ review.body }}"),
    )
    each = loop("each", "{{ rows }}", *steps, edges=WIRES, concurrency=8, on_error="continue")
    return flow(each, inputs={"rows": {"type": "list", "default": ROWS}})


def test_fifty_drafts_are_reviewed_and_sent_once_each_across_a_killed_server(visitor, product, model, smtp):
    page, model.answer = visitor, drafted
    product.env |= smtp.environment
    # The server is killed while it waits to hear of the 21st recipient.
    smtp.script("RCPT", *[None] * 20, SAY_NOTHING)
    with product.serving() as server:
        log_in(page, server.url)
        page.goto(f"{server.url}/flows/{server.add_flow(reviewed_mail())}")
        button(page, "Run all").click()
        expect(opened(page)).to_contain_text("Send sends up to 50 mails from Loop Studio <studio@example.com>")
        button(opened(page), "Send and run").click()
        page.wait_for_url("**/runs/*")
        run_id = page.url.rpartition("/")[2].partition("?")[0]
        eventually(lambda: server.run(run_id)["status"] == "waiting")
        page.goto(f"{server.url}/inbox")
        page.get_by_label("subject").fill("Your card, at last")
        page.keyboard.press("Control+Enter")
        expect(page.get_by_label("subject")).to_have_value("Your new card")
        page.keyboard.press("Escape")
        page.keyboard.type("at")
        button(opened(page), "Approve 49").click()
        page.get_by_role("link", name="Answered").click()
        smtp.wait_until_held()
        eventually(lambda: not server.run(run_id)["asks"])
        page.goto("about:blank")
        # Frozen first, since it would stop by itself on losing the server, and be started again if it died before it.
        (runner := server.runner).suspend()
        server.process.kill()
        runner.kill()
    assert len(smtp.received) == 20

    with product.serving() as server:
        assert server.settled(run_id)["status"] == "succeeded"
        page.goto(f"{server.url}/runs/{run_id}")
        page.get_by_text("Person 1", exact=True).click()
        expect(page.get_by_role("region", name="Mail")).to_contain_text("SentFromLoop Studio")
        assert_accessible(page)
        page.goto("about:blank")
    assert sorted(mail.recipients for mail in smtp.received) == sorted([row["email"]] for row in ROWS)
    assert Counter(mail.message["Subject"] for mail in smtp.received) == {"Your new card": 49, "Your card, at last": 1}
