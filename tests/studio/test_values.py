"""Any list of a run is paged and downloaded, wherever it is, and any text is given whole."""

import csv
import io
import json
from datetime import date

import pytest

from studio.reports.values import columns
from studio.runs.models import Run
from studio.runs.reading import LoopReader
from studio.storage.values import BlobDataset
from tests.flows import assign, each, flow, llm, loop, output, step, text
from tests.sample_files import part_of, sheets_of, workbook
from tests.web_service import Answer, WebService

LONG = 1234567890123456789
PASSING = flow(output("{{ rows }}"), inputs={"rows": "any"})


def finished(server, document, **inputs):
    return server.settled(server.begin(document, inputs))["id"]


def page(server, run, **query):
    return server.get(f"/api/runs/{run}/value/", params=query).raise_for_status().json()


def download(server, run, **query):
    return server.get(f"/api/runs/{run}/value/export/", params=query).raise_for_status()


def lines(server, run, **query):
    return list(csv.reader(io.StringIO(download(server, run, **query).content.decode("utf-8-sig"), newline="")))


def test_no_entry_of_a_mixed_list_is_lost_and_its_cells_are_typed_and_guarded(server):
    rows = [
        {"id": LONG, "tag": None, "note": "=1+1"},
        None,
        {"id": 7, "tag": {"topic": "a", "by": {"sure": True}}, "tag.topic": "own", "likes": ["x", "y"]},
        "loose",
        {"tag": "none", "value": 1.5},
    ]
    run = finished(server, PASSING, rows=rows)
    book = download(server, run, format="xlsx")
    assert sheets_of(book.content)["Results"] == [
        ["value_2", "id", "tag", "tag.topic_2", "tag.by.sure", "note", "tag.topic", "likes", "value"],
        ["", str(LONG), "", "", "", "=1+1", "", "", ""],
        [""] * 9,
        ["", 7, "", "a", True, "", "own", "x, y", ""],
        ["loose", *[""] * 8],
        ["", "", "none", "", "", "", "", "", 1.5],
    ]
    assert "<f>" not in part_of(book.content)
    assert 'filename="test-flow-run-1-output.xlsx"' in book.headers["Content-Disposition"]
    assert lines(server, run)[1][5] == "'=1+1" and lines(server, run, format="plain-csv")[1][5] == "=1+1"
    assert json.loads(download(server, run, format="jsonl").text.splitlines()[0])["id"] == LONG
    assert page(server, run).items() >= {"value": rows, "count": 5, "cuts": []}.items()


@pytest.fixture
def service(product):
    product.env["LOOPSTUDIO_HTTP_ALLOW"] = "127.0.0.1"
    with WebService() as service:
        yield service


def test_a_long_list_inside_a_reply_is_paged_and_downloaded_with_its_last_column_and_without_cookies(service, server):
    orders = [{"n": n, "name": f'Zoë ]}}," {n}', "lines": [[]]} for n in range(6000)] + [{"late": "yes"}]
    service.script(Answer({"none": [], "a.b": {}, "orders": orders, "z": [1]}, headers={"Set-Cookie": "id=mine"}))
    run = finished(server, flow(step("http", "get", url=service.url), output(["{{ get }}"])))
    whole = page(server, run, step="get")
    assert whole["value"]["body"] == {"none": [], "a.b": {}, "orders": [], "z": [1]}
    assert whole["cuts"] == [{"path": ["body", "orders"], "length": 6001}]
    assert page(server, run, step="get", path="body.orders", offset=5990)["value"] == orders[5990:]
    assert page(server, run, step="get", path="body.orders", offset=7000)["value"] == []
    assert page(server, run, step="get", path='["body", "a.b"]')["value"] == {}
    assert page(server, run, path="0.body.orders.17.n")["value"] == 17
    header, *rows = lines(server, run, step="get", path="body.orders")
    assert header == ["n", "name", "lines", "late"] and rows[-1] == ["", "", "", "yes"]
    assert [row[1] for row in rows[:-1]] == [order["name"] for order in orders[:-1]]
    assert "mine" not in str([whole, page(server, run), download(server, run).text])
    assert "mine" in str(page(server, run, step="get", headers=True))


