from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import choose_from
from tests.flows import flow, text
from tests.product import PASSWORD, USERNAME, Product


def submit(page, button, username=USERNAME, password=PASSWORD):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name=button).click()


def test_the_printed_link_creates_the_first_account_once(tmp_path, visitor):
    with Product(tmp_path).serving() as server:
        visitor.goto(server.url)
        expect(visitor.get_by_role("heading", name="No account exists yet")).to_be_visible()
        assert_accessible(visitor)

        visitor.goto(server.setup_url)
        submit(visitor, "Create account", password="123")
        expect(visitor.get_by_text("too short")).to_be_visible()
        assert_accessible(visitor)
        submit(visitor, "Create account")
        expect(visitor.get_by_role("heading", name="Drop a spreadsheet to start a flow")).to_be_visible()

        choose_from(visitor, "Account menu", "Log out")
        expect(visitor.get_by_role("button", name="Log in")).to_be_visible()
        visitor.goto(server.setup_url)
        expect(visitor.get_by_role("heading", name="This link has been used")).to_be_visible()


def test_logging_in_leads_to_the_page_that_was_asked_for(server, visitor):
    address = f"{server.url}/runs/{server.begin(flow(text('say', 'hello')))}?tab=output"
    visitor.goto(address)
    submit(visitor, "Log in", password="not the password")
    expect(visitor.get_by_role("alert")).to_contain_text("password")
    assert_accessible(visitor)

    submit(visitor, "Log in")
    expect(visitor.get_by_role("heading", name="Run 1")).to_be_visible()
    expect(visitor).to_have_url(address)


def test_a_lapsed_login_is_said_in_place_with_a_way_back(server, page, home):
    server.add_flow(flow(name="Leads"))
    page.reload()
    expect(page.get_by_role("link", name="Leads")).to_be_visible()
    page.context.clear_cookies()

    page.get_by_label("Search flows").fill("Lea")
    page.get_by_role("link", name="Log in").first.click()
    submit(page, "Log in")
    expect(page.get_by_role("link", name="Leads")).to_be_visible()
