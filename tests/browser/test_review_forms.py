import json

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import button, opened
from tests.browser.test_document_viewer import INVOICE, STORE, expect_drawn
from tests.browser.test_inbox import ADD_REVIEWER
from tests.flows import ask, each, llm, loop, output, text
from tests.product import eventually

FIELDS = {
    "subject": {"type": "string"},
    "body": {"type": "string"},
    "tone": {"type": "string", "enum": ["warm", "curt"]},
    "refund": {"type": "number"},
    "urgent": {"type": "boolean"},
    "tags": {"type": "array", "items": {"type": "string"}},
}
MAIL = {"type": "object", "properties": FIELDS, "required": list(FIELDS), "additionalProperties": False}


def drafted(name):
    body = f"Dear {name},\n\nyour new card is on its way.\n\nKind regards"
    return {"subject": f"To {name}", "body": body, "tone": "warm", "refund": 2.5, "urgent": False, "tags": ["card"]}


def test_a_review_is_set_up_in_one_click_and_done_by_keyboard(page, canvas, server, model):
    model.answer = lambda name: json.dumps(drafted(name))
    steps = llm("draft", "{{ item }}", schema=MAIL), ask("gate", "Send this?", options=["yes", "no"])
    mail = text("mail", "{{ draft.subject }}")
    then = [loop("later", "{{ each }}", text("again", "{{ item.draft.subject }}")), output("{{ each }}")]
    stored = canvas.open(server, each(*steps, mail, collect="row", concurrency=5, then=then))
    canvas.select("gate")
    button(canvas.panel, "Review the fields of Draft").click()
    expect(canvas.wire("gate", "mail", "approve")).to_be_attached()
    canvas.expect_saved()
    run_id = server.begin(stored(), {"rows": list("ABCDE")})
    eventually(lambda: len(server.run(run_id)["asks"]) == 5)
    first, second, *others = ("ABCDE"[each["iteration"][0]] for each in server.run(run_id)["asks"])

    page.goto(f"{server.url}/inbox")
    subject, refund = page.get_by_label("subject"), page.get_by_label("refund")
    expect(subject).to_be_focused()
    # Outside a field, each of these keys is a shortcut.
    page.keyboard.type(" jaxtu")
    page.get_by_label("tone").press("ArrowDown")
    refund.fill("")
    page.keyboard.type("jk")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_have_text("Fix refund first.")
    assert_accessible(page)
    page.keyboard.press("Escape")
    page.keyboard.press("j")
    expect(subject).to_have_value(f"To {second}")
    page.keyboard.press("k")
    expect(subject).to_have_value(f"To {first} jaxtu")
    refund.fill("3")
    page.get_by_role("radio", name="Yes").check()
    button(page, "Add to tags").click()
    page.keyboard.type("late")
    page.evaluate("window.now = Date.now(); Date.now = () => now")
    page.keyboard.press("Control+Enter")

    expect(subject).to_have_value(f"To {second}")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("still open")
    page.keyboard.press("Control+Shift+Enter")
    expect(subject).to_have_value(f"To {others[0]}")
    page.keyboard.press("Control+z")
    expect(subject).to_have_value(f"To {second}")
    page.keyboard.type("!")
    page.keyboard.press("Escape")
    page.keyboard.press("Control+Shift+Enter")
    page.keyboard.press("Control+z")
    expect(subject).to_have_value(f"To {second}!")
    button(page, "Reject").click()
    expect(subject).to_have_value(f"To {others[0]}")
    page.keyboard.press("Escape")
    page.keyboard.type("at")
    button(opened(page), "Approve 3").click()
    page.get_by_role("link", name="Answered").click()

    run = eventually(lambda: (run := server.run(run_id))["status"] == "succeeded" and run)
    edits = {"subject": f"To {first} jaxtu", "tone": "curt", "refund": 3, "urgent": True, "tags": ["card", "late"]}
    gates = {name: {"decision": "approved", **drafted(name)} for name in (first, *others)}
    gates |= {first: gates[first] | edits, second: {"decision": "rejected"}}
    assert {row["item"]: row["gate"] for row in run["output"]} == gates
    assert all(row["mail"] == row["gate"].get("subject") for row in run["output"])
    assert run["variables"]["loop_outputs"] == [row["mail"] for row in run["output"] if row["mail"]]
    answered = page.get_by_role("list", name="Answered questions")
    expect(answered).to_contain_text("Rejected")
    expect(answered).to_contain_text(edits["subject"])


def test_edits_beside_a_document_outlast_a_retry(page, server, product):
    assert product.command("shell", "--command", ADD_REVIEWER + STORE).returncode == 0
    gate = ask("gate", "Send this?", schema=MAIL, suggestion=drafted("Ann"), exits=["approve", "reject"])
    run_id = server.begin(
        each(gate, edges=["each:body -> gate", "gate:approve -> each"]), {"rows": [{"name": "Ann", "file": INVOICE}]}
    )
    eventually(lambda: server.run(run_id)["status"] == "waiting")
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{server.url}/inbox")
    subject = page.get_by_label("subject")
    expect(expect_drawn(page, 1)).to_be_in_viewport()
    expect(subject).to_be_focused()
    page.keyboard.type(" np")
    retry = server.post(f"/api/runs/{run_id}/retry/", json={}).json()["id"]
    eventually(lambda: server.run(retry)["asks"])
    page.reload()
    expect(subject).to_have_value("To Ann np")
    button(page, "Add to tags").focus()
    expect(button(page, "Add to tags")).to_be_in_viewport()
    expect(button(page, "Approve")).to_be_in_viewport()