def test_a_loops_output_its_items_and_the_steps_inside_it_have_their_lists(server):
    rows = [{"n": n, "parts": [{"of": n}] * 60} for n in range(450)]
    run = finished(server, each(assign("copy", n="{{ item.n }}", parts="{{ item.parts }}")), rows=rows)
    last = page(server, run, offset=448)
    assert (last["count"], [row["n"] for row in last["value"]]) == (450, [448, 449])
    assert last["cuts"][1] == {"path": [1, "parts"], "length": 60}
    assert [row[0] for row in lines(server, run)[1:]] == [str(n) for n in range(450)]
    for place in (
        {"path": "301.parts"},
        {"step": "copy", "iteration": "301", "path": "parts"},
        {"step": "each", "part": "item", "iteration": "301", "path": "parts"},
    ):
        assert lines(server, run, **place) == [["of"], *[["301"]] * 60]


def test_the_rows_that_a_list_step_set_aside_are_a_list_with_their_numbers(server):
    keep = step("filter", "keep", items="{{ rows }}", **{"if": "{{ item.row % 2 == 0 }}"})
    once = step("dedupe", "once", items="{{ item }}")
    document = flow(keep, loop("each", [["a"] * 30], once), inputs={"rows": "list"})
    run = finished(server, document, rows=[{"row": n} for n in range(2000)])
    dropped = page(server, run, step="keep", part="set_aside", offset=999)
    assert (dropped["count"], dropped["value"]) == (1000, [{"row (number)": 2000, "row": 1999}])
    assert len(lines(server, run, step="keep", part="set_aside")) == 1001
    assert lines(server, run, step="once", part="set_aside", iteration="0")[:2] == [["row", "value"], ["2", "a"]]


def test_a_loop_that_collects_rows_gives_each_steps_fields_as_columns_also_after_a_failed_item(server):
    tagging = each(assign("tag", share="{{ 6 / item.n }}"), collect="row", on_error="continue")
    run = finished(server, tagging, rows=[{"n": 0}, {"n": 4}])
    assert [row[:3] for row in lines(server, run)] == [
        ["n", "tag.share", "status"],
        ["0", "", "failed"],
        ["4", "1.5", "succeeded"],
    ]


def choose(server, run, step, **change):
    return server.patch(f"/api/runs/{run}/columns/", params={"step": step}, json=change).raise_for_status().json()


