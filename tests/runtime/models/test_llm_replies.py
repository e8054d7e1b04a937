"""Whatever a server sends ends as an output, a failed item or a paused run, each with its reason."""

import threading

import pytest

from runtime.models import Price
from runtime.models.prices import cost_of
from runtime.models.replies import Tokens
from tests.model_server import ModelServer, Reply
from tests.runtime.model_runs import KEY, ask, in_turn, models_at


@pytest.mark.parametrize(
    ("reply", "words", "tokens"),
    [
        (Reply(text="Once upon", finish_reason="length"), "cut off", 15),
        (Reply(text=None, finish_reason="length"), "cut off", 15),
        (Reply(text=None, refusal="I will not"), "I will not", 15),
        (Reply(text=None, finish_reason="content_filter"), "content filter", 15),
        (Reply(400, "Context too long"), "Context too long", 0),
        (Reply(403, body={"detail": "Flagged"}), "Flagged", 0),
        (Reply(404, body={"error": "No such model"}), "No such model", 0),
        (Reply(422, body="plain words"), "plain words", 0),
        (Reply(429, "Request too large for small: Limit 30000, Requested 40000"), "Requested 40000", 0),
        (Reply(body={"error": {"code": 400, "message": "From upstream"}}), "From upstream", 0),
        (Reply(308, headers={"Location": "/v2/chat"}), "redirects to /v2/chat", 0),
    ],
)
async def test_what_cannot_change_fails_at_once_and_what_it_used_is_counted(model, reply, words, tokens):
    model.answer = in_turn(reply)
    step = await ask(models_at(model))
    assert (step.status, len(model.prompts), step.usage.total_tokens) == ("failed", 1, tokens)
    assert words in step.error


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply(500, "Out of memory"), "Out of memory"),
        (Reply(502, body="<html>Bad gateway</html>"), "web page"),
        (Reply(408), "408"),
        (Reply(409), "409"),
        (Reply(body="<html>Log in</html>"), "no chat completion"),
        (Reply(body='{"choices": [{"mess'), "no chat completion"),
        (Reply(body="[" * 100_000), "no chat completion"),
        (Reply(body=""), "no chat completion"),
        (Reply(body={"choices": [], "usage": "none"}), "no chat completion"),
        (Reply(body={"choices": "text"}), "no chat completion"),
        (Reply(body={"error": {"message": "Overloaded"}, "choices": None}), "Overloaded"),
        (Reply(text=None, finish_reason="tool_calls"), "no text"),
        (Reply(text="Half an ans", finish_reason="error"), "broke off"),
    ],
)
async def test_what_may_pass_is_retried(model, reply, words):
    model.answer = in_turn(reply, "fine")
    step = await ask(models_at(model))
    assert step.output == "fine" and words in step.attempts[0].error


async def test_an_answer_in_parts_is_joined_without_its_thinking(model):
    parts = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "a"}, {"type": "text", "text": "b"}]
    model.answer = in_turn(Reply(body={"choices": [{"message": {"content": parts}}]}))
    assert (await ask(models_at(model))).output == "ab"


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply(401, f"Wrong key {KEY}"), "refused the key"),
        (Reply(429, code="insufficient_quota", headers={"Retry-After": "1"}), "quota"),
        (Reply(402, "Insufficient credits"), "quota"),
    ],
)
async def test_a_fault_of_the_account_pauses_the_run_at_once(model, reply, words):
    model.answer = in_turn(reply)
    reason = await ask(models_at(model))
    assert words in reason and KEY not in reason and len(model.prompts) == 1


async def test_a_server_that_is_not_there_pauses_the_run():
    with ModelServer() as gone:
        pass
    assert f"{gone.url} cannot be reached: connection refused" in await ask(models_at(gone))


async def test_a_server_that_hangs_up_gets_the_steps_retries_before_the_run_pauses(model):
    model.answer = in_turn(Reply(hang_up=True))
    assert "cannot be reached" in await ask(models_at(model), max_retries=1)
    assert len(model.prompts) == 2


