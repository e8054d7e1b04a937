"""Flows with list steps, built by picking: no expression is typed."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.browser.controls import button, choose_file, downloaded, drop_on_home, opened
from tests.flows import flow
from tests.sample_files import sheets_of, word
from tests.web_service import Answer, WebService

REVIEWS = [
    ("kettle", "Boils fast"),
    ("lamp", "Too dim"),
    ("kettle", "Lid broke"),
    ("lamp", ""),
    ("desk", "Sturdy"),
    ("lamp", "Nice shade"),
]
PARTS = [f"Clause {number}. " + "The tenant agrees. " * 10 + "So it is." for number in range(1, 6)]


def add(canvas, after, words):
    """From the palette's search."""
    canvas.select(after)
    canvas.page.get_by_label("Add a step", exact=True).fill(words)
    canvas.page.keyboard.press("Enter")
    expect(canvas.field("Id")).not_to_have_value(after)


def pick(canvas, label, option):
    canvas.field(label).click()
    canvas.page.get_by_role("option", name=option, exact=True).click()


def insert_column(canvas, name, column):
    canvas.insert(name)
    opened(canvas.page, "menu").get_by_role("menuitem", name=column, exact=True).click()


def preview(canvas):
    return canvas.panel.get_by_role("region", name="Preview")


def write(canvas, words):
    canvas.panel.locator(".cm-content").first.click()
    canvas.page.keyboard.type(words)


def directory(request):
    """Three companies on two pages, one of them on both. Birch's own page is gone."""
    pages = {"/companies": (["Ash", "Birch"], "/companies?page=2"), "/companies?page=2": (["Birch", "Cedar"], None)}
    if request.path in pages:
        names, link = pages[request.path]
        site = f"http://{request.headers['Host']}/"
        return Answer({"data": [{"name": name, "site": site + name} for name in names], "next": link})
    words = f"<p>We make {request.path[1:].lower()} chairs.</p>".encode()
    return Answer(words, 404 if request.path == "/Birch" else 200, {"Content-Type": "text/html"})


@pytest.fixture
def service(product):
    product.env["LOOPSTUDIO_HTTP_ALLOW"] = "127.0.0.1"
    with WebService() as service:
        service.answer = directory
        yield service


def test_a_paged_list_is_deduplicated_looked_up_and_enriched(service, page, canvas, server, home, tmp_path):
    (owners := tmp_path / "owners.csv").write_text("name,owner\nAsh,Ada\nBirch,Bo\n")
    canvas.new_flow()
    add(canvas, "start", "http")
    canvas.fill("URL", f"{service.url}/companies")
    button(canvas.panel, "Try this step").click()
    expect(canvas.panel).to_contain_text("There may be more pages.")
    button(canvas.panel, "Follow pages").click()
    button(canvas.panel, "Try this step").click()
    expect(canvas.panel.get_by_role("region", name="Result")).to_contain_text("Cedar")

    add(canvas, "http_request", "unique")
    expect(preview(canvas)).to_contain_text("4 → 3 rows")
    for label in "Title", "Id":
        assert canvas.field(label).evaluate("input => input.scrollWidth <= input.clientWidth"), f"{label} is cut off"
    add(canvas, "remove_duplicates", "vlookup")
    choose_file(page, button(canvas.panel, "Attach a file"), owners)
    button(opened(page), "Attach").click()
    expect(preview(canvas)).to_contain_text("1 had no match")
    expect(canvas.node("look_up")).to_contain_text("name in rows")

    add(canvas, "look_up", "loop")
    canvas.drop("HTTP request", canvas.middle("loop"))
    canvas.insert("item.site")
    canvas.field("Read as").select_option("page")
    canvas.panel.get_by_text("If it fails", exact=True).click()
    canvas.panel.get_by_text("Go on with a value").click()
    canvas.fill("Fallback for body", "No page")
    add(canvas, "http_request_2", "model")
    write(canvas, "")
    canvas.insert("http_request_2.body")
    button(page, "Run all").click()
    button(opened(page), "Start").click()
    run = server.settled(canvas.started_run())
    assert [(row["name"], row["owner"], row["model"]) for row in run["output"]] == [
        ("Ash", "Ada", "re: We make ash chairs."),
        ("Birch", "Bo", "re: No page"),
        ("Cedar", None, "re: We make cedar chairs."),
    ]
    page.get_by_role("button", name="Columns").click()
    menu = opened(page)
    menu.get_by_label("Show http_request_2.status").check()
    menu.get_by_label("Name of model").fill("Makes")
    page.get_by_role("heading", level=1).click()
    expect(page.get_by_role("columnheader", name="Makes")).to_be_visible()
    sheet = sheets_of(downloaded(page, page.get_by_role("link", name="Download XLSX")).read_bytes())["Results"]
    assert sheet[0] == ["name", "site", "owner", "http_request_2.status", "Makes", "status", "error"]
    assert sheet[1][:5] == ["Ash", f"{service.url}/Ash", "Ada", 200, "re: We make ash chairs."]


