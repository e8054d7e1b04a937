"""Every way to ask for reuse, and what a run then says of its reused rows and of their cost."""

import csv
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from studio.execution.starting.efforts import efforts_of
from studio.runs.models import Run
from studio.runs.outline import outline_of
from studio.sdk import AgentFlow, run_flow
from studio.sdk import loop as script_loop
from studio.triggers.events import fire
from studio.triggers.models import Trigger
from tests.flows import ask, branch, checkpoint, each, flow, llm, loop, subflow, text
from tests.model_server import Reply
from tests.product import eventually

SAY = llm("say", "{{ item }}")
TOKENS = 15
"""Of each of the model server's answers."""


@pytest.fixture(autouse=True)
def rejecting(model):
    model.answer = lambda prompt: Reply(400, "No.") if prompt == "bad" else f"re: {prompt}"


@pytest.fixture
def kinds(editor):
    """The rows of a run that are not reused and those that are, once every view of it is seen to agree."""

    def kinds(run, loop="each"):
        def get(route, **query):
            return editor.get(f"/api/runs/{run['id']}/{route}/", {"loop": loop, **query}).json()

        reused, done = (get("rows", status=status) for status in ("reused", "succeeded"))
        assert done["count"] == run["loops"][loop]["succeeded"]
        assert reused["count"] == get("map")["reused"] == get("overview")["reused_rows"].get(loop, 0)
        assert [row for row in done["results"] if row["reused"]] == reused["results"]
        return [[row["iteration"][-1] for row in done["results"] if row["reused"] is it] for it in (False, True)]

    return kinds


def test_a_run_says_which_rows_are_new_and_downloads_those_alone(commands, editor, kinds):
    document = each(SAY, on_error="continue")
    first = commands.run(document, {"rows": ["a", "b"]})
    assert (first["reused_rows"], first["made"], kinds(first)) == ({}, None, [[0, 1], []])

    second = commands.run(document, {"rows": ["c", "b", "bad", "a"]}, "--reuse")
    assert kinds(second) == [[0], [1, 3]]
    assert (second["usage"]["total_tokens"], second["made"]["tokens"]) == (TOKENS, 3 * TOKENS)
    assert editor.get(f"/api/runs/{second['id']}/map/").json()["cells"] == "ssfs"
    found = editor.get(f"/api/runs/{second['id']}/iterations/?status=reused&search=re:&sort=item").json()
    assert [(row["item"], row["reused"]) for row in found["results"]] == [("a", True), ("b", True)]

    path = commands.folder / "new.csv"
    commands.json("export", second["id"], "--status", "new", "--output", path)
    assert list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))[1:] == [["c", "re: c", "succeeded", ""]]


def test_the_commands_summary_counts_reused_rows_only_if_there_are_any(product):
    def summary(*rows):
        inputs = product.file({"rows": rows})
        return product.command("run", product.file(each(SAY)), "--inputs", inputs, "--reuse").stderr

    assert "each: 1 of 1 done\n" in summary("a")
    said = summary("a", "b", "c")
    assert "each: 3 of 3 done (2 new, 1 unchanged)\n" in said and "Its results took 45 tokens to make" in said
    summary("c")
    assert "each: 2 of 2 done (1 new, 1 unchanged; 2 reused)\n" in summary("a", "c")


def test_a_row_is_reused_only_if_all_its_calls_were_and_it_had_one(commands, kinds):
    body = branch("any", "{{ item != [] }}"), llm("one", "{{ item[0] }}"), llm("two", "2 {{ item[1] }}")
    edges = ["each:body -> any", "any:true -> one", "one -> two", "two -> each", "any:false -> each"]
    commands.run(each(*body, edges=edges), {"rows": ["ab", "cd", []]})
    assert kinds(commands.run(each(*body, edges=edges), {"rows": ["ab", "cx", []]}, "--reuse")) == [[1, 2], [0]]


def test_inner_loops_count_towards_their_outer_row(commands, kinds):
    document = each(loop("inner", "{{ item }}", llm("say", "{{ word }}"), loop_var="word", on_error="continue"))
    commands.run(document, {"rows": [["a", "b"], ["c"], ["d", "bad"]]})
    run = commands.run(document, {"rows": [["a", "b"], ["c", "x"], ["d", "bad"], []]}, "--reuse")
    assert (kinds(run), kinds(run, "inner")) == ([[1, 2, 3], [0]], [[1], [0, 1, 0, 0]])
    assert run["made"]["tokens"] == 5 * TOKENS


