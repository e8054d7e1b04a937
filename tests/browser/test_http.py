"""The Secrets page and the HTTP step's form."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.canvas import Canvas
from tests.browser.controls import button, choose_from, fill, opened
from tests.flows import flow
from tests.runtime.web.test_files import HTML, PDF, parts_of
from tests.runtime.web_runs import http
from tests.web_service import Answer, WebService

VALUE = "tangerine-4f9c2e71"


@pytest.fixture
def product(product):
    product.env["LOOPSTUDIO_HTTP_ALLOW"] = "127.0.0.1"
    return product


@pytest.fixture
def service():
    with WebService() as service:
        yield service


def test_a_secret_from_its_page_goes_out_in_a_request_built_on_the_canvas(page, server, service, tmp_path, home):
    choose_from(page, "Account menu", "Secrets")
    button(page, "Add secret").click()
    dialog, card = opened(page), page.get_by_role("region", name="CRM")
    dialog.get_by_label("Name").fill("CRM")
    dialog.get_by_label("Value").fill(VALUE)
    dialog.get_by_label("Only for these hosts").fill(service.url)
    button(dialog, "Save").click()
    expect(dialog).to_contain_text("is not a host")
    dialog.get_by_label("Only for these hosts").fill("127.0.0.1, *.example.com")
    button(dialog, "Save").click()
    expect(card).to_contain_text("Only for 127.0.0.1, *.example.com")

    page.goto(server.url)
    canvas, people = Canvas(page), tmp_path / "people.csv"
    people.write_text('name\nAda/1\n"Bo ""B"""\n')
    canvas.new_flow()
    canvas.attach(people)
    canvas.drop("Loop", canvas.below("start"))
    canvas.drop("HTTP request", canvas.middle("loop"))
    expect(canvas.node("http_request")).to_contain_text("HTTP request")
    canvas.field("Method").select_option("POST")
    fill(canvas.field("URL"), f"{service.url}/people/")
    canvas.insert("item.name")
    for row, name, expression in [("header", "X-Key", "secrets.CRM"), ("field", "who", "item.name")]:
        button(canvas.panel, f"Add a {row}").click()
        page.keyboard.type(name)
        canvas.field(f"Value of {row} 1").click()
        canvas.panel.get_by_role("button", name=f"Insert {expression}", exact=True).last.click()
    button(page, "Run all").click()
    button(opened(page), "Send and run").click()
    run = server.settled(canvas.started_run())

    sent = [(each.path, each.headers["X-Key"], json.loads(each.body)["who"]) for each in service.requests]
    assert sorted(sent) == [("/people/Ada%2F1", VALUE, "Ada/1"), ("/people/Bo%20%22B%22", VALUE, 'Bo "B"')]
    assert [row["http_request"]["body"]["headers"]["X-Key"] for row in run["output"]] == ["~secret.CRM~"] * 2

    page.goto(f"{server.url}/secrets")
    button(card, "Edit").click()
    opened(page).get_by_label("Only for these hosts").fill("")
    button(dialog, "Save").click()
    expect(dialog).to_contain_text("Name the hosts")
    dialog.get_by_label("Only for these hosts").fill("*")
    button(dialog, "Save").click()
    expect(dialog).to_contain_text("Enter the value again")
    button(dialog, "Cancel").click()
    button(card, "Delete CRM").click()
    button(dialog, "Delete").click()
    expect(page.get_by_role("heading", name="No secrets yet")).to_be_visible()


def test_a_page_is_read_as_its_words_and_a_file_is_sent_on_from_the_form(page, server, service):
    service.script(Answer(b"<script>track()</script><h1>Kettle</h1>", headers=HTML), Answer(PDF))
    canvas = Canvas(page)
    steps = http(service.url, "shop"), http(f"{service.url}/manual", "get"), http(service.url, "send")
    canvas.open(server, flow(*steps))
    canvas.select("shop")
    canvas.field("Read as").select_option(label="Page or document text")
    canvas.select("send")
    canvas.panel.get_by_text("More settings").click()
    button(canvas.panel, "Add a form field").click()
    page.keyboard.type("words")
    canvas.fill("Value of form field 1", "{{ shop.body }}")
    button(canvas.panel, "Add a form field").click()
    page.keyboard.type("manual")
    canvas.fill("Value of form field 2", "{{ get.body }}")
    button(page, "Run all").click()
    button(opened(page), "Send and run").click()
    assert server.settled(canvas.started_run())["status"] == "succeeded"
    assert parts_of(service.requests[-1]) == [("words", None, b"# Kettle"), ("manual", "manual.pdf", PDF)]
