from playwright.sync_api import expect

from tests.browser.canvas import Canvas
from tests.flows import each, flow, text


def import_file(page, path):
    with page.expect_file_chooser() as choosing:
        page.get_by_role("button", name="Import").click()
    choosing.value.set_files(path)


def test_flows_are_listed_with_their_last_run_and_found_by_name(server, page):
    server.add_flow(flow(name="Leads"))
    server.settled(server.begin(each(text("say", "{{ item }}")), {"rows": [1, 2]}))
    page.reload()
    flows = page.get_by_role("table", name="Flows")
    expect(flows.get_by_role("row", name="Test flow")).to_contain_text("2 of 2 done")

    page.get_by_label("Search flows").fill("lead")
    expect(flows.get_by_role("link")).to_have_text(["Leads"])
    page.get_by_role("link", name="Run 1").click()
    page.get_by_role("link", name="Runs", exact=True).click()
    expect(page.get_by_role("row", name="Run 1")).to_contain_text("2 of 2 done")


def test_import_says_why_a_file_is_no_flow_and_opens_one_that_is(product, page):
    for content, reason in [(b"a,b", "not valid JSON"), ([1, 2], "no list of nodes")]:
        import_file(page, product.file(content))
        expect(page.get_by_role("dialog")).to_contain_text(reason)
        page.get_by_role("button", name="Close").click()

    import_file(page, product.file(flow(name="Leads")))
    expect(page.get_by_role("link", name="Build")).to_have_attribute("aria-current", "page")


def test_an_address_that_leads_nowhere_says_so(server, page):
    for path in ["/nowhere", "/runs/00000000-0000-0000-0000-000000000000"]:
        page.goto(server.url + path)
        expect(page.get_by_role("heading", name="There is nothing at this address")).to_be_visible()


def test_an_example_runs_in_one_click_and_one_that_needs_a_model_says_so(server, page):
    expect(page.get_by_role("article", name="Triage support messages")).to_contain_text("Needs a model")
    page.get_by_role("button", name="Run Total up orders").click()
    expect(page.get_by_role("row", name="A-104")).to_contain_text("178")

    page.goto(server.url)
    page.get_by_role("button", name="Open Price parcels in child runs").click()
    canvas = Canvas(page)
    canvas.select("quote")
    expect(canvas.panel).to_contain_text("which is now version 1")
    canvas.field("Flow").select_option(label="Total up orders · not published")
    expect(canvas.node("quote")).to_contain_text("Total up orders")
    expect(canvas.panel).to_contain_text("Open it and publish it")
