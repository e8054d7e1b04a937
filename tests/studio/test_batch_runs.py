import csv
import io
import json

import pytest

from studio.runs.models import Run
from tests.flows import ask, flow, llm, loop, output, subflow, text
from tests.model_server import Reply

BIO = flow(llm("bio", "Bio of {{ name }}"), inputs={"name": {"type": "text", "default": "nobody"}})


@pytest.fixture
def batch(commands, model):
    model.answer = lambda prompt: Reply(400, "No.") if "bad" in prompt else f"re: {prompt}"

    def batch(document, rows, *options):
        suffix = ".csv" if isinstance(rows, bytes) else ".json"
        return commands.json("batch", commands.file(document), commands.file(rows, suffix), *options)

    return batch


def test_a_batch_is_one_run_that_is_exported_and_retried_like_any(batch, commands, model, editor, tmp_path):
    rows = [{"name": "Ada", "id": 7}, {"name": "bad"}, None]
    first = batch(BIO, rows)
    assert (commands.exit_status, first["outputs"]) == (4, ["re: Bio of Ada", None, "re: Bio of nobody"])
    assert [(item["input"], item["success"]) for item in first["items"]] == list(
        zip(rows, [True, False, True], strict=True)
    )
    assert (Run.objects.count(), first["token_usage_total"]["total_tokens"]) == (1, 30)
    assert [row["item"] for row in editor.get(f"/api/runs/{first['id']}/iterations/").json()["results"]] == rows

    commands.json("export", first["id"], "--output", tmp_path / "out.csv")
    header, ada, *_ = csv.reader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig")))
    assert (header, ada) == (["name", "id", "bio", "status", "error"], ["Ada", "7", "re: Bio of Ada", "succeeded", ""])

    model.answer, model.prompts[:] = lambda prompt: "fixed", []
    again = commands.json("retry", first["id"])
    assert (again["status"], again["outputs"][:2], model.prompts) == (
        "succeeded",
        ["re: Bio of Ada", "fixed"],
        ["Bio of bad"],
    )
    assert again["batch_id"] != first["batch_id"]


def test_a_paused_batch_gives_its_run_and_goes_on_without_paying_twice(batch, commands, model):
    paused = batch(BIO, b"name\nAda\nBo\nCy\n", "--max-tokens", 15)
    assert (commands.exit_status, paused["status"], "batch_id" in paused) == (3, "paused", False)
    done = commands.json("resume", paused["id"], "--max-tokens", 1000)
    assert (commands.exit_status, done["status"], done["succeeded"], len(model.prompts)) == (0, "succeeded", 3, 3)


def test_fail_fast_stops_at_the_first_failed_row_and_lists_them_all(batch, commands, model):
    stopped = batch(BIO, b"name\nAda\nbad\nCy\n", "--on-error", "fail_fast")
    assert (commands.exit_status, model.prompts) == (1, ["Bio of Ada", "Bio of bad"])
    assert ([item["success"] for item in stopped["items"]], stopped["failed"], stopped["total"]) == (
        [True, False, False],
        1,
        3,
    )


def test_each_row_has_its_own_questions_and_children_and_keeps_an_answer_only_for_the_draft_shown(batch, commands):
    commands.publish("Shout", flow(output("{{ word | upper }}"), inputs={"word": "text"}))

    def approving(draft):
        steps = text("rows", draft), ask("ok", "Send?"), subflow("shout", "Shout", word="{{ rows }} {{ ok }}")
        return flow(*steps, inputs={"name": "text"})

    run = batch(approving("Dear {{ name }}"), [{"name": "Ada"}, {"name": "Bo"}], "--concurrency", 2)
    assert [each["iteration"] for each in run["asks"]] == [[0], [1]]
    done = commands.answer(commands.answer(run, "yes"), "no")
    assert done["outputs"] == ["DEAR ADA YES", "DEAR BO NO"]
    assert commands.retry(done)["outputs"] == done["outputs"]
    assert len(commands.retry(done, approving("Hello {{ name }}"))["asks"]) == 2


def test_the_innermost_items_of_the_deepest_flow_can_be_read(batch, editor):
    inner = text("say", "{{ name }}")
    for level in range(8):
        inner = loop(f"level_{level}", 1, inner)
    run = batch(flow(inner, inputs={"name": "text"}), [{"name": "Ada"}, {"name": "Bo"}])
    found = editor.get(f"/api/runs/{run['id']}/item/", {"loop": "level_0", "iteration": "1" + ",0" * 8})
    assert found.json()["output"] == "Bo"


@pytest.mark.parametrize(
    ("rows", "options", "said"),
    [
        ([{}, "Ada"], (), "row 2"),
        (b"Name\nAda\n", ("--column", "nmae=Name"), 'no input "nmae"'),
        (b"Name\nAda\n", ("--column", "name=Nome"), 'No row has the column "Nome"'),
        ([], ("--concurrency", 0), "--concurrency"),
    ],
)
def test_a_wrong_batch_is_refused_before_anything_is_recorded(batch, commands, rows, options, said):
    assert said in batch(BIO, rows, *options)["error"]
    assert (commands.exit_status, Run.objects.count()) == (2, 0)


def test_the_route_takes_rows_or_a_file_and_gives_the_result(server):
    flow_id = server.add_flow(flow(output("{{ n * 2 }}"), inputs={"n": "number"}))
    address = f"/api/flows/{flow_id}/batches/"
    form = {"columns": json.dumps({"n": "How many"}), "concurrency": "2", "separator": ";"}
    for started in (
        server.post(address, json={"rows": [{"n": 2}, {"n": "3"}]}),
        server.post(address, data=form, files={"file": ("n.csv", b"How many;note\n2;a\n3;b\n")}),
    ):
        run = server.settled(started.raise_for_status().json()["id"])
        assert server.get(f"/api/runs/{run['id']}/batch/").json()["outputs"] == run["output"] == [4, 6]
    assert server.post(address, json={"rows": [5]}).json()["status"] == "refused"


def test_a_retry_is_refused_if_the_input_that_a_column_was_given_to_is_gone(batch, commands):
    run = batch(BIO, b"Name\nAda\n", "--column", "name=Name")
    renamed = flow(inputs={"person": {"type": "text", "default": "nobody"}})
    assert 'no input "name"' in commands.json("retry", run["id"], "--flow", commands.file(renamed))["error"]
