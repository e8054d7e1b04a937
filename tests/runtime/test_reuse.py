"""Going on within a run, and reusing calls between runs."""

import pytest

from graph.validator import compile_plan
from runtime.calls.keys import Fresh
from runtime.catalogue import catalogue
from runtime.control import Control
from runtime.engine.dry_run import dry_run
from runtime.memory import MemoryJournal
from runtime.usage import Caps
from tests.flows import branch, each, llm, loop, text
from tests.model_server import Reply
from tests.runtime.running import retrying, run, services

ASK = llm("ask", "{{ item }}")


@pytest.fixture
def first(model):
    """Runs a flow, and gives its journal. Prompts that hold "bad" are refused in that run only."""

    async def first(document, rows, **options):
        answer, journal = model.answer, MemoryJournal()
        model.answer = lambda prompt: Reply(400) if "bad" in prompt else answer(prompt)
        await run(document, {"rows": rows}, server=model, journal=journal, **options)
        model.answer = answer
        model.prompts.clear()
        return journal

    return first


async def test_a_resumed_run_repeats_no_step_that_has_ended(model, first):
    body = llm("one", "1 {{ item }}"), llm("two", "{{ sum | default('') }}{{ loop_index }}", output_variable="sum")
    document, rows = each(*body, on_error="continue"), ["a", "bad", "c"]
    journal = await first(document, rows, control=Control(Caps(max_tokens=45)))
    outcome = await run(document, {"rows": rows}, server=model, journal=journal, resuming=True)
    assert (outcome.status, outcome.variables["sum"], model.prompts) == ("partial", "re: re: 02", ["re: 02"])


async def test_a_resumed_step_goes_on_with_the_attempts_that_it_has_left(model, first, monkeypatch):
    monkeypatch.setattr("runtime.backoff.FIRST_BACKOFF", 0.001)
    document = each(llm("ask", "x", guardrail="{{ false }}", max_retries=2))
    journal = await first(document, [1], control=Control(Caps(max_tokens=30)))
    outcome = await run(document, {"rows": [1]}, server=model, journal=journal, resuming=True)
    assert (outcome.status, model.prompts) == ("failed", ["x"])


async def test_a_retry_calls_for_failed_new_and_edited_items_wherever_they_stand(model, first):
    document = each(llm("ask", "{{ item.q }}"), on_error="continue")
    journal = await first(document, [{"q": "a", "n": 1}, {"q": "bad"}, {"q": "c", "n": 1}, {"q": "d"}])
    rows = [{"q": "d"}, {"q": "d"}, {"n": 1, "q": "a"}, {"q": "bad"}, {"q": "c", "n": 2}]
    outcome = await run(document, {"rows": rows}, server=model, journal=retrying(journal))
    assert (outcome.status, model.prompts) == ("succeeded", ["d", "bad", "c"])


async def test_an_inner_item_is_another_item_under_another_outer_one(model, first):
    document = each(loop("inner", 2, llm("ask", "same")))
    journal = retrying(await first(document, ["a"]))
    await run(document, {"rows": ["b", "a"]}, server=model, journal=journal)
    assert [call.step.reused for call in journal.calls.values()] == [False, False, True, True]


async def test_a_retry_looks_back_through_every_run_before_it(model, first):
    second = retrying(await first(each(ASK), ["a", "b"]))
    await run(each(ASK), {"rows": ["a"]}, server=model, journal=second)
    outcome = await run(each(ASK), {"rows": ["a", "b"]}, server=model, journal=retrying(second))
    assert (outcome.output, model.prompts) == (["re: a", "re: b"], [])


async def test_a_result_that_breaks_the_new_guardrail_is_called_again(model, first):
    journal = await first(each(ASK), ["a", "b"])
    model.answer = str.upper
    strict = each(llm("ask", "{{ item }}", guardrail="{{ 'b' not in output }}"))
    assert (await run(strict, {"rows": ["a", "b"]}, server=model, journal=retrying(journal))).output == ["re: a", "B"]


