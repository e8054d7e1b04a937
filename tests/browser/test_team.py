"""An administrator sets up a second team, and a published flow runs by itself."""

import json
import re
import sqlite3
import subprocess
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import button, choose_from, opened
from tests.flows import ask, each, flow, llm
from tests.gate import Gate
from tests.model_server import Reply
from tests.product import PASSWORD, PATIENCE


@pytest.fixture
def newcomer(stranger):
    """Follows an invitation in a browser of their own."""

    def join(link, name):
        page = stranger()
        page.goto(link)
        expect(page.get_by_role("heading", name="Join Sales")).to_be_visible()
        if name == "editor":
            assert_accessible(page)
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        button(page, "Create account").click()
        expect(page.get_by_label("Account menu")).to_be_visible()
        return page

    return join


def invite(page, server, role):
    page.goto(f"{server.url}/admin/workspaces/invitation/add/")
    page.get_by_label("For:").fill(f"The new {role}")
    page.get_by_label("Workspace:").select_option(label="Sales")
    page.get_by_label("Role:").select_option(role)
    button(page, "Save").click()
    return page.get_by_role("textbox", name="Invitation for").input_value()


def test_invited_people_see_what_their_role_allows_and_manage_their_account(page, server, newcomer):
    hidden = server.begin(flow(ask("check", "Of the first team?"), name="First team"))
    page.goto(f"{server.url}/admin/workspaces/workspace/add/")
    page.get_by_label("Name:").press_sequentially("Sales")
    button(page, "Save").click()
    expect(page.get_by_text("was added successfully")).to_be_visible()
    links = {role: invite(page, server, role) for role in ("editor", "reviewer")}

    editor = newcomer(links["editor"], "editor")
    editor.goto(f"{server.url}/account")
    expect(editor.get_by_role("region", name="Roles")).to_contain_text("Sales: editor")
    editor.get_by_label("What is it for?").fill("Nightly")
    button(editor, "Make token").click()
    script = {"Authorization": f"Token {editor.get_by_role('textbox', name='Token, shown only now').input_value()}"}
    made = server.post("/api/flows/", json={"document": flow(ask("check", "Ours?"), name="Leads")}, headers=script)
    ours = server.post(f"/api/flows/{made.json()['id']}/runs/", json={}, headers=script).json()["id"]
    editor.get_by_label("Current password").fill(PASSWORD)
    editor.get_by_label("New password").fill("another long password")
    button(editor, "Change password").click()
    expect(editor.get_by_text("Changed.")).to_be_visible()
    assert_accessible(editor)
    button(editor, "Revoke").click()
    button(editor.get_by_role("dialog"), "Revoke").click()
    expect(editor.get_by_role("region", name="Nightly")).to_be_hidden()
    assert server.get("/api/flows/", headers=script).status_code == 401

    editor.goto(server.url)
    expect(editor.get_by_role("link", name="Leads").first).to_be_visible()
    expect(editor.get_by_text("First team")).to_have_count(0)
    editor.goto(f"{server.url}/runs/{hidden}")
    expect(editor.get_by_text("There is nothing at this address")).to_be_visible()
    editor.goto(f"{server.url}/admin/")
    expect(editor.get_by_text("Only an administrator")).to_be_visible()
    editor.goto(links["editor"])
    expect(editor.get_by_text("This link has been used")).to_be_visible()

    reviewer = newcomer(links["reviewer"], "reviewer")
    expect(reviewer).to_have_url(f"{server.url}/inbox")
    expect(reviewer.get_by_text("Ours?").first).to_be_visible()
    expect(reviewer.get_by_text("Of the first team?")).to_have_count(0)
    reviewer.goto(f"{server.url}/runs/{ours}")
    expect(reviewer.get_by_text("There is nothing at this address")).to_be_visible()


