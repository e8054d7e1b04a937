from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.conftest import log_in
from tests.browser.controls import choose_from, downloaded
from tests.flows import ask, flow, loop, text
from tests.product import PASSWORD, USERNAME


def submit(page, button, username=USERNAME, password=PASSWORD):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name=button).click()


def test_the_printed_link_creates_the_first_account_once(empty_product, visitor):
    with empty_product.serving() as server:
        visitor.goto(server.url)
        expect(visitor.get_by_role("heading", name="No account exists yet")).to_be_visible()
        assert_accessible(visitor)

        visitor.goto(server.setup_url)
        submit(visitor, "Create account", password="123")
        expect(visitor.get_by_text("too short")).to_be_visible()
        assert_accessible(visitor)
        submit(visitor, "Create account")
        expect(visitor.get_by_role("heading", name="Drop a spreadsheet or documents to start a flow")).to_be_visible()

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


def test_a_run_page_whose_login_has_ended_stops_asking_saves_no_error_and_goes_on_after_a_login(server, stranger):
    run = server.settled(server.begin(flow(loop("each", 1, ask("check", "Well?")))))
    page, asked, saved = stranger(), [], []
    page.clock.install()
    log_in(page, server.url)
    page.goto(f"{server.url}/runs/{run['id']}")
    download = page.get_by_role("link", name="Download XLSX")
    assert downloaded(page, download).read_bytes().startswith(b"PK")

    token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
    page.request.delete(f"{server.url}/api/session/", headers={"X-CSRFToken": token})
    expect(page.get_by_role("main").get_by_text("You are no longer logged in.")).to_be_visible()
    expect(page.get_by_text("Reconnecting")).to_have_count(0)
    page.clock.run_for(60_000)
    page.on("download", lambda file: saved.append(file))
    download.click()
    expect(page.get_by_role("link", name="Log in")).to_have_count(2)
    page.on("request", lambda request: "/api/" in request.url and asked.append(request.url))
    page.on("websocket", lambda socket: asked.append(socket.url))
    page.clock.run_for(60_000)
    with page.expect_response("**/healthz"):
        page.evaluate("fetch('/healthz')")
    assert (asked, saved) == ([], [])

    log_in(page, server.url)
    with page.expect_websocket():
        page.evaluate("window.dispatchEvent(new Event('focus'))")
    server.post(f"/api/asks/{run['asks'][0]['id']}/answer/", json={"answer": "all is well"})
    expect(page.get_by_role("row").filter(has_text="all is well")).to_be_visible()
