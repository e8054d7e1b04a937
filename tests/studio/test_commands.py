import csv
import io
import json
import os
import pty
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.flows import branch, each, flow, llm, loop, output, text
from tests.model_server import Reply
from tests.product import Product

ECHO = flow(output("{{ v }}"), inputs={"v": "any"})


def exported(product, run_id, *options):
    return list(csv.reader(io.StringIO(product.command("export", run_id, *options).stdout.removeprefix("\ufeff"))))


def test_a_run_reports_its_id_first_and_one_object_with_its_exit_status(product, model):
    model.answer = lambda prompt: Reply(400, "no thanks") if prompt == "Bo" else prompt
    document = each(llm("ask", "{{ item.name }}", output_file="names/{{ loop_index }}.txt"), on_error="continue")
    sheet = product.file("People\nname;city\nZoë;Oslo\nBo;Bern\n".encode("cp1252"), ".csv")
    done = product.command("run", product.file(document), "--file", f"rows={sheet}", "--json")
    run = json.loads(done.stdout)
    assert (done.returncode, run["status"], run["output"], run["files"]) == (
        4,
        "partial",
        ["Zoë", None],
        ["names/0.txt"],
    )
    assert (run["usage"]["total_tokens"], run["cost"], run["error"], run["asks"]) == (15, None, None, [])
    assert list(run["variables"]) == ["rows", "loop_errors", "loop_outputs"]
    assert run["variables"]["loop_outputs"] == run["output"]
    assert done.stderr.startswith(f"run {run['id']}\n") and "Windows-1252" in done.stderr
    assert (product.home / "files/runs" / run["id"] / "names/0.txt").read_text() == "Zoë"


def test_people_get_a_progress_bar_and_text_that_cannot_steer_their_terminal(product):
    ours, theirs = pty.openpty()
    product.env["TERM"] = "xterm"
    document = flow(loop("passes", 20_000, text("t", "x"), max_iterations=20_000), text("last", "\x1b[2J!"))
    with product.start("run", product.file(document), stderr=theirs) as process, os.fdopen(ours, "rb", 0) as terminal:
        os.close(theirs)
        shown = b""
        while b"export" not in shown:
            shown += terminal.read(4096)
        assert process.stdout.read() == "\\x1b[2J!\n"
    assert b"/20000" in shown and b"passes: 20,000 of 20,000 done" in shown


