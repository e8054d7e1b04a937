"""A row for each line of a list column, in the table and in downloads. A file stays one cell."""

import json
from datetime import date

import pytest

from studio.reports.items import export
from tests.flows import assign, each, llm, loop, text
from tests.model_server import Reply
from tests.product import eventually
from tests.sample_files import sheets_of
from tests.studio.test_files_out import exported, table

DAY = {"type": ["string", "null"], "format": "date"}
LINE = {"type": "object", "properties": {"part": {"type": "string"}, "price": {"type": "number"}, "due": DAY}}
READ = llm(
    "read",
    "{{ item.invoice }}",
    schema={"type": "object", "properties": {"on": DAY, "lines": {"type": "array", "items": LINE}, "total": {}}},
)
ANSWERS = {
    "A": {
        "on": "2025-01-31",
        "lines": [{"part": "=1+1", "price": 2.5}, {"part": "screw", "price": 9, "due": "2025-03-01"}],
    },
    "B": {"on": None, "lines": []},
    "hold": {},
    "C": {"lines": [{"part": "hinge", "price": 4}], "total": 4},
}
FILE = {"$file": "a" * 64, "name": "a.pdf", "type": "application/pdf", "size": 5}


@pytest.fixture(autouse=True)
def reading(model):
    model.answer = lambda prompt: json.dumps(ANSWERS[prompt]) if prompt in ANSWERS else Reply(status=400, text="No.")


def invoices(letters):
    return {"rows": [{"invoice": letter} for letter in letters]}


def rows_of(editor, run, **query):
    return editor.get(f"/api/runs/{run['id']}/rows/", query).json()


def test_each_line_is_a_row_and_an_item_without_lines_keeps_one(commands):
    run = commands.run(each(READ), invoices("ABCXA"))["id"]
    header, *rows = exported(commands, run, "out.xlsx", "--unnest", "read.lines")
    lines = ["read.lines.part", "read.lines.price", "read.lines.due"]
    assert header == ["invoice", "read.on", *lines, "read.total", "status", "error"]
    assert [row[:7] for row in rows] == [
        ["A", date(2025, 1, 31), "=1+1", 2.5, "", "", "succeeded"],
        ["A", date(2025, 1, 31), "screw", 9, date(2025, 3, 1), "", "succeeded"],
        ["B", "", "", "", "", "", "succeeded"],
        ["C", "", "hinge", 4, "", 4, "succeeded"],
        ["X", "", "", "", "", "", "failed"],
        ["A", "", "", "", "", "", "not_run"],
    ]
    assert (
        exported(commands, run, "out.csv", "--unnest", "step.read.lines")
        .splitlines()[1]
        .startswith("A,2025-01-31,'=1+1,2.5,")
    )
    second = json.loads(exported(commands, run, "out.jsonl", "--unnest", "read.lines").splitlines()[1])
    assert [second[name] for name in lines] == ["screw", 9, "2025-03-01"]


def test_dates_stay_dates_as_the_items_of_an_inner_loop(commands):
    run = commands.run(each(READ, loop("inner", "{{ read.lines }}", text("say", "x"), loop_var="line")), invoices("A"))
    header, _, row = exported(commands, run["id"], "out.xlsx", "--loop", "inner")
    assert dict(zip(header, row, strict=True))["due"] == date(2025, 3, 1)


def test_the_table_and_the_download_have_the_same_rows_in_every_order(server):
    run = server.settled(server.begin(each(READ, on_error="continue"), invoices("AXCB")))["id"]
    for query, parts in [
        ({}, ["=1+1", "screw", "", "hinge", ""]),
        ({"sort": "-index"}, ["", "hinge", "", "screw", "=1+1"]),
        ({"sort": "-step.read.lines.price"}, ["screw", "hinge", "=1+1", "", ""]),
        ({"sort": "-item.invoice", "status": "succeeded"}, ["hinge", "", "=1+1", "screw"]),
        ({"search": "screw"}, ["=1+1", "screw"]),
    ]:
        query["unnest"] = "read.lines"
        page = server.get(f"/api/runs/{run}/rows/", params=query | {"offset": 1}).json()
        assert [row["cells"].get("step.read.lines.part", "") for row in page["results"]] == parts[1:]
        assert (page["count"], page["unnested"]) == (len(parts), "step.read.lines")
        download = server.get(f"/api/runs/{run}/export/", params=query | {"format": "plain-csv"})
        assert [row[2] for row in table(download)[1:]] == parts
    assert "run-1-read-lines-filtered.csv" in download.headers["Content-Disposition"]
    page = server.get(f"/api/runs/{run}/rows/", params={"unnest": "read.lines", "at": "2", "limit": 1}).json()
    assert (page["offset"], page["results"][0]["iteration"]) == (3, [2])


