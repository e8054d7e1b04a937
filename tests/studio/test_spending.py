"""Caps, trials and retries, on the database."""

import pytest

from tests.flows import each, flow, llm, loop, subflow, text
from tests.model_server import Reply

ASK = each(llm("ask", "{{ item }}"), on_error="continue")


def test_a_cap_pauses_and_stays_until_it_is_raised(commands, model):
    run = commands.run(ASK, {"rows": list("abcd")}, "--max-tokens", 20)
    assert (run["status"], model.prompts) == ("paused", ["a", "b"]) and "cap is 20" in run["reason"]
    assert commands.json("resume", run["id"])["status"] == "paused"
    run = commands.json("resume", run["id"], "--max-tokens", 100)
    assert (run["status"], run["usage"]["total_tokens"], model.prompts) == ("succeeded", 60, list("abcd"))


def test_a_cost_cap_pauses_by_the_price_table(commands, monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_MODEL", "gpt-4o-mini")
    run = commands.run(ASK, {"rows": list("abcd")}, "--max-cost", 0.000005)
    assert (run["status"], run["cost"]) == ("paused", pytest.approx(2 * (10 * 0.15 + 5 * 0.6) / 10**6))


def test_a_trial_then_a_retry_with_edits_calls_only_for_what_is_new(commands, model):
    def version(wording):
        return each(llm("one", "1 {{ item }}"), llm("two", wording + " {{ item }}"), collect="last")

    trial = commands.run(version("old"), {"rows": list("abc")}, "--trial", 2, "--max-tokens", 60)
    edit = "retry", trial["id"], "--flow", commands.file(version("new"))
    assert commands.json(*edit, "--dry-run") == {"reused": 2, "calls": {"one": 1, "two": 3}}
    model.prompts.clear()
    run = commands.json(*edit)
    assert (run["usage"]["total_tokens"], model.prompts) == (60, ["new a", "new b", "1 c", "new c"])
    again = commands.json("retry", run["id"], "--inputs", commands.file({"rows": ["c", "a"]}))
    assert (again["output"], again["usage"]["total_tokens"], again["cost"]) == (["re: new c", "re: new a"], 0, 0)


def test_fresh_calls_again_for_an_answer_that_broke_a_later_step(commands, model):
    model.answer = lambda prompt: "1" if prompt == "a" else "many"
    run = commands.run(
        each(llm("ask", "{{ item }}"), text("n", "{{ ask | int }}"), on_error="continue"), {"rows": ["a", "b"]}
    )
    model.answer = lambda prompt: "2"
    assert commands.json("retry", run["id"])["status"] == "partial"
    assert 'Did you mean "ask"?' in commands.json("retry", run["id"], "--fresh", "aks")["error"]
    fixed = commands.json("retry", run["id"], "--fresh", "ask")
    assert (fixed["variables"]["loop_outputs"], model.prompts) == (["1", "2"], ["a", "b", "b"])


def test_counts_add_up_after_a_loop_has_made_another_attempt(commands, model):
    model.answer = lambda prompt: Reply(400) if model.prompts.count(prompt) == 1 and prompt == "1.1" else prompt
    inner = loop("inner", 2, llm("ask", "{{ item }}.{{ loop_index }}"))
    run = commands.run(flow(loop("each", "{{ [0, 1] }}", inner, max_retries=1)))
    assert (run["output"], len(model.prompts)) == ([["0.0", "0.1"], ["1.0", "1.1"]], 5)
    assert [(counts["total"], counts["succeeded"], counts["failed"]) for counts in run["loops"].values()] == [
        (2, 2, 0),
        (4, 4, 0),
    ]


def test_fresh_reaches_an_answer_that_broke_an_inner_item_but_not_the_inner_items_that_succeeded(commands, model):
    model.answer = lambda prompt: '["1", "x"]' if prompt == "b" else '["2"]'
    inner = loop("inner", "{{ make }}", llm("use", "use {{ item | int }}"), on_error="continue")
    run = commands.run(each(llm("make", "{{ item }}"), inner), {"rows": ["a", "b"]})
    forecast = commands.json("retry", run["id"], "--fresh", "make", "--dry-run")
    assert (run["status"], forecast) == ("partial", {"reused": 2, "calls": {"make": 1}})
    assert commands.json("retry", run["id"], "--fresh", "use", "--dry-run") == {"reused": 4, "calls": {}}


def test_estimates_are_said_to_be_estimates_up_to_the_parent_run(commands, editor, model):
    model.answer = lambda prompt: Reply(text="<think>Hm.</think>fine", usage=None) if prompt == "b" else "fine"
    commands.publish("Child", flow(llm("say", "{{ v }}"), inputs={"v": "any"}))
    document = each(subflow("call", "Child", v="{{ item }}"))
    assert not commands.run(document, {"rows": ["a"]})["tokens_estimated"]
    run = commands.run(document, {"rows": ["a", "b"]})
    rows = editor.get(f"/api/runs/{run['id']}/iterations/").json()["results"]
    assert run["tokens_estimated"] and [row["tokens_estimated"] for row in rows] == [False, True]
    step = editor.get(f"/api/runs/{rows[1]['steps'][0]['child']}/").json()["steps"][-1]
    assert (step["output"], step["reasoning"], step["tokens_estimated"]) == ("fine", "Hm.", True)