def test_reviews_are_tagged_grouped_by_product_and_summarised_into_one_report(page, canvas, server, model, home):
    def answer(prompt):
        if not prompt.startswith("Tag"):
            return "<" + " + ".join(prompt.split("\n\n")) + ">"
        return (
            "no JSON"
            if "Sturdy" in prompt
            else json.dumps({"mood": "bad" if re.search("dim|broke", prompt) else "good"})
        )

    model.answer = answer
    drop_on_home(page, {"reviews.csv": "\n".join(["product,text", *map(",".join, REVIEWS)])})
    button(page, "Create flow").click()
    write(canvas, "Tag ")
    canvas.insert("item.text")
    canvas.add_answer_fields({"mood": "Text"})
    canvas.panel.get_by_text("If it fails", exact=True).click()
    canvas.panel.get_by_text("Go on with a value").click()
    canvas.fill("Fallback for mood", "unsure")

    add(canvas, "start", "where")
    canvas.set_condition("text", "is not empty")
    expect(preview(canvas)).to_contain_text("6 → 5 rows")
    preview(canvas).get_by_text("1 dropped").click()
    expect(preview(canvas).get_by_role("row").last).to_have_text("4lamp")
    expect(canvas.node("each_row")).to_contain_text("5 items")
    assert_accessible(page)

    add(canvas, "each_row", "pivot")
    pick(canvas, "Group by", "product")
    expect(preview(canvas)).to_contain_text("not known until it is tried")
    button(canvas.panel, "Try this step").click()
    expect(preview(canvas)).to_contain_text("The trial's 3 rows → 2 groups")

    add(canvas, "group", "loop")
    canvas.drop("Model", canvas.middle("loop"))
    write(canvas, "On ")
    canvas.insert("item.key")
    page.keyboard.type(": ")
    insert_column(canvas, "item.items", "answer.mood")
    expect(preview(canvas)).to_have_text("On kettle: good bad")
    add(canvas, "loop", "model")
    write(canvas, "Report: ")
    insert_column(canvas, "loop", "model")
    button(page, "Try 3 items").click()
    expect(canvas.panel.get_by_role("region", name="Result")).to_contain_text("On lamp")

    # It asks first, since the number of groups is not known until the reviews are tagged.
    button(page, "Run all").click()
    dialog = opened(page)
    button(dialog, "Start").click()
    run = server.settled(canvas.started_run())
    assert run["output"] == "<Report: <On kettle: good + bad> + <On lamp: bad + good> + <On desk: unsure>>"
    page.get_by_role("link", name="Build").click()
    canvas.select("answer")
    canvas.panel.get_by_label("Number of the item").fill("4")
    expect(canvas.node("answer").get_by_role("img", name="1 used its fallback")).to_be_visible()
    expect(canvas.panel.get_by_role("region", name="Result")).to_contain_text(re.compile("fallback.*unsure"))


def test_a_long_document_is_split_summarised_and_combined(page, canvas, server, model, home, tmp_path):
    model.answer = lambda prompt: " ".join(re.findall(r"Clause \d", prompt))
    (lease := tmp_path / "lease.docx").write_bytes(word(*PARTS))
    canvas.new_flow()
    canvas.attach(lease)
    add(canvas, "start", "chunk")
    expect(canvas.field("Column")).to_have_value("text")
    canvas.fill("Most characters in a chunk", "500")
    expect(preview(canvas)).to_contain_text("1 row → 3 chunks")

    add(canvas, "split_text", "loop")
    expect(canvas.node("loop")).to_contain_text("3 items")
    canvas.drop("Model", canvas.middle("loop"))
    write(canvas, "Summarise: ")
    canvas.insert("item.text")
    button(canvas.panel, "Next item").click()
    expect(preview(canvas)).to_contain_text("Summarise: Clause 3.")
    add(canvas, "loop", "model")
    write(canvas, "Combine: ")
    insert_column(canvas, "loop", "model")
    add(canvas, "model_2", "output")

    assert server.settled(canvas.run())["output"] == "Clause 1 Clause 2 Clause 3 Clause 4 Clause 5"
    assert model.prompts[-1] == "Combine: Clause 1 Clause 2\n\nClause 3 Clause 4\n\nClause 5"


def test_a_second_sheet_is_attached_from_its_picker_and_matched_by_two_columns(page, canvas, server, tmp_path):
    orders = [{"shop": "north", "lines": [{"part": "a"}, {"part": "b"}]}, {"shop": "south", "lines": []}]
    (prices := tmp_path / "prices.csv").write_text("store,part,price\nnorth,a,5\nsouth,a,7\n")
    canvas.open(server, flow(inputs={"orders": {"type": "list", "default": orders}}))
    add(canvas, "start", "explode")
    expect(preview(canvas)).to_contain_text("1 empty row dropped")
    add(canvas, "flatten", "join")
    choose_file(page, button(canvas.panel, "Attach a file"), prices)
    button(opened(page), "Attach").click()
    expect(preview(canvas)).to_contain_text('"a" matches rows 1 and 2')
    for setting, column in ("Match its column", "shop"), ("With the column", "store"):
        button(canvas.panel, "Add a column").first.click()
        pick(canvas, f"{setting}: column 2", column)
    expect(preview(canvas).get_by_role("row")).to_have_text(["#shoppartstoreprice", "1northanorth5", "2northb"])
    expect(canvas.node("look_up")).to_contain_text("part, shop in prices")
