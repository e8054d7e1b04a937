"""An editor hands a form to a colleague, without the admin panel."""

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import button, choose_from, opened
from tests.flows import each, llm
from tests.product import PASSWORD


def invite(dialog, name):
    dialog.get_by_label("Who is it for?").fill(name)
    button(dialog, "Create link").click()
    return dialog.get_by_role("textbox", name=f"Link for {name}").input_value()


def test_an_invited_runner_arrives_at_the_form_and_finds_nothing_else(page, server, stranger):
    made = server.add_flow(each(llm("say", "{{ item }}")) | {"name": "Leads"})
    server.post(f"/api/flows/{made}/publish/")
    with page.expect_response("**/api/forms/"):
        page.goto(server.url)
    page.get_by_role("link", name="Leads").wait_for()
    tab = page.get_by_role("navigation", name="Studio").get_by_role("link", name="Forms")
    expect(tab).to_have_count(0)
    form = f"{server.url}/forms/{server.post(f'/api/flows/{made}/triggers/', json={'kind': 'form'}).json()['id']}"

    page.get_by_role("link", name="Leads").click()
    expect(page.get_by_label("Flow name")).to_be_visible()
    button(page, "Share").click()
    dialog = opened(page)
    expect(dialog).to_contain_text("A role covers the whole workspace")
    dialog.get_by_role("radio", name="Runner").check()
    link, spare = invite(dialog, "Ann"), invite(dialog, "Bo")
    expect(dialog.get_by_role("textbox", name="Link to the form")).to_have_value(form)
    assert_accessible(page)
    button(dialog.get_by_role("group", name="Bo"), "Withdraw").click()
    expect(dialog.get_by_role("textbox", name="Link for Bo")).to_be_hidden()
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Triggers").click()
    button(page.get_by_role("main"), "Share").click()
    expect(dialog.get_by_role("radio", name="Runner")).to_be_checked()

    ann = stranger()
    ann.goto(spare)
    expect(ann.get_by_text("was withdrawn")).to_be_visible()
    ann.goto(link)
    ann.get_by_label("Username").fill("ann")
    ann.get_by_label("Password", exact=True).fill(PASSWORD)
    ann.get_by_label("Mail address").fill("ann@example.com, bo@example.com")
    button(ann, "Create account").click()
    expect(ann.get_by_label("Mail address")).to_have_attribute("aria-invalid", "true")
    ann.get_by_label("Mail address").fill("ann@example.com")
    button(ann, "Create account").click()
    expect(ann).to_have_url(form)
    expect(ann.get_by_role("banner").get_by_role("link")).to_have_text(["Loop Studio", "Forms"])
    button(ann, "Account menu").click()
    expect(opened(ann, "menu").get_by_role("menuitem")).to_have_text(["Account", "Dark theme", "Log out"])
    ann.get_by_role("menuitem", name="Account").click()
    expect(ann.get_by_label("Mail address")).to_have_value("ann@example.com")
    ann.get_by_label("Mail address").fill("ann@example.org")
    button(ann, "Save address").click()
    expect(ann.get_by_text("Saved.")).to_be_visible()
    for path in "secrets", "inbox":
        ann.goto(f"{server.url}/{path}")
        expect(ann).to_have_url(f"{server.url}/forms")
    ann.goto(f"{server.url}/flows/{made}")
    expect(ann.get_by_role("link", name="See your forms")).to_be_visible()

    choose_from(ann, "Account menu", "Log out")
    expect(ann).to_have_url(f"{server.url}/login")
    ann.goto(form)
    ann.get_by_label("Username").fill("ann")
    ann.get_by_label("Password", exact=True).fill(PASSWORD)
    button(ann, "Log in").click()
    expect(ann).to_have_url(form)

    page.goto(server.url)
    expect(tab).to_be_visible()
    button(page, "Share").click()
    opened(page).get_by_label("Role of ann").select_option("Viewer")
    button(dialog, "Make viewer").click()
    expect(button(dialog, "Make viewer")).to_be_hidden()
    assert ann.request.get(f"{server.url}/api/flows/{made}/").ok
    dialog.get_by_label("Role of ann").select_option("Remove…")
    button(dialog, "Remove").click()
    expect(dialog.get_by_role("group", name="ann")).to_be_hidden()
    ann.goto(server.url)
    expect(ann.get_by_text("You are in no workspace")).to_be_visible()
