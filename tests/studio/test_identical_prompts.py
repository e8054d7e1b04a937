"""`share_identical`: equal requests share one call, and the run says what that and reuse saved."""

import itertools
import json
from collections import Counter

import pytest

from runtime.models.asking import PROBE_PROMPT
from studio.sdk import AgentFlow, Task, run_flow
from studio.sdk import loop as script_loop
from tests.batch_server import BatchServer
from tests.flows import ask, checkpoint, each, flow, llm, loop, subflow
from tests.model_server import Reply
from tests.product import eventually
from tests.studio.correcting import BUG, IDEA, ROWS, Page, tagging

TOKENS = 15
"""Of each of the model server's answers."""


def say(prompt="{{ item }}", **settings):
    return llm("say", prompt, **{"share_identical": True} | settings)


def saved(run):
    """The calls of each way, once its tokens are seen to be theirs."""
    assert all(each["tokens"] == TOKENS * each["calls"] for each in run["saved"])
    return {each["way"]: each["calls"] for each in run["saved"]}


@pytest.fixture(autouse=True)
def numbered(model, monkeypatch):
    """No two calls give the same answer."""
    monkeypatch.setattr("runtime.backoff.FIRST_BACKOFF", 0)
    numbers = {}
    model.answer = lambda prompt: f"{prompt}{next(numbers.setdefault(prompt, itertools.count(1)))}"


@pytest.mark.parametrize("concurrency", [1, 4])
def test_equal_rows_share_a_call_however_far_apart_and_it_is_counted_once(
    commands, editor, model, monkeypatch, concurrency
):
    monkeypatch.setattr("runtime.calls.sharing.GROUPS_IN_MEMORY", 2)
    monkeypatch.setenv("LOOPSTUDIO_MODEL", "gpt-4o-mini")
    rows = list("aabcdeabcdea")
    run = commands.run(each(say(), concurrency=concurrency), {"rows": rows}, "--reuse")
    assert (run["output"], sorted(model.prompts)) == ([f"{row}1" for row in rows], list("abcde"))
    one_call = (10 * 0.15 + 5 * 0.6) / 10**6
    assert (run["usage"]["total_tokens"], run["cost"]) == (5 * TOKENS, pytest.approx(5 * one_call))
    saving = {"way": "identical", "calls": 7, "tokens": 105, "cost": pytest.approx(7 * one_call), "estimated": False}
    assert (run["saved"], run["reused_rows"], run["new_rows"]["unchanged"]) == ([saving], {}, 0)
    steps = [row["steps"][0] for row in editor.get(f"/api/runs/{run['id']}/iterations/").json()["results"]]
    assert Counter((step["shared"], step["reused"], step["tokens"]) for step in steps) == {
        (False, False, TOKENS): 5,
        (True, False, 0): 7,
    }


def test_followers_give_up_their_slots_while_the_call_is_in_flight(commands, model, gate):
    held = model.answer
    model.answer = lambda prompt: (prompt == "last" and gate.open()) or held(prompt)
    run = commands.run(each(say(), concurrency=2), {"rows": ["hold"] * 9 + ["last"]})
    assert (run["output"], len(model.prompts)) == (["hold1"] * 9 + ["last1"], 2)


def test_count_passes_and_steps_that_vote_keep_their_own_answers(commands, model):
    assert commands.run(flow(loop("times", 3, say("a"))))["output"] == ["a1", "a2", "a3"]
    inside = each(loop("times", 2, say()), concurrency=3)
    assert commands.run(inside, {"rows": list("bbb")})["output"] == [["b1", "b2"]] * 3
    assert commands.run(inside, {"rows": list("bbbb")}, "--reuse")["output"] == [["b1", "b2"]] * 4
    outside = flow(loop("times", 2, loop("each", "{{ rows }}", say())), inputs={"rows": "list"})
    assert commands.run(outside, {"rows": list("cc")})["output"] == [["c1", "c1"], ["c2", "c2"]]
    voting = each(say(), say() | {"id": "again"})
    assert commands.run(voting, {"rows": list("dd")})["output"] == [{"0": "d1", "1": "d2"}] * 2
    switched = commands.run(flow(loop("each", 2, say("d"), say("d") | {"id": "again"})), {}, "--reuse")
    assert len({answer for entry in switched["output"] for answer in entry.values()}) == 4


def test_a_row_whose_guardrail_turns_the_answer_down_asks_for_itself(commands, model):
    document = each(say("a", guardrail="{{ output != item }}", max_retries=0), on_error="continue")
    run = commands.run(document, {"rows": ["a1", "x", "a2", "y", "a2"]})
    assert (run["output"], len(model.prompts)) == ([None, "a2", "a3", "a2", "a3"], 3)


