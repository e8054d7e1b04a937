"""What a run reports and hands on is what happened: in its table, its counts and its downloads."""

import csv
import io
import json
import threading
from urllib.parse import urlencode

import pytest

from runtime.tables import read_list
from runtime.tables.cell_types import restored
from tests.flows import ask, checkpoint, each, flow, llm, loop, output, step, subflow, text
from tests.model_server import Reply
from tests.product import PATIENCE, eventually
from tests.sample_files import workbook
from tests.studio.test_whole_files import room_for
from tests.web_service import Answer, WebService

CHILD = flow(llm("say", "{{ v }}"), inputs={"v": "any"}, name="Child")
SEND = subflow("call", "Child", wait=False, v="{{ item }}")
COOKIE = "session=7f3a9c2e11"


@pytest.fixture(autouse=True)
def rejecting(model):
    model.answer = lambda prompt: Reply(status=400, text="No.") if prompt == "reject" else prompt


@pytest.fixture
def service(monkeypatch):
    with WebService() as service:
        monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", service.url.removeprefix("http://"))
        yield service


def exported(commands, run, *options):
    path = commands.folder / "out.csv"
    commands.json("export", run["id"], "--output", path, *options)
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def read(client, run, part, **query):
    return client.get(f"/api/runs/{run['id']}/{part}/?{urlencode(query)}").json()


def counted(run, loop="each"):
    return run["loops"][loop]["succeeded"], run["loops"][loop]["failed"]


@pytest.mark.parametrize("then", [[], [checkpoint("gather")]])
def test_an_item_fails_with_the_child_that_it_did_not_wait_for(commands, editor, model, then):
    commands.publish("Child", CHILD)
    run = commands.run(each(SEND, text("note", "sent"), then=then), {"rows": ["a", "reject"]})
    assert counted(run) == (1, 1) and read(editor, run, "map")["cells"] == "sf"
    done, failed = exported(commands, run)
    assert (done["status"], done["error"], failed["status"], failed["note"]) == ("succeeded", "", "failed", "sent")
    assert 'The child run of step "call" failed' in failed["error"] and "No." in failed["error"]
    assert read(editor, run, "failed-calls")["calls"] == 1
    assert read(editor, run, "rows", search="child run of")["count"] == 1

    model.answer, model.prompts[:] = str, []
    assert counted(commands.retry(run)) == (2, 0) and model.prompts == ["reject"]


def test_a_failed_child_that_was_not_waited_for_does_not_change_how_the_flow_goes_on(commands):
    commands.publish("Child", CHILD)
    document = each(SEND, ask("gate", "{{ item }}?"), collect="last", then=[output("{{ each }}")])
    run = commands.run(document, {"rows": ["reject", "b", "c"]})
    for answer in "xyz":
        run = commands.answer(run, answer)
    assert (run["status"], run["output"], counted(run)) == ("partial", list("xyz"), (2, 1))


def test_a_failed_child_shows_while_the_run_goes_and_a_cancelled_one_when_it_ends(server, model):
    go_on = threading.Event()
    model.answer = lambda prompt: Reply(400, "No.") if prompt == "reject" else str(go_on.wait(PATIENCE))
    server.post(f"/api/flows/{server.add_flow(CHILD)}/publish/").raise_for_status()
    try:
        run_id = server.begin(each(SEND), {"rows": ["reject", "slow"]})
        eventually(lambda: (run := server.run(run_id))["loops"] and counted(run) == (1, 1))
        assert server.run(run_id)["status"] == "running"
        server.post(f"/api/runs/{run_id}/cancel/").raise_for_status()
        run = server.settled(run_id)
    finally:
        go_on.set()
    assert counted(run) == (0, 2) and "cancelled" in read(server, run, "rows")["results"][1]["error"]


@pytest.mark.parametrize("body", [llm("say", "{{ item }}"), SEND])
def test_an_item_in_which_an_inner_item_failed_is_only_partly_done(commands, editor, body):
    commands.publish("Child", CHILD)
    nested = each(loop("inner", "{{ group }}", body, on_error="continue"), loop_var="group")
    run = commands.run(nested, {"rows": [["a"], ["b", "reject"]]})
    assert [(row["status"], bool(row["error"])) for row in exported(commands, run)] == [
        ("succeeded", False),
        ("partial", True),
    ]
    assert [row["is_partial"] for row in read(editor, run, "rows")["results"]] == [False, True]
    assert counted(run, "inner") == (2, 1)


