"""Settings that a person has asked for are sent, priced, and never left out to get a request through."""

import json

import pytest

from graph.validator import compile_plan
from runtime.catalogue import catalogue
from runtime.connections import Connection, Price
from runtime.context import Attempt
from runtime.engine.run import Engine
from runtime.memory import MemoryJournal
from runtime.models import call, flex
from runtime.models.chunks import assemble
from runtime.models.prices import cost_of, usage_of
from runtime.models.tiers import tier_obstacle
from runtime.models.tokens import Tokens
from runtime.saved import Saving
from runtime.services import Services, Trial
from runtime.steps.llm import Llm
from tests.billing_server import BillingServer
from tests.flows import each, flow, llm
from tests.model_server import Reply
from tests.runtime.model_runs import ask, models_at, run_with, setup_lock

# 100 tokens in and 10 out, at $2 and $10 a million.
PROMPT, SOL, FULL = "four" * 100, "gpt-6-sol", 0.0003
OPENAI, GROQ = "https://api.openai.com/v1", "https://api.groq.com/openai/v1"
ROWS = [f"row {number}" for number in range(30)]


@pytest.fixture
def server():
    with BillingServer() as server:
        yield server


@pytest.mark.parametrize(
    ("address", "model", "price", "tier", "dollars"),
    [
        (OPENAI, SOL, None, None, 500 * 2 + 300 * 0.2 + 200 * 2.5 + 100 * 10),
        (OPENAI, SOL, None, "batch", 500 * 1 + 300 * 0.1 + 200 * 1.25 + 100 * 5),
        (OPENAI, SOL, None, "flex", 500 * 1 + 300 * 0.1 + 200 * 1.25 + 100 * 5),
        # In a batch, this model's cached tokens cost as much as the others.
        (OPENAI, "gpt-4o-mini", None, "batch", 1000 * 0.075 + 100 * 0.3),
        (OPENAI, "any", Price(4, 8), "batch", 1000 * 2 + 100 * 4),
        (GROQ, "any", Price(4, 8), "batch", 1000 * 2 + 100 * 4),
        (GROQ, "any", Price(4, 8), "flex", 1000 * 4 + 100 * 8),
        (GROQ, "llama-3.1-8b-instant", None, "batch", 1000 * 0.025 + 100 * 0.04),
        (GROQ, "llama-3.1-8b-instant", None, "flex", 1000 * 0.05 + 100 * 0.08),
    ],
)
def test_a_call_is_priced_by_its_tier(address, model, price, tier, dollars):
    connection, tokens = Connection("test", address, price=price), Tokens(1000, 100, cached=300, cache_writes=200)
    assert cost_of(connection, model, tokens, tier) == pytest.approx(dollars / 1e6)
    assert usage_of(connection, model, tokens, 0.5, tier).cost == 0.5


@pytest.mark.parametrize(("served", "cost"), [("flex", FULL / 2), (None, FULL / 2), ("default", FULL)])
async def test_flex_is_priced_by_the_tier_that_was_served(server, caplog, served, cost):
    server.serves = lambda asked: served
    record = await ask(models_at(server), PROMPT, model=SOL, tier="flex")
    assert (server.requests[0]["service_tier"], record.usage.cost) == ("flex", pytest.approx(cost))
    saved = Saving(*(record.saved or {}).get("tier", ()))
    assert (saved.cost, saved.estimated) == (pytest.approx(FULL - cost), served is None)
    assert ("billed another tier" in caplog.text) == (served == "default")


async def test_a_stream_keeps_the_tier_that_was_served():
    async def events():
        yield json.dumps({"service_tier": "default", "choices": [{"delta": {}, "finish_reason": "stop"}]})

    assert json.loads(await assemble(events(), print))["service_tier"] == "default"


@pytest.mark.parametrize(
    ("settings", "trial", "seconds", "sent"),
    [
        ({"tier": "flex"}, None, 900, "flex"),
        ({"tier": "flex", "timeout": 20}, None, 20, "flex"),
        ({"tier": "flex"}, Trial(), 300, None),
        ({}, None, 300, None),
    ],
)
async def test_only_a_full_run_asks_for_flex_and_waits_longer(server, monkeypatch, settings, trial, seconds, sent):
    timeouts, timed = [], Attempt.timed
    monkeypatch.setattr(Attempt, "timed", lambda attempt: timeouts.append(attempt.timeout) or timed(attempt))
    plan = compile_plan(flow(llm("ask", "hello", **settings)), catalogue())
    await Engine(plan, MemoryJournal(), Services(models_at(server), trial=trial)).run({})
    assert (timeouts, server.requests[0].get("service_tier")) == ([seconds], sent)


