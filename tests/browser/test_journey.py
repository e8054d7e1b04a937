"""From a dropped sheet to the same sheet with its results, through failures, a reload, a retry and a second prompt."""

import re
from threading import Event

from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from tests.browser.axe import assert_accessible
from tests.browser.canvas import Canvas
from tests.browser.controls import button, choose_from, downloaded, drop_on_home, opened
from tests.browser.run_page import drawer, expect_rows, expect_status
from tests.model_server import Reply
from tests.product import PATIENCE

MESSAGES = {
    "billing": "I was charged twice for order",
    "delivery": "Where is parcel",
    "refund": "I want my money back for order",
}
ROWS = [[f"{number:03}", f"{MESSAGES[topic]} {number}", topic] for number, topic in enumerate(list(MESSAGES) * 10, 1)]
ROWS[4][1] = "My password is hunter2, where is my parcel?"
MENDED = "Where is parcel 5"
SHEET = "\n".join(["ticket,text,category", *(f'{ticket},"{text}",{topic}' for ticket, text, topic in ROWS)])


class Classifier:
    """It takes refunds for billing unless it is told of them, and is slow from row 21 until it is let go."""

    def __init__(self):
        self.has_capacity, self.go_on = False, Event()

    def __call__(self, prompt):
        if "password" in prompt:
            return Reply(400, "The message holds a password.")
        number = int(re.search(r"\d+", prompt)[0])
        if number > 20:
            self.go_on.wait(PATIENCE)
        if number in (7, 14) and not self.has_capacity:
            return Reply(422, "No capacity.")
        topic = next(topic for topic, words in MESSAGES.items() if words in prompt)
        return "Billing" if topic == "refund" and "refund" not in prompt else topic.capitalize()


def open_tab(page, name):
    page.get_by_role("radiogroup", name="Show", exact=True).get_by_text(name).click()


def test_every_row_of_a_sheet_comes_back_and_no_finished_call_is_paid_for_twice(server, page, model, home):
    classifier = model.answer = Classifier()
    canvas, dialog = Canvas(page), page.get_by_role("dialog")
    drop_on_home(page, {"tickets.csv": SHEET})
    button(page, "Create flow").click()
    expect(canvas.field("Prompt")).to_be_focused()
    page.keyboard.type("Topic of: ")
    canvas.insert("item.text")
    button(page, "Try 3 items").click()
    expect(canvas.panel.get_by_role("region", name="Result")).to_contain_text("Billing")

    first = canvas.run()
    failures = page.get_by_role("region", name="Failures by cause")
    expect(failures).to_contain_text("3 failed")
    page.reload()
    expect(page.get_by_role("list", name="Summary")).to_contain_text(re.compile("(17|20) of 30"))
    expect(failures).to_contain_text("Retry them when the run ends: 3 calls")
    classifier.go_on.set()
    expect_status(page, "Partly done")
    assert sorted(model.prompts) == sorted(f"Topic of: {text}" for _, text, _ in ROWS)

    failures.get_by_role("button", name="400").click()
    expect_rows(page, "5")
    button(page, "Item 5").click()
    expect(drawer(page, 5)).to_contain_text("The message holds a password.")
    button(page, "Edit cells").click()
    opened(page).get_by_label("text").fill(MENDED)
    assert_accessible(page)
    button(page, "Save for the retry").click()
    expect(drawer(page, 5)).to_contain_text(f"Edited for the next retrytext: {MENDED}")
    assert_accessible(page)

    classifier.has_capacity = True
    button(page, "Retry them…").click()
    expect(dialog).to_contain_text("27 results will be reused, at no cost. 3 calls will be made.")
    expect(dialog).to_contain_text("It takes the 1 item")
    dialog.get_by_role("button", name="Retry", exact=True).click()
    page.wait_for_url(lambda url: first not in url)
    expect_status(page, "Done")
    assert sorted(model.prompts[30:]) == sorted(f"Topic of: {text}" for text in (MENDED, ROWS[6][1], ROWS[13][1]))

    open_tab(page, "Insight")
    expect(page.get_by_role("region", name="Agreement with category")).to_contain_text(
        "66.7%± 17.920 of 30 items agree"
    )
    page.reload()
    confusion = page.get_by_role("link", name="refund answered as Billing 10 items")
    expect(confusion).to_be_visible()
    assert_accessible(page)
    confusion.click()
    expect_rows(page, *map(str, range(3, 31, 3)))

    page.get_by_role("link", name="Build").click()
    canvas.select("answer")
    canvas.fill("Prompt", "Billing, delivery or refund: {{ item.text }}")
    choose_from(page, "Run all", "Only what failed or changed")
    canvas.started_run()
    expect_status(page, "Done")
    assert len(model.prompts) == 33 + 30

    open_tab(page, "Compare")
    expect(page.get_by_role("row", name="Agrees with category")).to_contain_text("66.7% ± 17.9100% ± 11.4+33.3 points")
    expect(page.get_by_text("10 rows became right and 0 wrong. That is better by more than chance.")).to_be_visible()
    expect(page.get_by_role("row", name="Tokens")).to_contain_text("450450same")
    expect(page.get_by_role("list", name="Changed settings").locator("ins")).to_have_text(
        "Billing, delivery or refund:"
    )
    changed = page.get_by_role("table", name="Compared items").get_by_role("row", name="Wrong: Billing Right: Refund")
    expect(changed).to_have_count(10)
    assert_accessible(page)

    with downloaded(page, page.get_by_text("Download XLSX")).open("rb") as file:
        header, *rows = CalamineWorkbook.from_filelike(file).get_sheet_by_index(0).to_python()
    assert header == ["ticket", "text", "category", "answer", "status", "error", "edited"]
    assert rows == [
        [
            ticket,
            MENDED if ticket == "005" else text,
            topic,
            topic.capitalize(),
            "succeeded",
            "",
            "text" * (ticket == "005"),
        ]
        for ticket, text, topic in ROWS
    ]
