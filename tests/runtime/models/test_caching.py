"""What rows share goes first, and is written to a provider's cache only if it will be read."""

import json

import pytest

from runtime.control import Control
from runtime.models.caching import saved_by_cache
from runtime.models.dialect import charges_for_writes
from tests.billing_server import BillingServer
from tests.flows import each, flow, llm, loop
from tests.model_server import Reply
from tests.runtime.model_runs import models_at, run_with, setup_lock
from tests.runtime.models.test_attachments import photo, save

# 2,000 tokens at the test server, where each row is one more.
RULES = "Be fair. " * 888 + "Message:"
ROWS = [f"r{number:03}" for number in range(10)]
# In dollars for a million tokens: 2 in, 10 out, 0.2 read and 2.5 written.
SOL = "gpt-6-sol"
EXAMPLES = [{"input": "a pear", "answer": "fruit"}]


@pytest.fixture
def server():
    with BillingServer() as server:
        server.answer = lambda prompt: prompt[-4:]
        yield server


async def run(server, prompt, rows=ROWS, model=SOL, concurrency=1, **settings):
    document = each(llm("ask", prompt, model=model, **settings), concurrency=concurrency)
    control = Control()
    outcome = await run_with(models_at(server), document, rows, control=control)
    return outcome.output, control.usage.cost


def cached(request):
    """All the text up to the breakpoint, or None if there is none."""
    parts = [m["content"] if isinstance(m["content"], list) else [{"text": m["content"]}] for m in request["messages"]]
    text = ""
    for part in (part for message in parts for part in message):
        text += part["text"]
        if "prompt_cache_breakpoint" in part:
            return text
    return None


def ok_for_each(prompt):
    return json.dumps({"answers": [{"id": row["id"], "answer": "ok"} for row in json.loads(prompt)["rows"]]})


def told(request):
    contents = [message["content"] for message in request["messages"]]
    return [each if isinstance(each, str) else "".join(part["text"] for part in each) for each in contents]


@pytest.mark.parametrize("concurrency", [1, 8])
async def test_the_shared_start_is_written_once_and_read_by_every_other_row(server, concurrency):
    output, cost = await run(server, RULES + "{{ item }}", concurrency=concurrency)
    assert output == ROWS
    assert server.bills == [(2001, 0, 2000), *[(2001, 2000, 0)] * 9]
    assert cost == pytest.approx((2000 * 2.5 + 9 * 2000 * 0.2 + 10 * 2 + 100 * 10) / 1e6)
    (key,) = {request["prompt_cache_key"] for request in server.requests}
    assert int(key, 16)


@pytest.mark.parametrize(
    ("prompt", "rows"),
    [(RULES + "{{ item }}", ROWS[:1]), ("Short: {{ item }}" + RULES, ROWS), ("{{ item }}" + RULES, ROWS)],
)
async def test_nothing_is_written_that_no_call_will_read(server, prompt, rows):
    await run(server, prompt, rows)
    assert [bill[1:] for bill in server.bills] == [(0, 0)] * len(rows)
    assert all(isinstance(request["messages"][-1]["content"], str) for request in server.requests)


async def test_a_step_outside_any_loop_writes_nothing(server):
    await run_with(models_at(server), flow(llm("ask", RULES, model=SOL)))
    assert server.bills == [(2000, 0, 0)]


async def test_an_older_model_gets_plain_requests_and_caches_by_itself(server):
    _, cost = await run(server, RULES + "{{ item }}", model="gpt-4o-mini")
    assert server.requests[0] == {"model": "gpt-4o-mini", "messages": [{"role": "user", "content": RULES + "r000"}]}
    assert cost == pytest.approx((9 * 1920 * 0.075 + (20010 - 9 * 1920) * 0.15 + 100 * 0.6) / 1e6)


@pytest.mark.parametrize(
    ("settings", "start", "end"),
    [
        ({"instructions": RULES}, RULES, "Say "),
        ({"instructions": RULES + "{{ item }}."}, RULES, RULES),
        ({"instructions": RULES + "{{ rows | length }} {{ loop_total }} {{ loop_index }}"}, RULES, ":10 10 "),
        ({"instructions": "As {{ item }}", "expected_output": RULES}, "Expected output: Be", "Message:\n\nAs "),
        ({"instructions": RULES, "expected_output": "Like {{ item }}"}, RULES, "\n\nExpected output: Like "),
        ({"instructions": RULES, "expected_output": "{{ item if loop_index > 3 else '' }}"}, RULES, RULES),
    ],
)
async def test_the_breakpoint_is_just_before_the_first_value_of_the_row(server, settings, start, end):
    await run(server, "Say {{ item }}", **settings)
    (shared,) = set(map(cached, server.requests))
    assert shared.startswith(start) and shared.endswith(end)
    marked = list(map(told, server.requests))
    await run(server, "Say {{ item }}", model="other", **settings)
    assert marked == [[message["content"] for message in request["messages"]] for request in server.requests[10:]]


async def test_instructions_that_read_the_row_follow_the_examples_and_the_schema(server):
    server.answer = lambda prompt: '"fruit"'
    settings = {"examples": EXAMPLES, "schema": {"enum": ["fruit", "nut"]}, "model": "other"}
    await run(server, "{{ item }}", ROWS[:1], instructions="Think of r000.", **settings)
    await run(server, "{{ item }}", ROWS[:1], instructions="Think of {{ item }}.", **settings)
    fixed, varying = (told(request)[0] for request in server.requests[:: len(server.requests) - 1])
    rest = fixed.removeprefix("Think of r000.\n\n")
    assert "a pear" in rest and "nut" in rest and varying == rest + "\n\nThink of r000."