@pytest.mark.parametrize("status", [429, 498])
async def test_no_capacity_is_waited_out_for_free_and_uses_no_retry(server, status):
    busy = Reply(status, "Resource unavailable", code="resource_unavailable", headers={"retry-after-ms": "1"})
    server.answer = setup_lock(busy, busy, "done")
    record = await ask(models_at(server), PROMPT, model=SOL, tier="flex", max_retries=0)
    assert (record.output, record.usage.cost) == ("done", pytest.approx(FULL / 2))
    assert [request["service_tier"] for request in server.requests] == ["flex"] * 3


async def test_a_run_pauses_when_capacity_does_not_come(server, monkeypatch):
    monkeypatch.setattr(call, "FLEX_PATIENCE", 0)
    server.answer = lambda prompt: Reply(429, "Resource unavailable")
    assert "has taken no call at the flex tier" in await ask(models_at(server), tier="flex")


@pytest.mark.parametrize(
    ("settings", "field", "words", "reason"),
    [
        ({"tier": "flex"}, "service_tier", "Invalid service_tier argument", "refuses the flex tier"),
        ({"tier": "flex"}, "service_tier", "Flex is not available for this model.", "refuses the flex tier"),
        ({"tier": "flex"}, "service_tier", "Bad request", "with the flex tier, fails"),
        ({"reasoning_effort": "max"}, "reasoning_effort", "'reasoning_effort' cannot be 'max'", 'not take "max"'),
        ({"reasoning_effort": "low"}, "reasoning_effort", '"small" does not support thinking', 'not take "low"'),
        ({"reasoning_effort": "low"}, "reasoning_effort", "Bad request", "with its reasoning effort, fails"),
    ],
)
async def test_a_refused_setting_pauses_the_run_and_is_never_dropped(server, settings, field, words, reason):
    server.screen = lambda path, headers, request: Reply(400, words) if field in request else None
    document = each(llm("ask", "{{ item }}", model=SOL, max_tokens=50, **settings), on_error="continue")
    outcome = await run_with(models_at(server), document, ROWS)
    assert (outcome.status, server.bills) == ("paused", [])
    assert reason in outcome.reason and words in outcome.reason


async def test_where_the_row_names_the_model_only_that_row_fails(server):
    refusal = Reply(400, "Unknown parameter: reasoning_effort")
    server.screen = lambda path, headers, request: refusal if request["model"] == "plain" else None
    document = each(llm("ask", "hi", model="{{ item }}", reasoning_effort="low"), on_error="continue")
    outcome = await run_with(models_at(server), document, ["plain", "thinker"])
    assert outcome.status != "paused" and [request["model"] for request in server.requests] == ["thinker"]


async def test_a_refused_temperature_is_not_blamed_on_the_effort(server):
    error = {"message": "temperature needs reasoning_effort none", "param": "temperature"}
    server.answer = lambda prompt: Reply(400, body={"error": error})
    assert "refused the request (400)" in (await ask(models_at(server), temperature=0, reasoning_effort="low")).error


async def test_the_effort_is_sent_only_when_set_and_is_part_of_the_key(server):
    for settings in {}, {"reasoning_effort": "none"}:
        await ask(models_at(server), **settings)
    assert [request.get("reasoning_effort", "unset") for request in server.requests] == ["unset", "none"]
    steps = Llm(prompt="a"), Llm(prompt="a", tier="flex"), Llm(prompt="a", reasoning_effort="low")
    plain, flexible, low = (step.fingerprint(Services(models_at(server))) for step in steps)
    assert plain == flexible == {"prompt": "a", "model": "small"} != low


@pytest.mark.parametrize(
    ("address", "model", "is_refused", "is_offered"),
    [
        ("https://api.anthropic.com/v1", SOL, True, False),
        ("http://localhost:11434/v1", "qwen3", True, False),
        (OPENAI, SOL, False, True),
        (OPENAI, "gpt-4o-mini", False, False),
        (GROQ, "llama-3.1-8b-instant", False, False),
        ("http://127.0.0.1:9/v1", SOL, False, True),
    ],
)
def test_what_is_known_of_flex_before_any_call(address, model, is_refused, is_offered):
    connection = Connection("test", address)
    assert ("has no flex tier" in (tier_obstacle(connection, "flex", is_trial=False) or "")) == is_refused
    assert tier_obstacle(connection, "flex", is_trial=True) is None
    assert flex.has_flex(connection, model) == is_offered
