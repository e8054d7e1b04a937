"""What a run gives: lists as tables, reports as text to read, and the account of its list steps."""

import re

from playwright.sync_api import expect
from pypdf import PdfReader

from tests.browser.axe import assert_accessible
from tests.browser.controls import button, downloaded, opened
from tests.browser.run_page import drawer, expect_rows, table
from tests.flows import each, flow, llm, loop, output, step, text
from tests.sample_files import sheets_of

LONG = 1234567890123456789


def visit(page, server, document, inputs):
    run = server.settled(server.begin(document, inputs))
    page.goto(f"{server.url}/runs/{run['id']}")


def sheet(page, link):
    return sheets_of(downloaded(page, link).read_bytes())["Results"]


def test_a_flow_without_a_loop_opens_on_its_rows_and_accounts_for_those_that_it_dropped(server, page):
    rows = [{"id": LONG + n % 120, "tag": {"topic": f"t{n}"}, "lines": [{"of": n}] * 60} for n in range(123)]
    once = step("dedupe", "once", items="{{ rows }}", by="{{ item.id }}")
    visit(page, server, flow(once, inputs={"rows": "list"}), {"rows": rows})
    result = page.get_by_role("region", name="Output")
    expect(result.get_by_role("columnheader")).to_have_text(["#", "id", "tag.topic", "lines"])
    button(result, "3").click()
    last = result.get_by_role("row").last
    expect(last.get_by_role("cell")).to_have_text([str(LONG + 119), "t119", "60 rows"])
    assert_accessible(page)
    assert sheet(page, result.get_by_role("link", name="Download as XLSX"))[-1][:2] == [str(LONG + 119), "t119"]

    button(last, "60 rows").click()
    expect(opened(page).get_by_role("cell").first).to_have_text("119")
    assert sheet(page, opened(page).get_by_role("link", name="XLSX")) == [["of"], *[[119]] * 60]
    page.keyboard.press("Escape")

    effects = page.get_by_role("list", name="List steps")
    expect(effects).to_contain_text("123 → 120 rows · 3 duplicates dropped")
    button(effects, "3 duplicates dropped").click()
    expect(opened(page).get_by_role("row").last.get_by_role("cell")).to_have_text(
        ["123", str(LONG + 2), "t122", "60 rows"]
    )
    assert [row[0] for row in sheet(page, opened(page).get_by_role("link", name="XLSX"))] == ["row", 121, 122, 123]


def test_a_run_opens_on_its_whole_report_which_loads_nothing_and_is_copied_saved_and_printed(
    server, page, release, tmp_path
):
    start = "# Reviews\n\n![logo](/logo.png) <img src=/raw.png> [run](javascript:alert(1)) 2*3*4 is **many**.\n\n"
    report = start + "A line of the report.\n\n" * 1000 + "## The end"
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    steps = text("report", start + "{{ 'A line of the report.\\n\\n' * 1000 }}## The end"), output("{{ report }}")
    address = f"{server.url}/runs/{server.begin(each(llm('say', '{{ item }}'), then=steps), {'rows': ['a']})}"
    page.goto(address)
    expect(table(page)).to_be_visible()
    release("a")
    result = page.get_by_role("region", name="Output")
    expect(result.get_by_role("heading", name="Reviews")).to_be_visible()
    page.goto(address)
    expect(result.get_by_role("heading")).to_have_text(["Output", "Reviews", "The end"])
    expect(result).to_contain_text("[Picture: logo] <img src=/raw.png> run 2*3*4 is many.")
    expect(result.get_by_role("link")).to_have_text(["Download JSON"])
    assert not [url for url in asked if url.endswith(".png")]

    assert downloaded(page, button(result, "Download Markdown")).read_text() == report
    page.evaluate("addEventListener('copy', (event) => { window.copied = event.clipboardData.getData('text') })")
    button(result, "Copy").click()
    expect(button(result, "Copied")).to_be_visible()
    assert page.evaluate("window.copied") == report
    page.pdf(path=tmp_path / "report.pdf")
    printed = " ".join(" ".join(each.extract_text() for each in PdfReader(tmp_path / "report.pdf").pages).split())
    assert re.fullmatch(r"Reviews \[Picture.*many ?\.( A line of the report\.){1000} The end", printed)

    button(result, "Source").click()
    expect(result).to_contain_text("is **many**")
    page.get_by_role("radiogroup", name="Show").get_by_text("Table").click()
    expect(table(page)).to_be_visible()


