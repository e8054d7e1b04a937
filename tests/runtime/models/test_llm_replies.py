"""Whatever a server sends ends as an output, a failed item or a paused run, each with its reason."""

import threading

import pytest

from runtime.models.asking import PROBE_PROMPT
from tests.model_server import ModelServer, Reply
from tests.runtime.model_runs import KEY, ask, models_at, setup_lock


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
    model.answer = setup_lock(reply)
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
    model.answer = setup_lock(reply, "fine")
    step = await ask(models_at(model))
    assert step.output == "fine" and words in step.attempts[0].error


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply(401, f"Wrong key {KEY}"), "refused the key"),
        (Reply(429, code="insufficient_quota", headers={"Retry-After": "1"}), "quota"),
        (Reply(402, "Insufficient credits"), "quota"),
    ],
)
async def test_a_fault_of_the_account_pauses_the_run_at_once(model, reply, words):
    model.answer = setup_lock(reply)
    reason = await ask(models_at(model))
    assert words in reason and KEY not in reason and len(model.prompts) == 1


async def test_a_server_that_is_not_there_pauses_the_run():
    with ModelServer() as gone:
        pass
    assert f"{gone.url} cannot be reached: connection refused" in await ask(models_at(gone))


async def test_a_server_that_hangs_up_gets_the_steps_retries_before_the_run_pauses(model):
    model.answer = setup_lock(Reply(hang_up=True))
    assert "cannot be reached" in await ask(models_at(model), max_retries=1)
    assert model.prompts == ["hello", "hello", PROBE_PROMPT]


async def test_hang_ups_leave_the_steps_retries_for_the_servers_errors(model):
    model.answer = setup_lock(Reply(hang_up=True), Reply(500, "busy"), "fine")
    step = await ask(models_at(model), max_retries=1)
    assert (step.output, len(step.attempts)) == ("fine", 2)


async def test_a_body_that_cannot_be_unpacked_is_the_connections_fault(model):
    model.answer = setup_lock(Reply(headers={"Content-Encoding": "gzip"}), "fine")
    assert (await ask(models_at(model))).output == "fine"


async def test_the_servers_words_are_bounded_printable_and_without_the_key(model):
    model.answer = setup_lock(Reply(400, f"Ada \0\ud800 {KEY} " * 10_000))
    step = await ask(models_at(model))
    assert len(step.error) < 600 and step.error.isprintable() and "sk-" not in step.error
    assert step.cause.isprintable() and "sk-" not in step.cause


async def cause_of(model, prompt, reply):
    model.answer = setup_lock(reply)
    return (await ask(models_at(model), prompt, max_retries=0)).cause


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("Flagged by moderation. Request id: req_{number}a", "Flagged by moderation. Request id: …"),
        ("Cannot read '{name}' as text", "Cannot read … as text"),
        ("Blocked name: {name}", "Blocked name: …"),
        ("The text Write to {name} about the order is not allowed", "The text … is not allowed"),
        ("Unsupported value for 'temperature'", "Unsupported value for 'temperature'"),
    ],
)
async def test_failures_are_grouped_by_the_servers_reason_without_the_items_data(model, words, reason):
    for number, name in enumerate(["Ada", "Bo Berg"]):
        reply = Reply(400, words.format(number=number, name=name))
        assert await cause_of(model, f"Write to {name} about the order", reply) == f"request refused with 400: {reason}"


@pytest.mark.parametrize(
    "reply",
    [
        Reply(400, "This model's maximum context length is 8192 tokens. However, you requested 9000 tokens."),
        Reply(400, "Please try again.", code="context_length_exceeded"),
        Reply(400, "prompt is too long: 250000 tokens > 200000 maximum"),
        Reply(400, body=[{"error": {"message": "The input token count (9) exceeds the maximum number allowed (8)."}}]),
        Reply(400, body={"message": "Prompt contains 40000 tokens, too large for model with 32768 maximum"}),
        Reply(500, "the request exceeds the available context size, try increasing it"),
        Reply(413, body="<html>Too large</html>"),
    ],
)
async def test_a_prompt_that_is_too_long_says_so_and_is_sent_once(model, reply):
    model.answer = setup_lock(reply)
    step = await ask(models_at(model))
    assert (step.cause, len(model.prompts)) == ("prompt too long", 1) and "Shorten it" in step.error


async def test_a_silent_server_fails_the_attempt_at_its_timeout(model):
    released = threading.Event()
    model.answer = lambda prompt: str(released.wait(60))
    step = await ask(models_at(model), timeout=0.05, max_retries=0)
    released.set()
    assert "no result within 0.05 s" in step.error


async def test_a_socket_that_the_server_had_closed_costs_no_attempt(model):
    model.answer = setup_lock("first", Reply(hang_up=True), "second")
    assert [(await ask(models_at(model), max_retries=0)).output for _ in range(2)] == ["first", "second"]


async def test_a_server_that_goes_on_hanging_up_is_not_asked_without_end(model):
    model.answer = setup_lock("first", Reply(hang_up=True))
    await ask(models_at(model))
    assert "cannot be reached" in await ask(models_at(model), max_retries=0)
    assert model.prompts == ["hello"] * 4 + [PROBE_PROMPT] * 3


@pytest.mark.parametrize("status", [200, 500])
async def test_a_reply_is_not_read_past_the_limit(model, monkeypatch, status):
    monkeypatch.setattr("runtime.models.transport.LARGEST_REPLY_MB", 1)
    model.answer = setup_lock(Reply(status, "x" * 2**20))
    assert (await ask(models_at(model))).cause == "reply is larger than 1 MB"
    assert len(model.prompts) == 1


async def test_an_error_is_read_as_utf_8_whatever_charset_it_names(model):
    model.answer = setup_lock(Reply(400, "no", headers={"Content-Type": "application/json; charset=hex"}))
    assert (await ask(models_at(model))).cause == "request refused with 400: no"
