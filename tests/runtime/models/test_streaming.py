"""Model text for viewers. It never changes what a run records."""

import asyncio
import threading

import pytest

from runtime.activity import Activity
from runtime.connections import Price
from runtime.control import Control
from runtime.models.streaming import MOST_UNFOLLOWED
from runtime.usage import Caps
from tests.flows import each, flow, llm
from tests.model_server import Reply
from tests.product import PATIENCE
from tests.runtime.model_runs import models_at, run_with, setup_lock

SCHEMA = {"type": "object", "properties": {"topic": {"type": "string"}}, "required": ["topic"]}
ROWS = each(llm("ask", "{{ item }}"))


def watching(*items):
    activity = Activity()
    activity.watch(items)
    return activity


def streamed(model):
    return [request.get("stream", False) for request in model.requests]


async def recorded(model, activity=None, **settings):
    outcome = await run_with(models_at(model, price=Price(1, 2)), flow(llm("ask", "hi", **settings)), activity=activity)
    step = outcome.steps[-1]
    return outcome.status, step.output, step.error, [(each.usage, each.error, each.reasoning) for each in step.attempts]


@pytest.mark.parametrize(
    ("replies", "settings"),
    [
        (["Grüße 😀\u2028 aus\r\n\n  Köln "], {}),
        ([""], {}),
        ([Reply(text=None)], {}),
        (["<think>Yes at first, but no.</think>\n\nno"], {}),
        ([Reply(text="no", reasoning="Yes at first, but no.")], {}),
        ([Reply(text="half a", finish_reason="insufficient_system_resource")], {}),
        (['{"other": 1}', '{"topic": "cards and fees"}'], {"schema": SCHEMA}),
        ([Reply(text="cut o", finish_reason="length")], {}),
        ([Reply(text="no reason given", finish_reason=None)], {}),
        ([Reply(text=None, refusal="I will not")], {}),
        ([Reply(500, "upstream failed"), "second time"], {}),
        ([Reply(429, headers={"retry-after-ms": "1"}), "admitted"], {}),
        ([Reply(400, "too long")], {}),
        ([Reply(body={"choices": [{"message": {"content": "whole after all"}}]})], {}),
    ],
)
async def test_a_streamed_call_records_what_a_plain_one_does(model, replies, settings):
    model.answer = setup_lock(*replies)
    plain = await recorded(model, **settings)
    assert not any(streamed(model))
    model.answer, model.requests[:] = setup_lock(*replies), []
    assert await recorded(model, watching(()), **settings) == plain
    assert streamed(model)[0]


async def test_text_is_there_before_the_answer_ends_and_gone_after(model):
    activity, go_on, heard = watching((0,)), threading.Event(), asyncio.Event()
    activity.changed = lambda: "".join(activity.texts.get(("ask", (0,)), ())) == "one" and heard.set()
    model.answer = lambda prompt: Reply(text="one two", between=lambda: go_on.wait(PATIENCE))
    running = asyncio.create_task(run_with(models_at(model), ROWS, ["a"], activity=activity))
    await asyncio.wait_for(heard.wait(), PATIENCE)
    go_on.set()
    assert ((await running).output, activity.texts) == (["one two"], {})


async def shown_while_streaming(model):
    activity, shown = watching((0,)), []
    activity.changed = lambda: shown.append("".join(activity.texts.get(("ask", (0,)), ())))
    await run_with(models_at(model), ROWS, ["a"], activity=activity)
    return list(dict.fromkeys(filter(None, shown)))


@pytest.mark.parametrize("reply", ["<think> Is it so? </think>\n\nIt is", Reply(text="It is", reasoning="Is it so?")])
async def test_reasoning_is_not_streamed(model, reply):
    model.answer = setup_lock(reply)
    assert await shown_while_streaming(model) == ["It", "It is"]


async def test_reasoning_with_only_a_closing_tag_is_taken_back_and_from_then_on_not_streamed(model):
    model.answer = setup_lock("Hm.\n</think>\nIt is")
    assert await shown_while_streaming(model) == ["Hm.", "It", "It is"]
    assert await shown_while_streaming(model) == ["It", "It is"]


@pytest.mark.parametrize("refusal", [Reply(400, "Unknown field"), Reply(422), Reply(500, "Unsupported param: stream")])
async def test_a_server_that_refuses_streams_is_asked_once_and_costs_no_attempt(model, refusal):
    model.answer = lambda prompt: refusal if "stream_options" in model.requests[-1] else prompt
    document = each(llm("ask", "{{ item }}", max_retries=0))
    assert (await run_with(models_at(model), document, ["a", "b"], activity=watching())).output == ["a", "b"]
    assert streamed(model) == [True, False, False]


async def test_a_stream_that_closes_early_is_no_answer(model):
    model.answer = setup_lock(Reply(text="half an", stream_ends=[]), "a whole answer")
    status, output, _, attempts = await recorded(model, watching())
    assert (status, output, len(attempts), streamed(model)) == ("succeeded", "a whole answer", 1, [True, False])


async def test_an_error_in_the_middle_of_a_stream_fails_the_attempt(model):
    model.answer = lambda prompt: Reply(text="half an", stream_ends=[{"error": {"code": 502, "message": "gone"}}])
    status, _, error, _ = await recorded(model, watching(), max_retries=0)
    assert (status, error) == ("failed", 'The model server failed (502). It said: "gone"')


async def test_a_server_that_leaves_usage_out_of_a_stream_gets_no_second_one(model):
    model.answer = lambda prompt: Reply(text=prompt, usage=None) if model.requests[-1].get("stream") else prompt
    await run_with(models_at(model), ROWS, ["a", "b", "c"], activity=watching())
    assert streamed(model) == [True, False, False]


async def test_a_stream_without_usage_is_estimated_so_that_watching_keeps_the_cost_known(model):
    model.answer = lambda prompt: Reply(text="four" * 25, usage=None)
    _, _, _, [(usage, *_)] = await recorded(model, watching())
    assert usage.completion_tokens == 25 and usage.prompt_tokens > 0 and usage.estimated
    assert usage.cost == pytest.approx((usage.prompt_tokens + 2 * 25) / 10**6)


async def test_under_a_cap_only_a_server_known_to_count_its_streams_gets_one(model):
    for caps in Caps(max_tokens=1000), Caps(), Caps(max_tokens=1000):
        await run_with(models_at(model), ROWS, ["a"], activity=watching((0,)), control=Control(caps))
    assert streamed(model) == [False, True, True]


async def test_few_calls_stream_unless_their_item_is_followed(model):
    count = MOST_UNFOLLOWED + 10
    document, together = each(llm("ask", "{{ item }}"), concurrency=count), threading.Barrier(count)
    model.answer = lambda prompt: str(together.wait(PATIENCE))
    for most in 1, MOST_UNFOLLOWED:
        model.requests.clear()
        await run_with(models_at(model), document, list(range(count)), activity=watching((count - 1,)))
        prompts = [request["messages"][-1]["content"] for request in model.requests if request.get("stream")]
        assert str(count - 1) in prompts and most <= len(prompts) <= most + 1