def test_the_lines_of_an_item_replace_its_row_once_it_is_done(server, gate):
    run = server.begin(each(llm("wait", "hold"), assign("keep", tags=[1, 2, 3])), {"rows": ["a"]})
    gate.wait_for(1)

    def cells():
        return [
            row["cells"].get("step.keep.tags")
            for row in server.get(f"/api/runs/{run}/rows/?unnest=keep.tags").json()["results"]
        ]

    eventually(lambda: cells() == [None])
    gate.open()
    server.settled(run)
    assert cells() == ["1", "2", "3"]


def test_a_list_of_the_item_may_hold_anything_and_begin_late(commands, editor, monkeypatch):
    rows = [{"n": n} for n in range(60)] + [{"n": 60, "tags": ["a", {"b": 1}, [2], None]}, {"n": 61, "tags": "c"}]
    run = commands.run(each(text("say", "x")), {"rows": rows})
    header, *lines = exported(commands, run["id"], "out.xlsx", "--unnest", "tags")
    assert header[:3] == ["n", "tags", "tags.b"]
    assert [row[:3] for row in lines[59:]] == [
        [59, "", ""], [60, "a", ""], [60, "", 1], [60, "2", ""], [60, "", ""], [61, "c", ""],
    ]  # fmt: skip
    assert [column["key"] for column in rows_of(editor, run, offset=60)["lists"]] == ["item.tags"]
    monkeypatch.setattr(export, "MAX_COLUMNS", 5)
    assert exported(commands, run["id"], "out.xlsx", "--unnest", "tags")[62][:2] == ['{"n": 60}', '{"b": 1}']


def test_a_column_that_cannot_be_unnested_is_refused_with_those_that_can(commands, editor):
    run = commands.run(each(READ), invoices("AC"))
    for name, words in {
        "read.line": 'has no column "read.line". Did you mean "read.lines"?',
        "lines": 'has no column "lines"',
        "read.on": 'is no list: it holds the text "2025-01-31"',
        "read.total": "is no list: it holds the number 4",
        "invoice": "is no list",
        "read": 'has no column "read"',
    }.items():
        answer = editor.get(f"/api/runs/{run['id']}/export/", {"unnest": name})
        assert answer.status_code == 400
        assert words in answer.json()["error"] and 'These columns hold lists: "read.lines".' in answer.json()["error"]
    assert "whole items" in rows_of(editor, run, unnest="read.lines", where='{"step.read.lines.part": "x"}')["error"]


def test_a_workbook_holds_a_long_text_once_for_all_of_an_items_lines(commands):
    run = commands.run(each(READ), {"rows": [{"invoice": "A", "text": "word " * 8000}]})["id"]
    _, first, second = exported(commands, run, "out.xlsx", "--unnest", "read.lines")
    _, rest = sheets_of((commands.folder / "out.xlsx").read_bytes())["Long cells"]
    assert (len(first[1]), rest[0], second[1]) == (32_767, "Results!B2", "word " * 20 + export.REPEATED_MARK)
    assert exported(commands, run, "out.csv", "--unnest", "read.lines").count("word") == 2 * 8000


def test_a_file_is_one_cell_which_the_table_shows_by_its_name(commands, editor):
    rows = [{"name": "a.pdf", "file": FILE}, {"name": "b.pdf", "text": "Hi", "file": FILE}]
    run = commands.run(each(text("say", "x")), {"rows": rows})
    header, first, _ = exported(commands, run["id"])
    assert (header[:3], first[:3]) == (["name", "text", "file"], ["a.pdf", "", "a.pdf"])
    row = rows_of(editor, run)["results"][0]
    assert (row["cells"]["item.file"], row["files"]) == ("a.pdf", ["item.file"])
    bare = commands.run(each(text("say", "x")), {"rows": [FILE]})
    assert exported(commands, bare["id"])[0] == ["item", "say", "status", "error"]
    assert rows_of(editor, bare)["results"][0]["files"] == ["item"]