def test_any_text_and_key_order_survive_storage(product):
    value = {"z": "\0 \ud800 😀", "a": [10**40, 1.5, None], "long": "é" * 20_000}
    document = each(text("t", "{{ item.z }}"), text("n", "{{ item.z | int }}"), on_error="continue")
    run = product.run(document | {"name": "a\0b"}, {"rows": [value]})
    assert json.dumps(run["variables"]["rows"]) == json.dumps([value])
    assert json.dumps(product.run(ECHO, {"v": value})["output"]) == json.dumps(value)
    assert exported(product, run["id"])[1][-2] == "failed"


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["run", "missing.json"], "missing.json cannot be read"),
        (["run", b"{not json"], "not valid JSON"),
        (["run", b"\x00\xff" * 40], "does not look like text"),
        (["run", ECHO, "--inputs", [1]], "object of inputs"),
        (["run", ECHO, "--inputs", b'{"v": NaN}'], "NaN"),
        (["run", ECHO, "--set", "v"], "NAME=VALUE"),
        (["run", ECHO, "--set", "v=1", "--trial", "0"], "--trial"),
        (["run", ECHO, "--set", "v=1", "--max-cost", "nan"], "--max-cost"),
        (["run", flow(llm("ask", "x")), "--max-cost", "1"], "price"),
        (["importflow", each()], "is empty"),
        (["resume", "nonsense"], "no run"),
        (["token", "nobody"], "no active user"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause(commands, arguments, cause):
    refusal = commands.json(*(each if isinstance(each, str) else commands.file(each) for each in arguments))
    assert (commands.exit_status, refusal["status"]) == (2, "refused") and cause in refusal["error"]


def test_set_converts_by_the_declared_type(commands):
    document = flow(output(["{{ n }}", "{{ t }}", "{{ l }}"]), inputs={"n": "number", "t": "text", "l": "list"})
    run = commands.json("run", commands.file(document), "--set", "n=2", "--set", "t=a=b", "--set", "l=[1]")
    assert run["output"] == [2, "a=b", [1]]


def test_validate_exits_with_2_only_for_an_error(product):
    parked = product.command("validate", product.file(flow(text("a", "x"), edges=[])))
    assert parked.returncode == 0 and parked.stdout.startswith("warning:")
    broken = product.command("validate", product.file(b"["), "--json")
    assert (broken.returncode, json.loads(broken.stdout)["problems"][0]["code"]) == (2, "bad_document")


def test_importflow_publishes_a_new_version_and_keeps_edits_made_in_the_studio(product, server):
    first = product.json("importflow", product.file(flow(text("a", "one"))))
    server.put(
        f"/api/flows/{first['id']}/", json={"document": flow(text("a", "edited")), "revision": 2}
    ).raise_for_status()
    second = product.json("importflow", product.file(flow(text("a", "two"))))
    stored = server.get(f"/api/flows/{first['id']}/").json()
    assert (first["version"], second["version"], stored["published_version"]) == (1, 3, 3)
    assert stored["document"] == flow(text("a", "two"))


def test_export_has_every_item_and_overwrites_no_column(product, model):
    schema = {"type": "object", "properties": {"topic": {"type": "string"}}}
    model.answer = lambda prompt: Reply(400, "no thanks") if prompt == "b" else '{"topic": "=1+1"}'
    body = llm("ask", "{{ item.ask }}", schema=schema), branch("status", False)
    edges = ["each:body -> ask", "ask -> status", "status:true -> each"]
    run = product.run(each(*body, edges=edges), {"rows": [{"ask": "a"}, {"ask": "b"}, {"ask": "c", "error": "-5"}]})
    header, *rows = exported(product, run["id"])
    assert header == ["ask", "error", "ask.topic", "status", "status_2", "error (result)"]
    assert [row[:5] for row in rows] == [
        ["a", "", "'=1+1", "false", "succeeded"],
        ["b", "", "", "", "failed"],
        ["c", "-5", "", "", "not_run"],
    ]
    assert "no thanks" in rows[1][5]


def test_export_takes_an_inner_loop_and_says_which_loops_there_are(product):
    run = product.run(each(loop("inner", "{{ item }}", text("t", "{{ item }}!"))), {"rows": [["a"], [], ["b", "c"]]})
    header, *rows = exported(product, run["id"], "--loop", "inner")
    assert [(row[0], row[header.index("t")]) for row in rows] == [("1", "a!"), ("3", "b!"), ("3", "c!")]
    assert '"each", "inner"' in product.command("export", run["id"], "--loop", "nope").stderr


def test_an_unreachable_model_pauses_the_run_and_says_where_it_looked(product):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        product.env["OPENAI_BASE_URL"] = f"http://{address}/v1"
        run = product.run(each(llm("ask", "x", max_retries=0), on_error="continue"), {"rows": [1, 2]})
    assert run["status"] == "paused" and address in run["reason"]
    assert (run["loops"]["each"]["failed"], run["loops"]["each"]["queued"]) == (0, 2)


def test_commands_that_start_together_share_a_new_home(empty_product):
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda value: empty_product.run(ECHO, {"v": value}), range(3)))
    assert sorted(run["number"] for run in runs) == [1, 2, 3] and len({run["flow"] for run in runs}) == 1


def test_a_home_that_cannot_be_used_is_named(tmp_path):
    product = Product(tmp_path)
    product.home.write_text("a file")
    done = product.command("token", "admin", stdin=subprocess.DEVNULL)
    assert done.returncode == 2 and "LOOPSTUDIO_HOME" in done.stderr


def test_a_database_of_a_newer_release_is_left_alone(product):
    product.sql("INSERT INTO django_migrations (app, name, applied) VALUES ('runs', '9999_later', '2030-01-01')")
    assert "newer release" in product.run(flow())["error"]
    assert product.sql("SELECT count(*) FROM runs_run") == [(0,)]


def test_a_port_in_use_is_named(product, server):
    done = product.command("serve", "--port", server.url.rpartition(":")[2])
    assert done.returncode == 2 and "--port" in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_json_file_is_read_however_an_editor_saved_it(commands, encoding):
    inputs = commands.file('{"v": "Zoë <meta charset=gbk> £5"}'.encode(encoding), ".json")
    assert commands.json("run", commands.file(ECHO), "--inputs", inputs)["output"] == "Zoë <meta charset=gbk> £5"