@pytest.mark.parametrize("wait", [True, False])
def test_child_runs_count_towards_their_row_and_its_cost(commands, editor, kinds, wait):
    commands.publish("Child", flow(llm("say", "{{ word }}"), inputs={"word": "text"}))
    document = each(subflow("child", "Child", wait=wait, word="{{ item }}"), then=[checkpoint("all")])
    first = commands.run(document, {"rows": ["a", "b"]})
    run = commands.run(document, {"rows": ["c", "a"]}, "--reuse")
    assert (kinds(run), run["usage"]["total_tokens"], run["made"]["tokens"]) == ([[0], [1]], TOKENS, 2 * TOKENS)
    compared = editor.get(f"/api/runs/{run['id']}/compare/", {"against": first["id"]}).json()
    assert [compared[side]["spent"]["tokens"] for side in ("this", "other")] == [TOKENS, TOKENS]


def test_rows_that_waited_or_were_tried_again_are_counted_once(commands, kinds, model):
    commands.run(each(SAY), {"rows": ["a", "b"]})
    run = commands.run(each(SAY, ask("ok", "{{ item }}?"), concurrency=2), {"rows": ["a", "b"]}, "--reuse")
    assert (run["reused_rows"], run["made"]["tokens"]) == ({}, 2 * TOKENS)
    run = commands.answer(commands.answer(run, "yes"), "yes")
    assert (kinds(run), run["made"]["tokens"]) == ([[0, 1], []], 2 * TOKENS)

    answers = iter([Reply(400, "No."), "fine"])
    model.answer = lambda prompt: next(answers)
    run = commands.run(each(SAY, max_retries=1), {"rows": ["a", "b", "c"]}, "--reuse")
    assert (kinds(run), run["made"]["tokens"]) == ([[2], [0, 1]], 3 * TOKENS)


def test_the_counts_are_live_and_right_after_a_crash(product, gate):
    product.run(each(SAY), {"rows": ["a", "b", "c"]})
    process, run_id = product.begin(each(SAY), {"rows": ["a", "b", "hold", "c"]}, "--reuse")
    with process:
        eventually(lambda: product.sql("SELECT 1 FROM runs_run WHERE reused_rows = '{\"each\":2}'"))
        process.kill()
    gate.open()
    run = product.json("resume", run_id)
    assert (run["reused_rows"], run["made"]["tokens"]) == ({"each": 3}, 4 * TOKENS)


def test_routes_and_triggers_call_afresh_unless_asked_to_reuse(commands, editor, model):
    def calls_of(run_id):
        Run.objects.filter(pk=run_id).update(supervised=False)
        model.prompts.clear()
        assert commands.json("resume", run_id)["status"] == "succeeded"
        return model.prompts

    def post(route, body, **options):
        answer = editor.post(f"/api/flows/{first['flow']}/{route}/", body, **options)
        assert answer.status_code < 300, answer.content
        return answer.json().get("id")

    first = commands.run(each(SAY), {"rows": ["a"]})
    assert calls_of(post("runs", {"inputs": {"rows": ["a", "b"]}, "reuse": True})) == ["b"]
    assert calls_of(post("runs", {"inputs": {"rows": ["a"]}})) == ["a"]
    file = SimpleUploadedFile("rows.json", json.dumps(["a", "c"]).encode())
    assert calls_of(post("runs", {"rows": file, "reuse": "true"}, format="multipart")) == ["c"]
    assert calls_of(post("batches", {"rows": [{"rows": ["a", "d"]}], "reuse": True})) == ["d"]
    assert calls_of(post("batches", {"rows": [{"rows": ["a"]}]})) == ["a"]

    post("publish", {})
    trigger = post("triggers", {"kind": "webhook"})
    assert calls_of(fire(Trigger.objects.get(), "1", {"rows": ["a"]})[0].pk) == ["a"]
    assert editor.patch(f"/api/triggers/{trigger}/", {"reuse": True}).json()["reuse"] is True
    assert calls_of(fire(Trigger.objects.get(), "2", {"rows": ["a", "e"]})[0].pk) == ["e"]