@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_failure_of_the_request_is_shared_and_a_retry_asks_once_more(commands, model, concurrency):
    document = each(say(guardrail="{{ output == 'a4' }}"), on_error="continue", concurrency=concurrency)
    answers = iter(["a1", "a2", "a3", "a4"])
    model.answer = lambda prompt: next(answers)
    run = commands.run(document, {"rows": ["a"] * 8})
    assert (run["loops"]["each"]["failed"], len(model.prompts), run["saved"]) == (8, 3, [])
    assert (commands.retry(run)["output"], len(model.prompts)) == (["a4"] * 8, 4)


def test_a_loops_next_attempt_calls_again(commands, model):
    document = each(say(guardrail="{{ output == 'a2' }}", max_retries=0), max_retries=1, concurrency=2)
    run = commands.run(document, {"rows": list("aaa")})
    assert (run["output"], saved(run)) == (["a2"] * 3, {"identical": 2})


def test_a_servers_error_dooms_later_rows_only_once_it_has_come_three_times(commands, model):
    document = each(say(max_retries=0), on_error="continue")
    replies = iter([Reply(500), "fine"])
    model.answer = lambda prompt: next(replies)
    assert commands.run(document, {"rows": list("aaa")})["output"] == [None, "fine", "fine"]
    model.answer = lambda prompt: "OK" if prompt == PROBE_PROMPT else Reply(500)
    assert commands.run(document, {"rows": ["b"] * 20})["loops"]["each"]["failed"] == 20
    assert (model.prompts.count("b"), model.prompts.count(PROBE_PROMPT)) == (3, 1)


def test_an_outage_pauses_a_list_of_one_prompt_and_fails_no_row(commands, model):
    model.screen = lambda *request: Reply(502, "Bad gateway")
    run = commands.run(each(say(), on_error="continue", concurrency=4), {"rows": ["a"] * 12})
    assert (run["status"], run["loops"]["each"]["failed"]) == ("paused", 0)
    model.screen = lambda *request: None
    run = commands.json("resume", run["id"])
    assert (run["output"], saved(run)) == (["a1"] * 12, {"identical": 11})


def test_rows_keep_their_answers_when_sharing_is_switched_on_and_get_their_own_when_it_is_off(commands, model):
    def run(shares, *names):
        rows = [{"name": name} for name in names]
        return commands.run(each(say("a", share_identical=shares)), {"rows": rows}, "--reuse")

    run(False, "x", "y")
    on = run(True, "new", "x", "y", "newer")
    assert (on["output"][1:3], len(model.prompts), on["made"]["tokens"]) == (["a1", "a2"], 2, 2 * TOKENS)
    assert saved(on) == {"reuse": 2, "identical": 2}
    again = run(True, "newer", "y", "x", "new")
    assert (again["output"], again["reused_rows"]) == (on["output"][::-1], {"each": 4})
    assert len(set(run(False, "new", "x", "y", "newer")["output"])) == len(model.prompts) == 4


def test_the_rest_of_a_list_shares_its_trials_calls_as_the_dry_run_says(commands, model):
    trial = commands.run(each(say(), concurrency=4), {"rows": list("aabcabcc")}, "--trial", 2)
    forecast = commands.json("retry", trial["id"], "--dry-run")
    assert (forecast["reused"], forecast["calls"]) == (2, {"say": 2})
    run = commands.retry(trial)
    assert (sorted(model.prompts), saved(run), run["reused_rows"]) == (
        list("abc"),
        {"reuse": 1, "identical": 5},
        {"each": 2},
    )


def test_rows_that_start_afresh_share_one_new_call(commands, model):
    check = llm("check", "{{ item }} {{ say }}", guardrail="{{ item == 1 or say == 'a2' }}", max_retries=0)
    run = commands.run(each(say("a"), check, on_error="continue", collect="position"), {"rows": [1, 2, 3]})
    run = commands.retry(run, None, None, "--fresh", "say")
    assert [row["0"] for row in run["output"]] == ["a1", "a2", "a2"]


@pytest.mark.parametrize("wait", [True, False])
def test_child_runs_share_as_their_parents_rows_do(commands, model, wait):
    commands.publish("Child", flow(say("{{ word }}"), inputs={"word": "text"}))
    child = subflow("child", "Child", wait=wait, word="{{ item }}")
    run = commands.run(each(loop("times", 2, child), concurrency=3, then=[checkpoint("all")]), {"rows": list("aaa")})
    assert (model.prompts, saved(run), run["usage"]["total_tokens"]) == (["a", "a"], {"identical": 4}, 2 * TOKENS)


