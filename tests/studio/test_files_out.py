import csv
import io
import json
from datetime import date
from zipfile import ZipFile

import pytest

from studio.reports.items import export
from tests.flows import assign, each, flow, llm, loop, step, text
from tests.model_server import Reply
from tests.product import eventually
from tests.sample_files import sheets_of, workbook

HEADER = ["id", "zip", "on", "paid", "text"]
ORDERS = [[7, "01234", date(2024, 2, 1), True, "=1+1"], [8.5, "5", "soon", False, "reject"]]
BOOK = workbook(HEADER, *([(cell, 14) if isinstance(cell, date) else cell for cell in row] for row in ORDERS))
ASKING = each(llm("topic", "{{ item.text }}"), on_error="continue")
COPY = step("code", "copy", source="def main(o):\n    return o", inputs={"o": "{{ item.o }}"})


@pytest.fixture(autouse=True)
def rejecting(model):
    model.answer = lambda prompt: Reply(status=400, text="No.") if prompt == "reject" else prompt


def exported(commands, run_id, name="out.xlsx", *options):
    path = commands.folder / name
    assert commands.json("export", run_id, "--output", path, *options) == {"output": str(path)}
    return sheets_of(path.read_bytes())["Results"] if name.endswith(".xlsx") else path.read_text("utf-8-sig")


def table(response):
    return list(csv.reader(io.StringIO(response.raise_for_status().content.decode("utf-8-sig"), newline="")))


@pytest.mark.one_machine
def test_a_workbook_comes_out_as_it_went_in_with_the_results_beside_it(commands):
    run = commands.json("run", commands.file(ASKING), "--file", f"rows={commands.file(BOOK, '.xlsx')}")
    header, *rows = exported(commands, run["id"])
    assert header == [*HEADER, "topic", "status", "error"]
    assert [row[:5] for row in rows] == ORDERS and [row[6] for row in rows] == ["succeeded", "failed"]
    assert rows[0][3] is True
    assert exported(commands, run["id"], "out.csv").splitlines()[1].startswith("7,01234,2024-02-01,TRUE,'=1+1,")
    (line,) = exported(commands, run["id"], "out.txt", "--format", "jsonl", "--status", "failed").splitlines()
    assert list(json.loads(line).values())[:7] == ["8.5", "5", "soon", "FALSE", "reject", None, "failed"]


@pytest.mark.one_machine
def test_cells_keep_their_types_through_an_edit_and_a_retry(commands, editor):
    run = commands.json("run", commands.file(ASKING), "--file", f"rows={commands.file(BOOK, '.xlsx')}")
    fixed = dict(zip(HEADER, ["9", "5", "2024-03-01", "FALSE", "fine"], strict=True))
    assert editor.put(f"/api/runs/{run['id']}/edit/?loop=each&index=1", {"item": fixed}).status_code == 200
    rows = exported(commands, commands.json("retry", run["id"])["id"])
    assert [row[:5] for row in rows[1:]] == [ORDERS[0], [9, "5", date(2024, 3, 1), False, "fine"]]
    as_csv = commands.json("retry", run["id"], "--file", "rows=" + commands.file(b"id,text\n7,x\n", ".csv"))
    assert exported(commands, as_csv["id"])[1][0] == "7"


@pytest.mark.one_machine
def test_cells_keep_their_types_in_a_batch_and_in_a_list_that_a_step_made(commands, editor):
    book = commands.file(BOOK, ".xlsx")
    commands.json("batch", commands.file(flow(text("say", "{{ zip }}"), inputs={"zip": "text"})), book)
    batch = editor.get("/api/runs/").json()["results"][0]["id"]
    assert [row[:6] for row in exported(commands, batch)[1:]] == [[*row, row[1]] for row in ORDERS]
    turned = flow(
        assign("turn", back="{{ rows | reverse }}"),
        loop("each", "{{ back }}", text("say", "x")),
        inputs={"rows": "list"},
    )
    run = commands.json("run", commands.file(turned), "--file", f"rows={book}")
    assert [row[:5] for row in exported(commands, run["id"])[1:]] == ORDERS[::-1]