async def test_fresh_calls_again_in_the_failed_items_only(model, first):
    document, rows = each(llm("ask", "{{ loop_index }}"), llm("use", "{{ item }}"), on_error="continue"), ["a", "bad"]
    journal = await first(document, rows)
    fresh = Fresh(frozenset({"ask"}), frozenset({journal.passes["each", ()][1].identity}))
    await run(document, {"rows": rows}, server=model, journal=retrying(journal), fresh=fresh)
    assert model.prompts == ["1", "bad"]


async def test_a_dry_run_counts_only_calls_whose_settings_and_path_are_known(model, first):
    body = ASK, llm("known", "{{ loop_index }}"), llm("dependent", "{{ ask[:2] }}"), branch("q", "{{ ask != '' }}")
    edges = ["each:body -> ask", "ask -> known", "known -> dependent", "dependent -> q", "q:true -> arm", "arm -> each"]
    after = [text("size", "{{ each }}"), llm("summary", "{{ size | length }}"), llm("closing", "fixed")]
    document = each(*body, llm("arm", "x"), edges=edges, on_error="continue", then=after)
    journal = retrying(await first(document, ["a", "bad"]))
    plan = compile_plan(document, catalogue())
    forecast = await dry_run(plan, {"rows": ["a", "bad", "new"]}, services(model), journal.earlier_outputs)
    assert (forecast.as_json(), model.prompts) == ({"reused": 5, "calls": {"ask": 2, "known": 2}}, [])


async def test_a_dry_run_counts_a_call_that_every_arm_leads_to_or_that_needs_only_a_length(model, first):
    body = ASK, branch("q", "{{ ask != '' }}"), llm("arm", "x"), llm("join", "j {{ item }}")
    edges = ["each:body -> ask", "ask -> q", "q:true -> arm", "arm -> join", "q:false -> join", "join -> each"]
    policies = {"output_file": "all.json", "guardrail": "{{ output | join != '' }}"}
    for settings, closing in ({}, {"size": 1}), (policies, {}):
        document = each(*body, edges=edges, then=[llm("size", "{{ each | length }}")], **settings)
        journal = retrying(await first(document, ["a"]))
        plan = compile_plan(document, catalogue())
        forecast = await dry_run(plan, {"rows": ["a", "b"]}, services(model), journal.earlier_outputs)
        assert forecast.as_json() == {"reused": 3, "calls": {"ask": 1, "join": 1, **closing}}


async def test_an_earlier_answer_that_trips_the_guardrail_up_is_called_again(model, first):
    journal = await first(each(ASK), ["a"])
    model.answer = lambda prompt: "5"
    strict = each(llm("ask", "{{ item }}", guardrail="{{ output | int > 3 }}"))
    assert (await run(strict, {"rows": ["a"]}, server=model, journal=retrying(journal))).output == ["5"]


async def test_an_edit_that_changes_nothing_keeps_the_reuse(model, first):
    model.answer = lambda prompt: "{}"
    journal = await first(each(llm("ask", "x", schema={"type": "object", "properties": {}})), [1])
    same = each(llm("ask", "x", schema={"properties": {}, "type": "object"}, instructions=""))
    await run(same, {"rows": [1]}, server=model, journal=retrying(journal))
    assert model.prompts == []


async def test_a_pause_in_a_loops_next_attempt_repeats_no_call_of_the_attempt_before(model, monkeypatch):
    monkeypatch.setattr("runtime.backoff.FIRST_BACKOFF", 0.001)
    replies = [Reply(400), Reply(401)]
    model.answer = lambda prompt: replies.pop(0) if prompt == "a" and replies else prompt
    document, journal = (
        each(ASK, on_error="continue", max_retries=1, guardrail="{{ none not in output }}"),
        MemoryJournal(),
    )
    for resuming in False, True:
        outcome = await run(document, {"rows": list("abc")}, server=model, journal=journal, resuming=resuming)
    assert (outcome.output, model.prompts) == (list("abc"), list("abcaa"))


async def test_a_resumed_loop_that_has_failed_still_finishes_the_items_that_were_in_flight(model, first):
    document, rows = each(ASK, concurrency=2), ["bad", "b", "c"]
    journal = await first(document, rows[:2])
    journal.passes["each", ()][1].status = "queued"
    del journal.calls["ask", (1,)]
    outcome = await run(document, {"rows": rows}, server=model, journal=journal, resuming=True)
    assert (outcome.status, model.prompts) == ("failed", ["b"])