def test_a_list_starts_from_its_loops_columns_and_knows_its_failed_rows_after_they_were_moved(service, server):
    service.answer = lambda request: Answer(status=404) if "Bo" in request.path else Answer({"text": "long"})
    body = (
        step("http", "page", url=service.url + "/{{ item.name }}"),
        text("about", "{{ page.body.text }} {{ 6 // item.n }}", fallback="unknown"),
    )
    join = step(
        "lookup", "join", items="{{ each }}", by="{{ item.n }}", table=[{"n": 1, "team": "x"}], table_by="{{ item.n }}"
    )
    order = step("sort", "order", items="{{ join }}", by="{{ item.name }}", descending=True)
    result = output({"all": "{{ order }}", "top": "{{ order[:1] }}", "other": [{"name": "Di"}]})
    document = each(*body, collect="row", on_error="continue", then=[join, order, result])
    run = finished(server, document, rows=[{"name": "Ada", "n": 1}, {"name": "Bo", "n": 2}, {"name": "Cy", "n": 0}])
    usual = ["name", "n", "page.status", "page.body.text", "about", "team", "status", "error"]
    assert lines(server, run, path="all")[0] == lines(server, run, path="top")[0] == usual[:2] + usual[4:]

    choose(
        server, run, "each", order=["step.page.body", "step.about"], names={"item.name": "Who"}, shown={"status": False}
    )
    assert choose(server, run, "order", shown={"item.n": False, "step.page.body": True})["names"] == {
        "item.name": "Who"
    }
    header, *rows = lines(server, run, path="all")
    assert header == ["page.body.text", "about", "Who", "team", "status", "error"]
    assert [row[1:5] for row in rows] == [
        ["unknown", "Cy", "", "partial"],
        ["", "Bo", "", "failed"],
        ["long 6", "Ada", "x", "succeeded"],
    ]
    assert "fallback" in rows[0][5] and "404" in rows[1][5] and rows[2][5] == ""
    assert [each["index"] for each in page(server, run, step="order", offset=1)["sheet"]["endings"]] == [1]
    assert lines(server, run, step="each")[0] == ["about", "Who", "n", "status", "error"]
    own = json.dumps({"hide_others": True, "shown": {"item.team": True}})
    assert lines(server, run, path="top", choices=own)[0] == ["team", "status", "error"]
    assert lines(server, run, path="other") == [["name"], ["Di"]]
    assert lines(server, run, path="all", columns="all")[0] == usual
    assert list(json.loads(download(server, run, step="order", format="jsonl").text.splitlines()[0])) == usual

    taken_back = {
        "order": [],
        "names": {"item.name": None},
        "shown": dict.fromkeys(["status", "item.n", "step.page.body"]),
    }
    assert choose(server, run, "order", **taken_back)["names"] == {}
    assert server.delete(f"/api/runs/{run}/columns/?step=order").json()["names"] == {"item.name": "Who"}


@pytest.mark.parametrize("first", [loop("first", "{{ rows }}", text("say", "x"), collect="row"), None])
def test_a_list_starts_from_the_columns_of_the_nearest_step_that_has_a_choice(server, first):
    steps = (
        first or step("dedupe", "first", items="{{ rows }}"),
        step("sort", "order", items="{{ first }}", by="{{ item.n }}"),
        step("dedupe", "once", items="{{ order }}"),
        step("filter", "keep", items="{{ once }}", **{"if": "{{ item.n > 0 }}"}),
        step("group", "groups", items="{{ keep }}", by="{{ item.n }}"),
    )
    run = finished(server, flow(*steps, inputs={"rows": "list"}), rows=[{"n": 1, "m": 2}])
    choose(server, run, "first", names={"item.n": "Far"})
    assert lines(server, run, step="keep")[0][0] == "Far"
    choose(server, run, "order", names={"item.n": "Near"})
    assert lines(server, run, step="keep")[0][0] == "Near"
    assert choose(server, run, "keep", shown={"item.m": False})["names"] == {"item.n": "Near"}
    assert "m" in lines(server, run, step="once")[0] and "m" not in lines(server, run, step="keep")[0]
    assert server.get(f"/api/runs/{run}/columns/?step=groups").json()["names"] == {}


def test_a_row_that_is_not_done_stays_so_in_its_parts_and_through_a_later_loop(server):
    parts = step("flatten", "parts", items="{{ each }}", field="tags")
    again = loop("again", "{{ parts }}", text("say", "{{ item.tags }}"), collect="row")
    document = each(assign("tag", share="{{ 6 / item.n }}"), collect="row", on_error="continue", then=[parts, again])
    run = finished(server, document, rows=[{"n": 4, "tags": ["a"]}, {"n": 0, "tags": ["a", "b"]}])
    for place in {"step": "parts"}, {}:
        assert [row[-2] for row in lines(server, run, **place)] == ["status", "succeeded", "failed", "failed"]