def test_a_child_whose_output_is_turned_down_does_not_get_it_again(commands):
    commands.publish("Child", flow(say("a")))
    child = subflow("child", "Child", policies={"guardrail": "{{ output != item }}", "max_retries": 1})
    assert commands.run(each(child), {"rows": ["x", "a1", "y"]})["output"] == ["a1", "a2", "a1"]


def test_a_correction_changes_only_its_own_row(commands, editor, model):
    model.answer = lambda prompt: '{"label": "bug"}'
    document = tagging()
    next(node for node in document["nodes"] if node["id"] == "tag")["config"]["share_identical"] = True
    Page(editor, commands.run(document, {"rows": ROWS})).correct(1, "idea")
    run = commands.run(document, {"rows": [*ROWS, {"text": "b"}]}, "--reuse")
    assert (run["output"], len(model.prompts)) == ([BUG, IDEA, BUG, BUG], 2)


def test_equal_rows_are_one_entry_of_a_call_for_several(commands, model):
    def answer(prompt):
        return json.dumps(
            {"answers": [{"id": row.pop("id"), "answer": str(row)} for row in json.loads(prompt)["rows"]]}
        )

    model.answer = answer
    run = commands.run(each(say("Say {{ item }}", rows_per_call=5), concurrency=2), {"rows": list("xyz") * 4})
    assert [len(json.loads(prompt)["rows"]) for prompt in model.prompts] == [3]
    assert run["output"] == run["output"][:3] * 4 and len(set(run["output"])) == 3
    assert (run["saved"][0]["calls"], run["saved"][0]["tokens"], run["usage"]["total_tokens"]) == (9, 45, TOKENS)


def test_equal_rows_are_one_line_of_a_providers_batch_also_when_it_is_sent_again(commands, monkeypatch):
    with BatchServer() as provider:
        monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
        monkeypatch.setenv("LOOPSTUDIO_MODEL", "gpt-4o-mini")
        step = say(tier="batch", max_retries=1, guardrail="{{ output != 're: bad' }}")
        document = each(step, concurrency=4, on_error="continue")
        run = commands.run(document, {"rows": ["a", "late", "bad"] * 3})
        for expired in (["late"], []):
            provider.finish(expire=expired)
            run = commands.json("resume", run["id"])
    assert run["output"] == ["re: a", "re: late", None] * 3
    assert (len(provider.submitted), len(provider.billed), run["usage"]["total_tokens"]) == (5, 4, 4 * TOKENS)
    half = (10 * 0.15 + 5 * 0.6) / 10**6 / 2
    assert {each["way"]: each["cost"] / half for each in run["saved"]} == pytest.approx({"identical": 4, "tier": 4})


def test_a_run_that_is_resumed_shares_what_it_had_before_its_pause(commands, model):
    run = commands.run(each(say()), {"rows": list("aabab")}, "--max-tokens", TOKENS)
    assert (run["status"], saved(run)) == ("paused", {"identical": 1})
    run = commands.json("resume", run["id"], "--max-tokens", 1000)
    assert (model.prompts, saved(run)) == (["a", "b"], {"identical": 3})


def test_rows_that_wait_for_a_person_are_counted_once(commands):
    run = commands.run(each(say(), ask("ok", "Fine?"), concurrency=2), {"rows": list("aaa")})
    while run["asks"]:
        assert saved(run) == {"identical": 2}
        run = commands.answer(run, "yes")
    assert (run["status"], saved(run)) == ("succeeded", {"identical": 2})


def test_sharing_and_its_figures_hold_across_a_crash(product, model, gate):
    process, run_id = product.begin(each(say()), {"rows": ["a", "a", "hold", "a", "hold"]})
    with process:
        gate.wait_for(1)
        eventually(lambda: product.sql("SELECT 1 FROM runs_run WHERE saved LIKE '%identical%'"))
        process.kill()
    gate.open()
    said = product.command("resume", run_id).stderr
    assert model.prompts == ["a", "hold", "hold"]
    assert "  Asking identical prompts once saved 3 calls, 45 tokens" in said


def test_a_script_shares_without_a_record(model, monkeypatch):
    for name, value in {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "key", "LOOPSTUDIO_MODEL": "test"}.items():
        monkeypatch.setenv(name, value)
    assert run_flow(each(say(), concurrency=2), {"rows": list("aba")})["output"] == ["a1", "b1", "a1"]
    task = Task("Say {{item}}", share_identical=True)
    AgentFlow(steps=[script_loop(task, over="rows", parallel=True)], variables={"rows": list("ccc")}).start()
    assert len(model.prompts) == 3