async def test_what_an_earlier_step_of_the_row_gave_is_not_taken_for_fixed(server):
    body = llm("first", "{{ item }}"), llm("ask", RULES + "{{ first }} and more", model=SOL)
    await run_with(models_at(server), each(*body), ROWS)
    assert {cached(request) for request in server.requests if request["model"] == SOL} == {RULES}


@pytest.mark.parametrize(("questions", "written"), [("[1, 2, 3]", 2), ("[1]", 0)])
async def test_an_outer_item_is_cached_for_its_inner_ones(server, questions, written):
    inner = loop("inner", f"{{{{ {questions} }}}}", llm("ask", "{{ item }} {{ q }}", model=SOL), loop_var="q")
    await run_with(models_at(server), each(inner), ["A" + RULES, "B" + RULES])
    assert sum(bool(bill[2]) for bill in server.bills) == written
    assert sum(bool(bill[1]) for bill in server.bills) == 2 * written


@pytest.mark.parametrize(("rows_per_call", "reads"), [(2, 4), (10, 0)])
async def test_the_wording_of_calls_for_several_rows_is_cached_if_there_are_several(server, rows_per_call, reads):
    server.answer = ok_for_each
    output, _ = await run(server, "{{ item }}" + RULES, concurrency=8, rows_per_call=rows_per_call, tier="flex")
    assert output == ["ok"] * 10 and {request["service_tier"] for request in server.requests} == {"flex"}
    assert [sum(bill[part] > 2000 for bill in server.bills) for part in (1, 2)] == [reads, bool(reads)]


@pytest.mark.parametrize(
    ("attachments", "marked"),
    [
        ("{{ rows[0] }}", ["policy", "text*", "text"]),
        ("{{ [rows[0], item] }}", ["policy*", "picture", "text"]),
        (["{{ rows[0] }}", "{{ item }}"], ["policy*", "picture", "text"]),
        ("{{ [item, rows[0]] }}", ["picture", "policy", "text"]),
    ],
)
async def test_attachments_are_cached_up_to_the_rows_own(server, attachments, marked):
    files = [await save("policy.txt", RULES.encode()), await save("bill.jpg", photo())]
    await run(server, "Check row {{ loop_index }}", files, attachments=attachments)
    parts = [each for each in server.requests if "Check row" in str(each)][1]["messages"][-1]["content"]
    names = ["picture" if "image_url" in part else "policy" if RULES in part["text"] else "text" for part in parts]
    assert [name + "*" * ("prompt_cache_breakpoint" in part) for name, part in zip(names, parts, strict=True)] == marked


async def test_a_second_chance_writes_nothing_of_its_own(server):
    server.answer = setup_lock("bad", "good")
    await run(server, RULES + "{{ item }}", ROWS[:2], guardrail="{{ output == 'good' }}")
    assert [bill[1:] for bill in server.bills] == [(0, 2000), (0, 0), (2000, 0)]


@pytest.mark.parametrize(
    ("field", "words", "kept"),
    [
        ("prompt_cache_options", "Unknown parameter: 'prompt_cache_options'.", {"prompt_cache_key"}),
        ("prompt_cache_breakpoint", "messages.0.content must be a string", {"prompt_cache_key"}),
        ("prompt_cache_key", "prompt_cache_key: Extra inputs are not permitted", {"prompt_cache_options"}),
        ("prompt_cache_breakpoint", "That will not do", set()),
    ],
)
async def test_a_server_that_refuses_a_field_of_the_cache_is_not_sent_it_again(server, field, words, kept):
    server.screen = lambda path, headers, request: Reply(400, words) if field in json.dumps(request) else None
    assert (await run(server, RULES + "{{ item }}", max_retries=0))[0] == ROWS
    assert len(server.headers) == len(ROWS) + 1
    assert server.requests[-1].keys() - {"model", "messages"} == kept


async def test_a_deployment_is_known_by_the_model_that_answers(server):
    await run(server, RULES + "{{ item }}", ROWS[:3], model="my-deployment")
    assert [bill[1:] for bill in server.bills] == [(0, 2001), (0, 2000), (2000, 0)]


def test_only_gpt_5_6_and_later_get_breakpoints():
    later = ["gpt-5.6-luna", "openai/gpt-6.1-sol", "gpt-6-astra", "GPT-5.10"]
    others = ["gpt-5.5", "gpt-5", "gpt-5-2025-08-07", "gpt-35-turbo", "gpt-oss-120b", "gpt-4o", "claude-opus-6"]
    assert list(filter(charges_for_writes, later + others)) == later


@pytest.mark.parametrize("model", [SOL, "gpt-4o-mini"])
async def test_the_forecast_is_what_it_saves_to_have_the_rows_value_last(server, model):
    _, first = await run(server, "{{ item }}" + RULES, model=model)
    _, last = await run(server, RULES + "{{ item }}", model=model)
    assert saved_by_cache(models_at(server).default, model, 2000, len(ROWS), None) == pytest.approx(first - last)
    assert last < first