def test_a_batch_and_a_script_reuse_when_asked(commands, model):
    document = commands.file(flow(llm("say", "{{ word }}"), inputs={"word": "text"}))
    for words in "a", "ab":
        commands.json("batch", document, commands.file([{"word": word} for word in words]), "--reuse")
    run_flow(each(SAY), {"rows": ["b", "c"]}, reuse=True)
    assert model.prompts == ["a", "b", "c"]

    model.prompts.clear()
    for words in ["x"], ["x", "y"]:
        AgentFlow([script_loop(["Say {{item}}"], over="words")], {"words": words}).start(reuse=True)
    assert len(model.prompts) == 2


def compared(editor, run, other, **query):
    return editor.get(f"/api/runs/{run['id']}/compare/", {"against": other["id"], **query}).json()


def test_compare_prices_the_rows_that_both_runs_have_at_what_they_cost_to_make(commands, editor):
    cheap, dear = (each(llm("say", "{{ item }}", model=name)) for name in ("gpt-4o-mini", "gpt-4o"))
    before = commands.run(cheap, {"rows": list("abcd")})
    commands.run(dear, {"rows": list("ab")})
    after = commands.run(dear, {"rows": list("abcx")}, "--reuse")
    found = compared(editor, after, before)
    this, other = (found[side]["spent"] for side in ("this", "other"))
    assert (found["both_succeeded"], this["tokens"], other["tokens"]) == (3, 3 * TOKENS, 3 * TOKENS)
    assert (this["cost"], other["cost"]) == pytest.approx((after["cost"] * 3 / 2, before["cost"] * 3 / 4))
    assert this["cost"] > 10 * other["cost"] > 0


@pytest.mark.parametrize("keys", [("{{ item.id }}", "{{ item.id }}"), (None, "{{ item.id }}"), ("{{ item.id }}", None)])
def test_compare_matches_rows_by_the_key_of_either_run(commands, editor, keys):
    old, new = (each(text("say", "{{ item.note }}"), **{"key": key} if key else {}) for key in keys)
    before = commands.run(old, {"rows": [{"id": 1, "note": "a"}, {"id": 2, "note": "b"}, {"id": "", "note": "c"}]})
    after = commands.run(new, {"rows": [{"id": "", "note": "d"}, {"id": "2", "note": "x"}, {"id": 1, "note": "a"}]})
    found = compared(editor, after, before)
    assert (found["key"], found["both_succeeded"], found["agreed"]) == ("{{ item.id }}", 2, 1)
    assert [(row["other"]["text"], row["this"]["text"]) for row in found["results"]] == [("b", "x")]


def test_compare_names_a_changed_default_model_child_version_and_file(commands, editor, monkeypatch):
    def run(model, content):
        monkeypatch.setenv("LOOPSTUDIO_MODEL", model)
        commands.publish("Child", flow(text("say", model)))
        (path := commands.folder / "rows.csv").write_text(content)
        return commands.run(each(SAY, subflow("child", "Child")), {}, "--file", f"rows={path}")

    before, after = run("small", "word\na\n"), run("large", "word\nb\n")
    assert compared(editor, before, before)["differences"] == []
    differences = compared(editor, after, before)["differences"]
    assert [[each[part] for part in ("title", "setting", "before", "after")] for each in differences] == [
        ["Default connection", "Default model", "small", "large"],
        ['Flow "Child"', "Published version", "version 1", "version 2"],
        ['Input "rows"', "File", "rows.csv (1 item)", "rows.csv (1 item) with other contents"],
    ]


def test_an_estimate_goes_by_what_a_reused_child_cost_to_make(commands):
    commands.publish("Child", flow(llm("say", "{{ word }}"), inputs={"word": "text"}))
    document = each(subflow("child", "Child", word="{{ item }}"))
    commands.run(document, {"rows": ["a"]})
    run = Run.objects.get(pk=commands.run(document, {"rows": ["a", "b"]}, "--reuse")["id"])
    assert [each.usage.total_tokens for each in efforts_of(run, outline_of(run).nodes)] == [TOKENS, TOKENS]