def test_the_output_tab_downloads_what_it_shows_and_marks_what_is_not_done(server, page):
    order = step("sort", "order", items="{{ again }}", by="{{ item.n }}", descending=True)
    later = loop("again", "{{ each }}", text("say", "{{ item.n }}"), collect="row"), order
    document = each(text("share", "{{ 6 // item.n }}"), collect="row", on_error="continue", then=later)
    visit(page, server, document, {"rows": [{"n": 0}, {"n": 2}]})
    page.get_by_role("radiogroup", name="Show").get_by_text("Output").click()
    result = page.get_by_role("region", name="Output")
    expect(result.get_by_role("row")).to_contain_text(["State", "Done", "Failed"])
    expect(page.get_by_role("article", name="each")).to_contain_text("Partly done")
    shown = sheet(page, page.get_by_role("link", name="Download XLSX"))
    assert [row[0] for row in shown] == ["n", 2, 0]
    assert shown == sheet(page, result.get_by_role("link", name="Download as XLSX"))

    page.get_by_role("article", name="again").get_by_role("link", name="Open its items").click()
    button(page, "Item 1").click()
    expect(drawer(page, 1)).to_contain_text(re.compile('Partly done.*This row failed in the loop "Each"'))


def test_a_reports_wide_table_takes_the_cards_width_and_is_printed_with_whole_numbers(server, page, tmp_path):
    numbers = [f"-{n}00,200.50" for n in range(1, 9)]
    cells = [
        "Customers say that the lid leaks and that it is loud",
        "Nord-Pas-de-Calais",
        *numbers,
        "2025-01-05",
        "End",
    ]
    report = "# Sales\n\n" + "\n".join("|".join(row) for row in (["Head"] * 12, ["---"] * 12, cells))
    months = [f"{n}0,200.50" for n in range(10, 34)]
    report += "\n\n" + "\n".join("|".join(row) for row in (["Month"] * 24, ["---"] * 24, months))
    visit(page, server, each(text("say", "x"), then=[output(report)]), {"rows": ["a"]})
    expect(page.get_by_role("cell", name="End")).to_be_in_viewport(ratio=1)
    assert sheet(page, page.get_by_role("link", name="Items of “Each”"))[1][:2] == ["a", "x"]
    page.pdf(path=tmp_path / "report.pdf")
    printed = " ".join(each.extract_text() for each in PdfReader(tmp_path / "report.pdf").pages)
    assert [each for each in (*numbers, *months, "2025-01-05") if each not in printed] == []


def test_the_drawer_shows_a_list_steps_effect_and_a_fallback_which_the_summary_counts(server, page, release):
    release("good", "bad")
    keep = step("filter", "keep", items="{{ item.lines }}", **{"if": "{{ item.n > 25 }}"})
    rows = [{"word": word, "lines": [{"n": n} for n in range(30)]} for word in ("good", "bad")]
    visit(page, server, each(keep, llm("ask", "{{ item.word }}", fallback="no answer")), {"rows": rows})
    page.get_by_role("link", name="1 row used the fallback of “ask”").click()
    expect_rows(page, "2")
    button(page, "Item 2").click()
    expect(drawer(page, 2).get_by_role("article", name="ask")).to_contain_text(
        re.compile("fallback was used.*Not allowed.*no answer")
    )
    card = drawer(page, 2).get_by_role("article", name="keep")
    expect(card).to_contain_text("30 → 4 rows · 26 dropped")
    assert sheet(page, card.get_by_role("link", name="XLSX")) == [["n"], [26], [27], [28], [29]]
    assert_accessible(page)
    button(card, "26 dropped").click()
    expect(opened(page)).to_contain_text("only the first few are kept, here 20")
