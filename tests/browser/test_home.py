import json
import re

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.canvas import Canvas, node
from tests.browser.conftest import log_in
from tests.browser.controls import button, choose_file, choose_from, drop_on_home, opened
from tests.flows import ask, each, flow, step, text
from tests.product import PASSWORD

SHEET = "ticket,text\nT-1,My card is lost\nT-2,Where is my parcel?\nT-3,Thank you\nT-4,Charged twice\n"
ADD_MEMBER = f"""
mia = User.objects.create_user("mia", password={PASSWORD!r})
Membership.objects.create(user=mia, workspace=Workspace.default(), role="viewer")
Membership.objects.create(user=mia, workspace=Workspace.objects.create(name="Sales", slug="sales"), role="editor")
"""


def opened_flow(page, server):
    return server.get(f"/api/flows/{Canvas(page).flow_id()}/").json()


def test_a_dropped_sheet_gives_first_results_in_three_clicks_and_a_prompt(server, page, model, home):
    expect(page.get_by_role("article", name="Total up orders")).to_be_visible()
    assert_accessible(page)
    drop_on_home(page, {"support.tickets.csv": SHEET})
    expect(page.get_by_role("dialog")).to_contain_text("Where is my parcel?")
    page.get_by_role("button", name="Create flow").click()

    made, canvas = opened_flow(page, server), Canvas(page)
    assert (made["name"], [file["rows"] for file in made["attachments"]]) == ("support.tickets", [4])
    wanted = {"concurrency": 8, "on_error": "continue", "collect": "row", "max_iterations": 1_000_000}
    assert node(made["document"], "each_row")["config"].items() >= wanted.items()
    canvas.expect_wires("start>each_row", "each_row.body>answer", "answer>each_row", "each_row.after>output")
    expect(canvas.field("Prompt")).to_be_focused()
    page.keyboard.type("Topic of ")
    canvas.insert("item.text")
    page.get_by_role("button", name="Try 3 items").click()
    expect(page.get_by_text("re: Topic of My card is lost").first).to_be_visible()


def test_documents_and_pasted_cells_start_a_flow_too_and_a_failed_upload_makes_no_second(server, page, home):
    drop_on_home(page, {"a.md": "# One", "b.txt": "Two"})
    page.route("**/attachments/**", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="Create flow").click()
    expect(page.get_by_role("dialog")).to_contain_text("cannot be reached")
    page.get_by_role("button", name="Create flow").click()
    assert [(file["input"], file["rows"]) for file in opened_flow(page, server)["attachments"]] == [("documents", 2)]

    page.go_back()
    page.get_by_role("button", name="Paste cells").click()
    opened(page).get_by_label("Cells", exact=True).fill("name\tcity\nAda\tLondon")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Create flow").click()
    assert opened_flow(page, server)["attachments"][0]["preview"] == [{"name": "Ada", "city": "London"}]
    assert [each["name"] for each in server.get("/api/flows/").json()["results"]] == ["Pasted cells", "2 documents"]


def test_import_says_why_a_file_is_no_flow_and_a_dropped_flow_opens(product, server, page, home):
    too_large = flow(text("say", "x" * 5_000_000))
    for content, reason in [
        (b"a,b", "not valid JSON"),
        ([1, 2], "no list of nodes"),
        (flow() | {"format": 2}, "Upgrade to open it"),
        (too_large, "larger than 5 MB"),
    ]:
        choose_file(page, button(page, "Import"), product.file(content))
        expect(page.get_by_role("dialog")).to_contain_text(reason)
        page.get_by_role("button", name="Close").click()

    document = flow(step("fax", "send"), name="Leads")
    drop_on_home(page, {"export.json": json.dumps(document)})
    assert opened_flow(page, server)["document"] == document
    assert server.get("/api/flows/").json()["count"] == 1


def test_flows_are_found_duplicated_deleted_and_brought_back(server, page, home):
    server.settled(server.begin(flow(ask("check", "Fine?"), name="Leads")))
    server.settled(server.begin(each(text("say", "{{ item }}")), {"rows": [1, 2]}))
    page.reload()
    flows, runs = page.get_by_role("table", name="Flows"), page.get_by_role("table", name="Runs")
    names = flows.get_by_role("link")
    expect(flows.get_by_role("row", name="Test flow")).to_contain_text("2 of 2 done")

    choose_from(page, "Actions for Test flow", "Duplicate")
    expect(names).to_have_text(["Test flow (copy)", "Test flow", "Leads"])
    page.get_by_role("button", name="Actions for Test flow", exact=True).press("Enter")
    opened(page, "menu").get_by_role("menuitem", name="Delete").press("Enter")
    expect(names).to_have_text(["Test flow (copy)", "Leads"])
    expect(runs).not_to_contain_text("Test flow")
    expect(page.get_by_role("button", name="Undo")).to_be_focused()
    page.keyboard.press("Enter")
    expect(runs).to_contain_text("Test flow")

    choose_from(page, "Actions for Leads", "Delete")
    expect(page.get_by_role("dialog")).to_contain_text("Run 1 has not ended, and would be cancelled")
    assert_accessible(page)
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Deleted “Leads”")).to_be_visible()
    assert_accessible(page)
    page.reload()
    page.get_by_role("button", name="Deleted (1)").click()
    opened(page)
    assert_accessible(page)
    page.get_by_role("button", name="Restore Leads").click()

    page.get_by_label("Search flows").fill("lead")
    expect(names).to_have_text(["Leads"])
    expect(flows).to_contain_text("Cancelled")