async def test_hang_ups_leave_the_steps_retries_for_the_servers_errors(model):
    model.answer = in_turn(Reply(hang_up=True), Reply(500, "busy"), "fine")
    step = await ask(models_at(model), max_retries=1)
    assert (step.output, len(step.attempts)) == ("fine", 2)


async def test_a_body_that_cannot_be_unpacked_is_the_connections_fault(model):
    model.answer = in_turn(Reply(headers={"Content-Encoding": "gzip"}), "fine")
    assert (await ask(models_at(model))).output == "fine"


async def test_the_servers_words_are_bounded_printable_and_never_part_of_the_cause(model):
    model.answer = in_turn(Reply(400, f"Ada \0\ud800 {KEY} " * 10_000))
    step = await ask(models_at(model))
    assert len(step.error) < 600 and step.error.isprintable() and "sk-" not in step.error
    assert step.cause == "request refused with 400"


async def test_a_silent_server_fails_the_attempt_at_its_timeout(model):
    released = threading.Event()
    model.answer = lambda prompt: str(released.wait(60))
    step = await ask(models_at(model), timeout=0.05, max_retries=0)
    released.set()
    assert "no result within 0.05 s" in step.error


async def test_a_known_model_is_priced_from_the_table_and_cached_tokens_cost_less(model):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100}
    model.answer = in_turn(Reply(usage=usage), Reply(usage=usage | {"prompt_tokens_details": {"cached_tokens": 500}}))
    full, cached = [(await ask(models_at(model), model="gpt-4o-mini")).usage.cost for _ in range(2)]
    assert 0 < cached < full == pytest.approx((1000 * 0.15 + 100 * 0.6) / 1e6)


@pytest.mark.parametrize(("price", "cost"), [(Price(2, 4), 40e-6), (Price(0, 0), 0)])
async def test_a_connections_own_price_wins_over_the_table(model, price, cost):
    assert (await ask(models_at(model, price=price), model="gpt-4o-mini")).usage.cost == pytest.approx(cost)


@pytest.mark.parametrize("name", ["homemade", "gpt-homemade", "tts-1"])
async def test_a_model_without_a_price_per_token_has_an_unknown_cost(model, name):
    assert (await ask(models_at(model), model=name)).usage.cost is None


@pytest.mark.parametrize("usage", [None, {}, {"prompt_tokens": -1, "completion_tokens": "5"}])
async def test_an_answer_without_usage_stands_and_its_cost_is_unknown(model, usage):
    model.answer = in_turn(Reply(text="fine", usage=usage))
    step = await ask(models_at(model), model="gpt-4o-mini")
    assert (step.output, step.usage.total_tokens, step.usage.cost) == ("fine", 0, None)


def test_a_known_host_is_priced_by_its_own_list(model):
    openrouter = models_at(model, base_url="https://openrouter.ai/api/v1").default
    assert cost_of(openrouter, "openai/gpt-4o-mini", Tokens(10, 5)) > 0
    assert cost_of(models_at(model).default, "openai/homemade", Tokens(10, 5)) is None


async def test_a_socket_that_the_server_had_closed_costs_no_attempt(model):
    model.answer = in_turn("first", Reply(hang_up=True), "second")
    assert [(await ask(models_at(model), max_retries=0)).output for _ in range(2)] == ["first", "second"]


async def test_a_server_that_goes_on_hanging_up_is_not_asked_without_end(model):
    model.answer = in_turn("first", Reply(hang_up=True))
    await ask(models_at(model))
    assert "cannot be reached" in await ask(models_at(model), max_retries=0)
    assert len(model.prompts) == 4


@pytest.mark.parametrize("status", [200, 500])
async def test_a_reply_is_not_read_past_the_limit(model, monkeypatch, status):
    monkeypatch.setattr("runtime.models.transport.LARGEST_REPLY_MB", 1)
    model.answer = in_turn(Reply(status, "x" * 2**20))
    assert (await ask(models_at(model))).cause == "reply is larger than 1 MB"
    assert len(model.prompts) == 1


async def test_an_error_is_read_as_utf_8_whatever_charset_it_names(model):
    model.answer = in_turn(Reply(400, "no", headers={"Content-Type": "application/json; charset=hex"}))
    assert (await ask(models_at(model))).cause == "request refused with 400"