@pytest.mark.parametrize("items", ["{{ each }}", "{{ order }}"])
def test_a_later_loop_says_which_of_its_rows_an_earlier_one_left_not_done(server, items):
    body = text("share", "{{ 6 // item.n }}"), text("rest", "{{ 6 // (item.n - 1) }}", fallback="none")
    order = step("sort", "order", items="{{ each }}", by="{{ item.n }}", descending=True)
    again = loop("again", items, text("say", "{{ item.n }}"))
    pairs = loop("pairs", items, text("count", "{{ item[0].n }}"), batch_size=2)
    document = each(*body, collect="row", on_error="continue", then=[order, pairs, again])
    run = finished(server, document, rows=[{"n": n} for n in range(3)])

    def get(route, loop="again", **query):
        return server.get(f"/api/runs/{run}/{route}/", params={"loop": loop, **query}).raise_for_status()

    turn = 1 if items == "{{ each }}" else -1
    table = get("rows", status="succeeded").json()["results"]
    failed, fell_back, good = table[::turn]
    assert [row["is_partial"] for row in (failed, fell_back, good)] == [True, True, False] and good["error"] is None
    assert failed["error"].startswith('This row failed in the loop "Each": ') and "zero" in failed["error"]
    assert 'partly done in the loop "Each": Step "rest" failed' in fell_back["error"]
    item = get("item", iteration=failed["iteration"][0]).json()
    assert (item["is_partial"], item["error"]) == (True, failed["error"])
    endings = [["partial" if row["is_partial"] else "succeeded", row["error"] or ""] for row in table]
    assert [row[-2:] for row in sheets_of(get("export", format="xlsx").content)["Results"][1:]] == endings
    assert [row[-2:] for row in lines(server, run)[1:]] == endings
    assert [row["is_partial"] for row in get("rows", "pairs").json()["results"]] == [True, turn < 0]


@pytest.mark.one_machine
@pytest.mark.parametrize(("n", "scans"), [(1, 0), (0, 1)])
def test_an_earlier_loop_is_scanned_only_if_it_had_trouble_and_not_on_each_refresh(
    commands, editor, monkeypatch, n, scans
):
    again = loop("again", "{{ each }}", text("say", "{{ item.n }}"))
    document = each(text("share", "{{ 6 // item.n }}"), collect="row", on_error="continue", then=[again])
    commands.run(document, {"rows": [{"n": 2}, {"n": n}]})
    run, read, not_done = Run.objects.get(), [], LoopReader.not_done
    monkeypatch.setattr(LoopReader, "not_done", lambda reader: read.append(reader.loop) or not_done(reader))
    for seq in (1000, 1001):
        Run.objects.update(seq=seq)
        assert editor.get(f"/api/runs/{run.pk}/rows/?loop=again").json()["results"][1]["is_partial"] == bool(scans)
    assert read == ["each"] * scans


def test_a_text_is_cut_inside_a_value_and_whole_at_its_own_path(server):
    run = finished(server, flow(text("essay", "# Zoë\n{{ 'word ' * 300000 }}"), output({"report": "{{ essay }}"})))
    essay = "# Zoë\n" + "word " * 300_000
    assert page(server, run)["cuts"] == [{"path": ["report"], "length": len(essay)}]
    assert page(server, run, path="report")["value"] == essay
    assert download(server, run, step="essay", format="md").text == essay


def test_what_cannot_be_found_or_is_no_list_is_refused_with_the_cause(server):
    run = finished(server, each(text("say", "{{ item }}"), then=[output({"rows": "{{ rows }}"})]), rows=["a"])
    for query, cause in (
        ({}, 'is an object, and not a list. Give the path of one of its lists: "rows"'),
        ({"path": "rows", "format": "md"}, "is a list of 1, and not a text"),
        ({"path": "row"}, 'has no field "row". It has "rows"'),
        ({"path": "rows.1"}, '"rows" is a list of 1, which has no "1"'),
        ({"path": '["rows", -1]'}, 'which has no "-1"'),
        ({"path": "[{}]"}, "Write a path as"),
        ({"step": "sai"}, 'Did you mean "say"'),
        ({"step": "say"}, 'is inside the loop "each"'),
        ({"step": "say", "iteration": "1"}, "has not run for that item"),
        ({"step": "each", "part": "item", "iteration": "1"}, "no such item"),
        ({"step": "each", "part": "set_aside"}, "no account of rows"),
    ):
        answer = server.get(f"/api/runs/{run}/value/export/", params=query)
        assert answer.status_code == 400 and cause in answer.json()["error"], (query, answer.text)