def test_home_lists_and_adds_to_the_chosen_workspace_and_a_viewer_can_only_look(product, server, page, home):
    server.add_flow(flow(name="Theirs"))
    assert product.command("shell", "--command", ADD_MEMBER).returncode == 0
    log_in(page, server.url, "mia")
    page.reload()
    Canvas(page).new_flow()
    page.go_back()
    names = page.get_by_role("table", name="Flows").get_by_role("link")
    expect(names).to_have_text(["Untitled flow"])

    page.get_by_label("Workspace").select_option("Default")
    page.reload()
    expect(names).to_have_text(["Theirs"])
    page.get_by_role("button", name="Actions for Theirs").click()
    expect(page.get_by_role("menuitem")).to_have_text(["See its runs", "Export as JSON"])
    expect(page.get_by_role("button", name=re.compile("New flow|Import|Choose files|^Run "))).to_have_count(0)
    assert_accessible(page)


def test_runs_are_filtered_by_the_address_and_new_ones_appear_by_themselves(server, page, home):
    document = each(text("say", "{{ 1 / item }}"))
    server.settled(server.begin(document | {"name": "Tried"}, {"rows": [1]}, trial=1))
    failed = server.settled(server.begin(document | {"name": "Broken"}, {"rows": [0]}))
    page.get_by_role("link", name="Runs", exact=True).click()
    rows = page.get_by_role("table", name="Runs").locator("tbody tr")
    expect(rows).to_contain_text(["Broken", "Tried"])

    page.get_by_label("Kind").select_option("Trials")
    expect(rows).to_have_text([re.compile("Tried")])
    page.get_by_label("State").select_option("Failed")
    expect(page.get_by_role("heading", name="No run matches")).to_be_visible()
    page.get_by_role("button", name="Clear").click()
    page.get_by_label("Flow", exact=True).select_option("Broken")
    expect(rows).to_have_text([re.compile("Broken")])
    page.get_by_label("From").fill("2020-01-01")
    expect(page).to_have_url(f"{server.url}/runs?flow={failed['flow']}&from=2020-01-01")
    page.reload()
    expect(rows).to_have_text([re.compile("Broken")])
    assert_accessible(page)
    page.get_by_label("To", exact=True).fill("2020-01-02")
    expect(rows).to_have_count(0)

    page.goto(f"{server.url}/flows/{failed['flow']}/runs?page=9")
    expect(rows).to_have_count(1)
    server.post(f"/api/runs/{failed['id']}/retry/", json={"inputs": {"rows": [1, 2]}}).raise_for_status()
    expect(rows).to_contain_text(["2 of 2 done", "1 failed"])


def test_an_address_that_leads_nowhere_says_so(server, page, home):
    for path in ["/nowhere", *(f"/{kind}/00000000-0000-0000-0000-000000000000" for kind in ("runs", "flows"))]:
        page.goto(server.url + path)
        expect(page.get_by_role("heading", name="There is nothing at this address")).to_be_visible()
    assert_accessible(page)


def test_scripts_come_compressed_and_a_page_whose_script_cannot_come_says_what_to_do(server, page, home):
    with page.expect_response("**/assets/RunsPage-*.js") as script:
        page.get_by_role("link", name="Runs", exact=True).click()
    assert script.value.headers["content-encoding"] == "gzip" and "immutable" in script.value.headers["cache-control"]

    page.route("**/assets/SecretsPage-*.js", lambda route: route.abort())
    page.get_by_role("link", name="Secrets").click()
    expect(page.get_by_role("heading", name="This page stopped working")).to_be_visible()
    assert_accessible(page)
    page.unroute_all()
    page.get_by_role("button", name="Reload").click()
    expect(page.get_by_role("heading", name="No secrets yet")).to_be_visible()
    page.get_by_role("button", name="Add secret").press("Enter")
    expect(opened(page).get_by_label("Name", exact=True)).to_be_focused()
    page.get_by_label("Name", exact=True).fill("CRM")
    page.get_by_label("Value", exact=True).fill("a value")
    page.get_by_label("Only for these hosts").fill("api.example.com")
    assert_accessible(page)
    page.get_by_label("Value", exact=True).press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.get_by_role("button", name="Delete CRM").press("Enter")
    expect(opened(page)).to_contain_text("Flows that read it cannot run")


def test_an_example_runs_in_one_click_and_one_that_needs_a_model_says_so(server, page, home):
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