def test_a_run_says_when_all_of_its_items_failed(commands):
    nested = each(loop("inner", "{{ group }}", llm("say", "{{ item }}"), on_error="continue"), loop_var="group")
    assert commands.run(nested, {"rows": [["reject", "reject"]]})["all_failed"]
    assert not commands.run(nested, {"rows": [["reject", "a"]]})["all_failed"]


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
def test_no_download_holds_a_replys_headers(commands, editor, service):
    service.answer = lambda request: Answer("hello", headers={"Set-Cookie": COOKIE})
    get = step("http", "get", url=service.url, output_file="reply.json")
    again = loop("again", "{{ pages }}", loop("inner", 1, step("set", "keep", values={"v": "{{ item }}"})))
    run = commands.run(flow(loop("pages", 1, get), again, output("{{ pages }}")))
    batch = commands.json("batch", commands.file(flow(get)), commands.file(b"a\n1\n", ".csv"))
    parts = ["output/", "variables/", "steps/pages/output/", "files/reply.json"]
    parts += [f"export/?loop={name}&format={kind}" for name in run["loops"] for kind in ("csv", "plain-csv", "jsonl")]
    for address in [f"{batch['id']}/batch/", *(f"{run['id']}/{part}" for part in parts)]:
        content = b"".join(editor.get(f"/api/runs/{address}")).decode()
        assert ("hello" in content or "variables" in address) and COOKIE not in content, address
    assert COOKIE in b"".join(editor.get(f"/api/runs/{run['id']}/output/?headers=true")).decode()


def test_an_inner_loops_rows_begin_with_their_outer_row(commands):
    orders = [{"id": "A", "lines": [{"id": 1}, {"id": 2}]}, {"id": "B", "lines": []}, {"id": "C", "lines": [{"id": 3}]}]
    nested = each(loop("inner", "{{ order.lines }}", text("say", "x")), loop_var="order")
    rows = exported(commands, commands.run(nested, {"rows": orders}), "--loop", "inner")
    assert list(rows[0]) == ["row", "id (each)", "id", "say", "status", "error"]
    assert [list(row.values())[:3] for row in rows] == [["1", "A", "1"], ["1", "A", "2"], ["3", "C", "3"]]


def test_an_export_that_fails_leaves_the_earlier_file(commands):
    run, target = commands.run(each(text("say", "{{ 'x' * 90000 }}")), {"rows": [1, 2]}), commands.folder / "out.csv"
    target.write_text("earlier")
    with room_for(100_000):
        refusal = commands.json("export", run["id"], "--output", target)
    assert "cannot be written" in refusal["error"] and target.read_text() == "earlier"


def test_a_match_far_into_a_result_is_found_and_shown(commands, editor):
    run = commands.run(each(text("say", "{{ 'x' * 9000 }} {{ item | reverse }}")), {"rows": ["eldeen", "yah"]})
    (row,) = read(editor, run, "rows", search="NEEDLE")["results"]
    assert row["cells"]["step.say"].endswith("x needle")


def test_only_a_loop_that_merely_fetches_another_loops_list_is_passed_over(commands, editor, service):
    def fetching(*steps):
        run = commands.run(flow(*steps))
        return [node["id"] for node in read(editor, run, "overview")["outline"] if node["only_fetches"]]

    get, say = step("http", "get", url=service.url), text("say", "x")
    assert fetching(loop("pages", 1, get), text("n", "{{ pages | length }}"), loop("rows", "{{ [n] }}", say)) == [
        "pages"
    ]
    assert fetching(loop("pages", 1, get, loop("rows", "{{ [get.body] }}", say))) == ["pages"]
    assert fetching(loop("first", 1, get), loop("second", 1, say)) == []
    assert fetching(loop("first", 1, llm("ask", "a")), loop("second", "{{ first }}", say)) == []


ECHO = each(text("say", "{{ item | tojson }}"))


def edit(editor, run, index, **cells):
    body = {"cells": [{"name": name, "text": typed} for name, typed in cells.items()]}
    return editor.patch(f"/api/runs/{run['id']}/edit/?loop=each&index={index}", body)


def items_after_retry(commands, run):
    return [json.loads(each) for each in commands.retry(run)["output"]]


def test_editing_cells_changes_only_those_cells_and_refuses_what_does_not_fit(commands, editor):
    row = {"id": 1234567890123456789, "n": 1, "note": "a\r\nb", "name": "Ada"}
    run = commands.run(ECHO, {"rows": [row]})
    assert edit(editor, run, 0, n="9007199254740993", name=" \0").status_code == 200
    assert '"n" must be JSON' in edit(editor, run, 0, n="many").json()["error"]
    assert 'no cell "age"' in edit(editor, run, 0, age="1").json()["error"]
    assert items_after_retry(commands, run) == [row | {"n": 9007199254740993, "name": " \0"}]