def test_an_object_with_more_fields_than_a_sheet_has_columns_stays_in_one_cell(monkeypatch):
    monkeypatch.setattr(columns, "MAX_COLUMNS", 5)
    found, rows = columns.Columns(), [{"id": n, "tag": {"topic": "a", "seen": {f"k{n}": n}}} for n in range(9)]
    assert list(found.widen_for(rows)) == [("tag", "seen")]
    assert dict(zip(found.header(), found.cells(rows[8], []), strict=True)) == {
        "id": 8,
        "tag.topic": "a",
        "tag.seen": {"k8": 8},
    }
    assert list(found.widen_for({f"k{n}": n} for n in range(9)))[-1] == ()
    assert (found.header(), found.cells(rows[0], [])) == (["value"], [rows[0]])


@pytest.mark.one_machine
def test_a_page_reads_no_more_of_a_long_list_than_the_part_around_it(commands, editor, monkeypatch):
    run, read, load = commands.run(PASSING, {"rows": [{"n": n} for n in range(20_000)]}), [], BlobDataset.load
    monkeypatch.setattr(BlobDataset, "load", lambda *part: read.append(part[2] - part[1]) or load(*part))
    assert editor.get(f"/api/runs/{run['id']}/value/?offset=19999").json()["value"] == [{"n": 19_999}]
    assert sum(read) == BlobDataset.page_size
    # As the first release stored a list: without its length, and so without an index.
    Run.objects.update(output={"blob": Run.objects.get().output["blob"]})
    assert editor.get(f"/api/runs/{run['id']}/value/?offset=19999").json()["value"] == [{"n": 19_999}]


@pytest.mark.one_machine
def test_the_command_writes_a_workbooks_rows_as_they_were_a_models_dates_as_dates_and_a_report(commands, model):
    def exported(name, *options):
        commands.json("export", run["id"], "--output", path := commands.folder / name, *options)
        return sheets_of(path.read_bytes())["Results"] if name.endswith(".xlsx") else path.read_text("utf-8-sig")

    book = commands.file(
        workbook(["id", "zip", "on"], [7, "01234", (date(2024, 2, 1), 14)], [8.5, "5", "soon"]), ".xlsx"
    )
    due = {"type": "object", "properties": {"due": {"type": "string", "format": "date"}}}
    schema = {"type": "object", "properties": {"bills": {"type": "array", "items": due}}}
    model.answer = lambda prompt: '{"bills": [{"due": "2025-03-04"}]}'
    order = step("sort", "order", items="{{ read.bills }}", by="{{ item.due }}")
    steps = llm("read", "Bills?", schema=schema), order, text("report", "# Done"), output("{{ rows | reverse }}")
    run = commands.json("run", commands.file(flow(*steps, inputs={"rows": "list"})), "--file", f"rows={book}")
    assert exported("out.xlsx") == [["id", "zip", "on"], [8.5, "5", "soon"], [7, "01234", date(2024, 2, 1)]]
    for place in ("read", "--path", "bills"), ("order",):
        assert exported("bills.xlsx", "--step", *place) == [["due"], [date(2025, 3, 4)]]
    assert exported("report.md", "--step", "report") == "# Done"
    run = commands.run(each(text("say", "{{ item }}!")), {"rows": ["a"]})
    assert exported("out.csv", "--result").split() == ["value,status,error", "a!,succeeded,"]
    commands.run(
        each(text("say", "{{ item }}!")) | {"columns": {"each": {"names": {"step.say": "Said"}}}}, {"rows": []}
    )
    assert exported("out.csv", "--result").startswith("Said,")
    assert exported("out.csv", "--step", "each", "--columns", "all").startswith("value,")
    assert "--loop" in commands.json("export", run["id"], "--result", "--loop", "each")["error"]