def test_an_administrator_finds_a_failed_run_and_retries_it_from_the_panel(page, server, model, home):
    model.answer = lambda prompt: Reply(400, "refused") if prompt == "b" else "fine"
    server.settled(server.begin(each(llm("say", "{{ item }}")), {"rows": ["a", "b"]}))
    server.settled(server.begin(flow(name="Fine")))
    model.answer = lambda prompt: "mended"
    choose_from(page, "Account menu", "Admin")
    page.get_by_role("link", name="1 failed in 7 days").click()
    expect(page.get_by_role("link", name="Run 1 of Fine")).to_have_count(0)
    assert_accessible(page)
    page.get_by_role("link", name="Run 1 of Test flow").click()
    button(page, "Retry").click()
    page.get_by_role("link", name="Run 2 of Test flow").first.click()
    page.get_by_role("link", name="Open in the studio").click()
    expect(page.get_by_role("row").filter(has_text="mended")).to_be_visible()
    assert model.prompts == ["a", "b", "b"]


def test_a_published_flow_runs_from_curl_and_from_a_schedule_and_both_are_seen_live(page, server, product, model, gate):
    document = each(llm("say", "hold {{ item }}"))
    page.goto(f"{server.url}/flows/{server.add_flow(document)}/runs")
    page.get_by_role("link", name="Triggers").click()
    expect(page.get_by_role("button", name="Add webhook")).to_be_disabled()
    button(page, "Publish").click()
    button(page, "Add webhook").click()
    button(page, "Save").click()
    address = page.get_by_role("textbox", name="Address").input_value()

    button(page, "Add schedule").click()
    opened(page).get_by_label("Run", exact=True).select_option("custom")
    page.get_by_label("Cron expression").fill("0 25 * * *")
    expect(page.get_by_role("dialog")).to_contain_text("Bad hour")
    page.get_by_label("Cron expression").fill("0 3 29 2 *")
    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"Next: \w+,? 29 Feb \d+, 03:00"))
    page.get_by_label("Input: rows").fill('["timed"]')
    assert_accessible(page)
    button(page, "Save").click()
    webhook, schedule = (page.get_by_role("region", name=name) for name in ("Webhook", "At 03:00"))
    expect(schedule).to_contain_text(re.compile("Asia/Tokyo.*Only new and changed rows"))
    expect(webhook).not_to_contain_text("Only new")

    call = ["curl", "-sS", "--noproxy", "*", f"{address}?wait=80", "-d", '{"rows": ["called"]}']
    with subprocess.Popen(call, stdout=subprocess.PIPE) as curl:
        expect(webhook).to_contain_text("Running")
        # As if the studio had been down over a leap day.
        with closing(sqlite3.connect(product.home / "studio.sqlite3", timeout=PATIENCE)) as database, database:
            database.execute("UPDATE triggers_trigger SET next_at = '2024-02-28 18:00:00' WHERE kind = 'schedule'")
        # It reuses results, so it takes its turn after the webhook's run.
        expect(schedule).to_contain_text("Queued")
        assert_accessible(page)
        schedule.get_by_role("link", name="Run 2").click()
        expect(page.get_by_role("link", name="the run before it")).to_be_visible()
        gate.wait_for(1)
        next_gate = Gate(model)
        gate.open()
        assert json.loads(curl.communicate()[0])["output"] == ["re: hold called"]
    expect(page.get_by_role("row").filter(has_text="timed")).to_contain_text("Running")
    next_gate.open()
    expect(page.get_by_role("row").filter(has_text="timed")).to_contain_text("re: hold timed")

    page.go_back()
    webhook.get_by_role("switch", name="On").press("Space")
    expect(webhook.get_by_role("switch", name="Off")).not_to_be_checked()


def test_a_secret_and_a_connection_are_added_to_the_chosen_workspace(page, server):
    page.goto(f"{server.url}/admin/workspaces/workspace/add/")
    page.get_by_label("Name:").press_sequentially("Sales")
    button(page, "Save").click()
    expect(page.get_by_text("was added successfully")).to_be_visible()
    page.goto(server.url)
    page.get_by_label("Workspace").select_option(label="Sales")
    for noun in "connection", "secret":
        page.goto(f"{server.url}/{noun}s")
        button(page, f"Add {noun}").click()
        expect(opened(page).get_by_label("Workspace").locator("option:checked")).to_have_text("Sales")
    for label, typed in {"Name": "CRM", "Value": "a value", "Only for these hosts": "*"}.items():
        opened(page).get_by_label(label).fill(typed)
    button(page, "Save").click()
    expect(page.get_by_role("region", name="CRM")).to_contain_text(re.compile("Sales.*For any host"))
