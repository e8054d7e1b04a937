"""Trials from the editor, and what a full run then reuses."""

import pytest

from tests.drafts import Draft
from tests.flows import ask, branch, each, flow, llm, loop, output, step, subflow, text
from tests.model_server import Reply

ROWS = {"rows": list("abcde")}
TWO_CALLS = each(llm("one", "1 {{ item }}"), llm("two", "2 {{ one }}"), on_error="continue", collect="last")


def test_run_all_reuses_every_trial_since_the_last_full_run_however_it_was_made_or_ended(server, model):
    model.answer = lambda prompt: Reply(400) if prompt == "b" and model.prompts.count("b") == 1 else prompt.upper()
    draft = Draft(server, each(llm("say", "{{ item }}")), ROWS)
    by_script = server.post(f"{draft.url}runs/", json={"inputs": ROWS, "trial": 2}).json()
    assert server.settled(by_script["id"])["status"] == "failed"
    draft.try_step("say", [4])
    assert draft.run_all()["output"] == list("ABCDE")
    assert model.prompts == ["a", "b", "e", "b", "c", "d"]


def test_run_all_waits_for_a_trial_that_is_still_going_rather_than_pay_twice(server, model, gate):
    draft = Draft(server, each(llm("say", "hold {{ item }}"), concurrency=8), ROWS)
    trial = draft.post("trials/").json()["id"]
    gate.wait_for(3)
    full = draft.post("run-all/").json()["id"]
    # The studio has taken up a later run, so it has passed this one over.
    server.settled(server.begin(flow(output(1))))
    assert (server.run(full)["status"], server.run(full)["waits_for"]) == ("queued", trial)
    gate.open()
    assert (server.settled(full)["status"], server.run(full)["waits_for"]) == ("succeeded", None)
    assert sorted(model.prompts) == [f"hold {letter}" for letter in "abcde"]


def test_after_a_full_run_only_what_changed_is_called_unless_it_starts_afresh(server, model):
    draft = Draft(server, TWO_CALLS, ROWS)
    first = draft.run_all()
    draft.edit("two", prompt="new {{ item }}")
    model.prompts.clear()
    draft.try_items()
    again = draft.run_all()
    assert (again["retry_of"], model.prompts) == (first["id"], [f"new {letter}" for letter in "abcde"])
    assert draft.run_all(afresh=True)["usage"]["total_tokens"] == 10 * 15


def test_a_batch_does_not_count_as_the_last_full_run(server, model):
    draft = Draft(server, each(llm("say", "{{ item }}")), ROWS)
    batch = server.post(f"{draft.url}batches/", json={"rows": [{"rows": ["z"]}]}).raise_for_status().json()
    server.settled(batch["id"])
    draft.try_items()
    assert draft.state()["last_full"] is None
    assert (draft.run_all()["retry_of"], model.prompts) == (None, list("zabcde"))


def test_a_later_run_takes_over_the_questions_of_a_trial(server):
    draft = Draft(server, each(ask("ok", "{{ item }}?"), concurrency=8), ROWS)
    trial = draft.try_items()
    server.post(f"/api/asks/{trial['asks'][0]['id']}/answer/", json={"answer": "yes"}).raise_for_status()
    assert len(draft.run_all()["asks"]) == 4
    assert server.run(trial["id"])["status"] == "cancelled"


def test_one_step_is_tried_with_nothing_after_or_beside_it_even_if_those_are_unfinished(server, model):
    body = llm("one", "1 {{ item }}"), llm("beside", "b"), llm("two", "2 {{ one }}"), llm("later", "")
    edges = ["each:body -> one", "one -> beside", "one -> two", "two -> later", "later -> each", "beside -> each"]
    draft = Draft(server, each(*body, edges=edges, until="{{ later == 'x' }}", then=[llm("end", "e")]), ROWS)
    trial = draft.try_step("two", [3])
    assert (trial["status"], trial["focus"]) == ("succeeded", {"node": "two", "item": [3]})
    assert model.prompts == ["1 d", "2 re: 1 d"]
    rows = server.get(f"/api/runs/{trial['id']}/iterations/").json()["results"]
    assert [(row["iteration"], row["item"], row["status"]) for row in rows] == [([3], "d", "succeeded")]
    assert "is empty" in draft.post("trials/", node="later", item=[0]).json()["error"]


@pytest.mark.parametrize(
    ("source", "settings", "item", "prompt"),
    [
        ("{{ item }}", {}, [2, 2], "x 2 of 3"),
        ("{{ item }}", {"batch_size": 2}, [1, 1], '["x"] 1 of 2'),
        (3, {}, [2, 1], '["x", true, "x"] 1 of 3'),
    ],
    ids=["linked", "batches", "count"],
)
def test_a_full_run_reuses_a_step_tried_deep_among_equal_items(server, model, source, settings, item, prompt):
    inner = loop("inner", source, llm("say", "{{ item }} {{ loop_index }} of {{ loop_total }}"), **settings)
    draft = Draft(server, each(inner), {"rows": [["x", 1, "x"], ["x", True, "x"], ["x", True, "x"]]})
    draft.try_step("say", item)
    assert model.prompts == [prompt]
    steps = server.get(f"/api/runs/{draft.run_all()['id']}/steps/?node=say").json()["results"]
    assert [step["iteration"] for step in steps if step["reused"]] == [item]


