"""Going on within a run."""

import pytest

from runtime.control import Control
from runtime.memory import MemoryJournal
from runtime.usage import Caps
from tests.flows import each, llm
from tests.model_server import Reply
from tests.runtime.running import run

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
