"""The Triggers tab: a weekly job over a fetched sheet, and setting up a form."""

import csv
import re
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import button, downloaded, opened
from tests.browser.run_page import expect_rows, expect_summary
from tests.flows import flow, llm, loop, step
from tests.product import PATIENCE
from tests.web_service import Answer, WebService


@pytest.fixture
def site(product):
    product.env["LOOPSTUDIO_HTTP_ALLOW"] = "127.0.0.1"
    with WebService() as service:
        yield service


def test_a_schedule_over_a_fetched_sheet_pays_for_and_downloads_only_the_rows_added(site, page, server, product, model):
    def fire(day, numbers):
        sheet = "id,review\n" + "".join(f"{n},Review {n}\n" for n in numbers or ())
        site.script(Answer(sheet.encode(), headers={"Content-Type": "text/csv"}) if numbers else Answer(status=404))
        model.prompts.clear()
        with closing(sqlite3.connect(product.home / "studio.sqlite3", timeout=PATIENCE)) as database, database:
            database.execute(f"UPDATE triggers_trigger SET next_at = '2024-01-0{day} 09:00:00'")

    fetch = step("http", "sheet", url=f"{site.url}/reviews.csv", read_as="rows")
    document = flow(fetch, loop("each", "{{ sheet.body }}", llm("say", "{{ item.review }}"), concurrency=8))
    page.goto(f"{server.url}/flows/{server.add_flow(document)}/triggers")
    button(page, "Publish").click()
    button(page, "Add schedule").click()
    expect(opened(page).get_by_role("radio", name="Only new and changed rows")).to_be_checked()
    expect(page.get_by_role("note")).to_have_count(0)
    page.get_by_label("Run", exact=True).select_option("week")
    button(page, "Save").click()
    card = page.get_by_role("region", name="Monday")
    expect(card).to_contain_text("Only new and changed rows")

    fire(1, range(40))
    expect(card).to_contain_text(re.compile("Run 1Done40 new, 0 unchanged"))
    fire(2, None)
    expect(card).to_contain_text(re.compile("Run 2Failed.*404"))
    fire(3, [40, 41, *range(40), 42, 43, 44])
    expect(card).to_contain_text("Run 3Done5 new, 40 unchanged")
    added = [f"Review {n}" for n in range(40, 45)]
    assert sorted(model.prompts) == added

    card.get_by_role("link", name="Run 3").click()
    expect_summary(page, "5 new40 unchanged")
    button(page, "More downloads").click()
    file = downloaded(page, page.get_by_role("group", name="New rows").get_by_text("CSV").first)
    assert [row["review"] for row in csv.DictReader(file.read_text("utf-8-sig").splitlines())] == added
    page.get_by_text("New 5").click()
    expect_rows(page, "1", "2", "43", "44", "45")


def test_a_form_is_made_with_fixed_inputs_and_edited_and_warns_of_a_surprise(page, server):
    inputs = {"topic": "text", "words": "number", "tone": {"type": "text", "default": "dry"}}
    address = f"/flows/{server.add_flow(flow(llm('say', '{{ topic }} {{ words }} {{ tone }}'), inputs=inputs))}"
    page.goto(f"{server.url}{address}/triggers")
    button(page, "Publish").click()
    button(page, "Add form").click()
    opened(page).get_by_label("Title").fill("Write a <b>note</b>")
    expect(page.get_by_role("radio", name="Every row, each time")).to_be_checked()
    page.get_by_role("radio", name="Only new and changed rows").check()
    expect(page.get_by_role("note")).to_contain_text("gives its first answer every time")
    page.get_by_label("Input: tone").select_option(label="Always use its default")
    page.get_by_label("Input: words").select_option(label="Fix its value here")
    page.get_by_label("Value of words").fill("50")
    assert_accessible(page)
    button(page, "Save").click()

    card = page.get_by_role("region", name="Write a <b>note</b>")
    expect(card).to_contain_text("Gives words, tone")
    button(card, "Edit").click()
    opened(page).get_by_label("Input: tone").select_option(label="Ask for it")
    button(page, "Save").click()
    expect(card).to_contain_text("Gives words ·")
    [form] = server.get(f"/api{address}/triggers/").json()["triggers"]
    assert (form["inputs"], form["from_flow"], form["reuse"]) == ({"words": 50}, [], True)
    expect(card.get_by_role("textbox", name="Link")).to_have_value(f"{server.url}/forms/{form['id']}")