def test_a_step_that_the_item_does_not_reach_is_skipped_and_an_item_past_the_end_is_named(server, model):
    edges = ["each:body -> is_a", "is_a:true -> say", "is_a:false -> each", "say -> each"]
    draft = Draft(server, each(branch("is_a", "{{ item == 'a' }}"), llm("say", "x"), edges=edges), ROWS)
    draft.try_step("say", [1])
    assert (draft.preview("say", [1])["result"]["step"]["status"], model.prompts) == ("skipped", [])
    assert "no item 10 to try, since the list has 5" in draft.try_step("say", [9])["error"]
    assert "one index for each" in draft.post("trials/", node="say").json()["error"]
    assert "no step" in draft.post("trials/", node="gone").json()["error"]


def test_an_earlier_loop_takes_three_items_and_warns_if_it_needs_more(server, model):
    again = loop("again", "{{ each }}", text("echo", "{{ item }}"))
    draft = Draft(server, each(llm("say", "{{ item }}"), then=[again, output("{{ again }}")]), ROWS)
    assert draft.try_step("result", [])["output"] == ["re: a", "re: b", "re: c"]
    assert "go through 4 items" in draft.post("trials/", node="echo", item=[3]).json()["detour"]
    draft.try_step("echo", [3], confirmed=True)
    assert model.prompts == list("abcd")


def test_a_trial_that_would_send_more_than_a_get_waits_to_be_confirmed(server):
    child = server.add_flow(flow(step("http", "erase", method="DELETE", url="http://127.0.0.1/x"), name="Eraser"))
    server.post(f"/api/flows/{child}/publish/").raise_for_status()
    draft = Draft(server, each(text("before", "x"), subflow("call", "Eraser")), ROWS)
    warned = draft.post("trials/")
    assert warned.status_code == 409 and draft.state()["latest"] is None
    assert [(each["node"], each["method"], each["flow"]) for each in warned.json()["changes"]] == [
        ("call", "DELETE", "Eraser")
    ]
    assert draft.post("trials/", node="before", item=[0]).status_code == 202


def test_the_projection_counts_reused_calls_at_what_they_cost_and_admits_an_unknown_price(server, model):
    priced = {"name": "Priced", "base_url": model.url, "default_model": "m", "input_price": 1000, "output_price": 0}
    server.post("/api/connections/", json={**priced, "requests_per_minute": 600}).raise_for_status()
    rows = {"rows": {"type": "list", "default": list(range(6000))}}
    body = llm("say", "{{ item }}", connection="Priced")
    draft = Draft(server, flow(loop("each", "{{ rows }}", body, concurrency=1000, max_iterations=6000), inputs=rows))
    for _ in range(2):
        draft.try_items()
        projection = draft.state()["projection"]
        assert projection["cost"] == pytest.approx(60) and projection["seconds"] == pytest.approx(600)
        assert (projection["items"], projection["tried"], projection["tokens"]) == (6000, 3, 90_000)
    draft.edit("say", connection="")
    assert draft.state()["projection"]["is_stale"]
    draft.try_items()
    assert draft.state()["projection"]["cost"] is None


def test_a_result_is_stale_once_its_step_or_what_it_reads_is_edited(server):
    draft = Draft(server, TWO_CALLS, ROWS)
    draft.try_items()

    def marks():
        return [draft.preview(node, [1])["result"]["stale"] for node in ("one", "two")], draft.state()["stale"]

    draft.edit("each", concurrency=4)
    assert marks() == ([None, None], [])
    draft.edit("one", prompt="new {{ item }}")
    assert marks() == (["edited", "input"], ["one"])
    draft.try_step("one", [1])
    assert marks() == ([None, "input"], [])
    draft.try_step("two", [1])
    assert marks() == ([None, None], [])


def test_samples_and_previews_come_from_the_latest_results_for_that_very_item(server, model):
    model.answer = lambda prompt: Reply(400) if prompt == "c" else f'{{"tags": ["{prompt}1", "{prompt}2"]}}'
    schema = {"type": "object", "properties": {"tags": {"type": "array", "items": {"type": "string"}}}}
    inner = loop("inner", "{{ read.tags }}", text("say", "{{ item }}: {{ tag }}"), loop_var="tag")
    draft = Draft(server, each(llm("read", "{{ item }}", schema=schema), inner, on_error="continue"), ROWS)
    draft.try_items()
    assert draft.names("inner", [1])["read.tags"]["length"] == 2
    assert draft.names("say", [1, 1])["tag"]["sample"] == "b2"
    shown = draft.preview("say", [1, 1])
    assert [(turn["index"], turn["total"]) for turn in shown["loops"]] == [(1, 5), (1, 2)]
    assert (
        shown["result"]["step"]["output"] == "".join(part["text"] for part in shown["settings"][0]["parts"]) == "b: b2"
    )
    assert [each["state"] for each in draft.preview("read", [0])["tried"]] == ["succeeded", "succeeded", "failed"]
    assert 'Step "read" failed' in draft.preview("inner", [2])["result"]["error"]
    draft.inputs = {"rows": ["a", "other"]}
    assert draft.preview("read", [0])["result"] and not draft.preview("read", [1])["result"]