def test_only_the_edited_row_is_marked_also_among_equal_ones(commands, editor):
    run = commands.run(ECHO, {"rows": [{"state": "NY"}, {"state": "NJ"}]})
    edit(editor, run, 1, state="NY")
    assert [row["edited"] for row in read(editor, run, "rows")["results"]] == [None, "for_retry"]
    retry = commands.retry(run)
    assert [row["edited"] for row in read(editor, retry, "rows")["results"]] == [None, "earlier"]
    assert [row["edited"] for row in exported(commands, retry)] == ["", "state"]


def test_an_edit_in_a_run_that_was_retried_reaches_the_latest_retry(commands, editor):
    a, b = {"x": "a", "y": "a", "z": "a"}, {"x": "b"}
    first = commands.run(ECHO, {"rows": [a, b]})
    second = commands.retry(first, None, {"rows": [b, a]})
    edit(editor, second, 1, y="second")
    third = commands.retry(second)
    edit(editor, third, 1, z="third")
    edit(editor, first, 0, x="first")
    edit(editor, first, 1, x="undone")
    assert editor.delete(f"/api/runs/{first['id']}/edit/?loop=each&index=1").json()["edited"] is False
    assert items_after_retry(commands, third) == [b, {"x": "first", "y": "second", "z": "third"}]


def test_an_edit_that_the_latest_retry_cannot_take_is_refused(commands, editor):
    first = commands.run(ECHO, {"rows": [{"x": "a"}]})
    commands.retry(first, None, {"rows": [{"x": "b"}]})
    assert "Run 2 has retried this run" in edit(editor, first, 0, x="c").json()["error"]


def test_a_retry_of_an_earlier_run_has_the_edits_of_the_latest(commands, editor):
    first = commands.run(ECHO, {"rows": [{"x": "a"}, {"x": "a"}]})
    edit(editor, first, 0, x="first")
    edit(editor, commands.retry(first), 1, x="second")
    assert items_after_retry(commands, first) == [{"x": "first"}, {"x": "second"}]


def test_a_reply_that_is_written_as_text_has_no_headers(commands, service, model):
    service.answer = lambda request: Answer("hello", headers={"Set-Cookie": COOKIE})
    document = flow(step("http", "get", url=service.url), llm("say", "Sum up {{ [get] }}"))
    commands.run(document)
    assert model.prompts == ['Sum up [{"status": 200, "body": "hello"}]']


@pytest.mark.one_machine
@pytest.mark.parametrize(
    ("items", "cells"),
    [
        ("rows | reverse | list", [(5, '"€"0.00'), (5, '"$"0.00'), (5, '"$"0.00')]),
        ("[{'name': 'c', 'cost': rows[2].cost, 'more': 1}]", [("5", "General")]),
    ],
)
def test_a_workbooks_cell_never_gets_the_format_of_another_row(commands, items, cells):
    book = workbook(["name", "cost"], ["a", (5, '"$"0.00')], ["b", (5, '"$"0.00')], ["c", (5, '"€"0.00')])
    document = flow(loop("each", "{{ " + items + " }}", text("t", "x")), inputs={"rows": "list"})
    run = commands.json("run", commands.file(document), "--file", f"rows={commands.file(book, '.xlsx')}")
    commands.json("export", run["id"], "--output", path := commands.folder / "out.xlsx")
    table = read_list("out.xlsx", path.read_bytes())
    types = table.cell_types.get("cost")
    found = [
        restored(row["cost"], types, at) if types else (row["cost"], "General") for at, row in enumerate(table.rows)
    ]
    assert found == cells


def test_an_edit_follows_its_input_through_a_rename_and_counts_only_while_its_row_is_there(commands, editor):
    run = commands.run(ECHO, {"rows": [{"x": "a"}, {"x": "b"}]})
    edit(editor, run, 0, x="A")
    edit(editor, run, 1, x="B")
    dry = editor.post(f"/api/runs/{run['id']}/retry/", {"inputs": {"rows": [{"x": "b"}]}, "dry_run": True})
    assert dry.json()["edited"] == 1
    renamed = flow(loop("each", "{{ people }}", text("say", "{{ item.x }}")), inputs={"people": "list"})
    assert commands.retry(run, renamed, {"people": [{"x": "b"}, {"x": "c"}]})["output"] == ["B", "c"]