def test_an_object_too_wide_for_a_sheet_stays_one_column(commands, monkeypatch):
    monkeypatch.setattr(export, "MAX_COLUMNS", 5)
    run = commands.run(each(COPY), {"rows": [{"n": n, "o": {f"k{n}": n}} for n in (1, 2)]})
    header, *rows = exported(commands, run["id"])
    assert (header, json.loads(rows[1][2])) == (["n", "o", "copy", "status", "error"], {"k2": 2})


def test_the_tables_filter_and_order_are_the_exports(server):
    rows = [{"text": word, "n": n} for n, word in enumerate(["reject", "pear", "plum", "fig"])]
    run = server.settled(server.begin(ASKING, {"rows": rows}))["id"]

    def get(**query):
        return server.get(f"/api/runs/{run}/export/", params=query)

    cause = server.get(f"/api/runs/{run}/iterations/").json()["results"][0]["cause"]
    assert [row[0] for row in table(get(search="p", status="succeeded", sort="-item.n"))] == ["text", "plum", "pear"]
    assert [row[0] for row in table(get(cause=cause))] == ["text", "reject"]
    assert table(get(search="nothing holds this")) == [["text", "n", "topic", "status", "error"]]
    assert [row[1] for row in sheets_of(get(format="xlsx").content)["Results"]] == ["n", 0, 1, 2, 3]
    names = [get(**query).headers["Content-Disposition"] for query in ({"format": "xlsx"}, {"cause": cause})]
    assert names == [f'attachment; filename="test-flow-run-1{end}"' for end in (".xlsx", "-filtered.csv")]
    assert get(format="pdf").status_code == 400


def test_one_pass_of_an_inner_loop_is_exported_alone(server):
    nested = each(loop("inner", "{{ item }}", text("say", "{{ letter }}!"), loop_var="letter"))
    run = server.settled(server.begin(nested, {"rows": [["a"], ["b", "c"]]}))["id"]
    rows = table(server.get(f"/api/runs/{run}/export/?loop=inner&parent=1"))
    assert [row[:3] for row in rows] == [["row", "letter", "say"], ["2", "b", "b!"], ["2", "c", "c!"]]


def test_a_run_that_moves_on_during_its_export_misaligns_nothing(server, gate):
    rows = [{"text": "hold" if n == 1 else "go", "pad": f"{n:02}" * 10_000, "o": {f"k{n}": n}} for n in range(40)]
    run = server.begin(each(llm("topic", "{{ item.text }}"), COPY), {"rows": rows})
    gate.wait_for(1)
    eventually(lambda: server.run(run)["loops"].get("each", {}).get("succeeded"))
    with server.stream("GET", f"/api/runs/{run}/export/") as response:
        pieces = response.iter_bytes()
        first = next(pieces)
        gate.open()
        assert server.settled(run)["status"] == "succeeded"
        data = first + b"".join(pieces)
    header, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig")))
    assert header[3:] == ["topic", "copy.k0", "status", "error"]
    assert [row[5] for row in rows[2:]] == ["queued"] * 38 and rows[0][5] == "succeeded"


def test_saved_files_come_singly_or_as_a_zip(server):
    saving = each(text("page", "{{ item * 3 }}", output_file="pages/{{ loop_index }} é.txt"))
    run = server.settled(server.begin(saving, {"rows": [1, 2]}))["id"]
    listed = server.get(f"/api/runs/{run}/files/?limit=1").json()
    assert (listed["count"], listed["results"]) == (2, [{"name": "pages/0 é.txt"}])
    assert server.get(f"/api/runs/{run}/files/pages/1 é.txt").text == "6"
    archive = ZipFile(io.BytesIO(server.get(f"/api/runs/{run}/zip/").content))
    assert {name: archive.read(name) for name in archive.namelist()} == {"pages/0 é.txt": b"3", "pages/1 é.txt": b"6"}
