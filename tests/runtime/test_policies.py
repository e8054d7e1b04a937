import threading

import pytest

from runtime.memory import MemoryJournal
from tests.flows import each, flow, llm, loop, output, text
from tests.model_server import Reply
from tests.runtime.running import run


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr("runtime.backoff.FIRST_BACKOFF", 0.001)


def setup_lock(*answers):
    upcoming = iter(answers)
    return lambda prompt: next(upcoming)


@pytest.mark.parametrize("policy, calls", [({}, 3), ({"max_retries": 0}, 1), ({"max_retries": 4}, 5)])
async def test_retries_are_exact(model, policy, calls):
    model.answer = lambda prompt: Reply(500)
    outcome = await run(flow(llm("ask", "x", **policy)), server=model)
    assert (outcome.status, len(model.prompts), len(outcome.steps[-1].attempts)) == ("failed", calls, calls)


async def test_a_guardrail_fails_the_attempt_and_the_next_is_told_why(model):
    model.answer = setup_lock("rude", "kind")
    outcome = await run(flow(llm("ask", "x", guardrail="{{ output != 'rude' }}")), server=model)
    assert (outcome.output, outcome.steps[-1].usage.total_tokens) == ("kind", 30)
    assert "output != 'rude'" in str(model.requests[1]["messages"][0]["content"]) and model.prompts == ["x", "x"]


async def test_an_answer_on_which_the_guardrail_cannot_be_checked_is_retried_with_the_reason(model):
    model.answer = setup_lock("seven", "7")
    assert (await run(flow(llm("ask", "x", guardrail="{{ output | int > 3 }}")), server=model)).output == "7"
    assert "cannot be checked" in model.requests[1]["messages"][0]["content"]


@pytest.mark.parametrize("on_the_loop", [False, True])
async def test_a_timeout_fails_the_step_and_leaves_nothing_running(model, on_the_loop):
    released = threading.Event()
    model.answer = lambda prompt: released.wait() and ""
    policy, journal = {"timeout": 0.05, "max_retries": 0}, MemoryJournal()
    document = each(llm("ask", "x"), **policy) if on_the_loop else each(llm("ask", "x", **policy))
    outcome = await run(document, {"rows": [1]}, server=model, journal=journal)
    released.set()
    assert "no result within 0.05 s" in outcome.error
    assert journal.passes["each", ()][0].status == ("queued" if on_the_loop else "failed")


async def test_a_loops_next_attempt_calls_only_for_what_failed(model):
    model.answer = setup_lock("first", Reply(400), "second")
    outcome = await run(each(llm("ask", "{{ item }}"), max_retries=1), {"rows": ["a", "b"]}, server=model)
    assert (outcome.output, model.prompts) == (["first", "second"], ["a", "b", "b"])


async def test_a_loop_takes_the_other_policies_too():
    journal = MemoryJournal()
    step = loop("each", 2, text("t", "é"), output_variable="all", guardrail="{{ 'é' in output }}", output_file="a.json")
    outcome = await run(flow(step, output("{{ all }}")), journal=journal)
    assert (outcome.output, *journal.files.values()) == (["é", "é"], ("a.json", '["é", "é"]'.encode()))


@pytest.mark.parametrize("name", ["../x", "/etc/x", "a/../../x", "a\\b", "C:/x", "", "a//b", "a\0", "x" * 300])
async def test_a_file_cannot_be_saved_outside_the_runs_own(name):
    journal = MemoryJournal()
    outcome = await run(each(text("t", "x", output_file="{{ item }}")), {"rows": [name]}, journal=journal)
    assert "The file name" in outcome.error and journal.files == {}


async def test_failures_that_differ_only_in_their_data_have_one_cause():
    journal = MemoryJournal()
    await run(each(text("n", "{{ item | int }}"), on_error="continue"), {"rows": ["x", 'y"z']}, journal=journal)
    rows = journal.passes["each", ()].values()
    assert (len({row.error for row in rows}), len({row.cause for row in rows})) == (2, 1)
