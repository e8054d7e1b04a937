"""What a model step sends, and when it refuses to run."""

import subprocess
import sys
import threading

import pytest

from graph.problems import Refusal
from graph.validator import compile_plan, validate
from runtime.catalogue import catalogue
from runtime.connections import Connection, Models, environment_connection
from runtime.control import Control
from runtime.engine.run import check_ready
from runtime.services import Services
from runtime.steps.llm import Llm
from runtime.usage import Caps
from tests.flows import each, flow, llm
from tests.runtime.model_runs import KEY, ask, models_at, run_with, setup_lock

NOWHERE = "http://127.0.0.1:1/v1"


def refusal(models, caps=None, **settings):
    plan = compile_plan(each(llm("ask", "hello", **settings)), catalogue())
    try:
        check_ready(plan, Services(models), caps or Caps())
    except Refusal as refused:
        return str(refused)


async def test_a_bare_prompt_is_all_that_is_sent(model):
    step = await ask(models_at(model))
    assert (step.output, step.usage.total_tokens) == ("re: hello", 15)
    assert model.requests == [{"model": "small", "messages": [{"role": "user", "content": "hello"}]}]
    assert model.headers[0]["authorization"] == f"Bearer {KEY}"


async def test_the_instructions_come_first_and_the_prompt_last_and_unchanged_even_on_a_retry(model):
    model.answer = setup_lock("rude", "kind")
    settings = {"instructions": "Be brief", "expected_output": "One word", "guardrail": "{{ output != 'rude' }}"}
    assert (await ask(models_at(model), **settings)).output == "kind"
    (first, _), (second, prompt) = (request["messages"] for request in model.requests)
    assert first == {"role": "system", "content": "Be brief\n\nExpected output: One word"}
    assert second["content"].startswith(first["content"])
    assert "output != 'rude'" in second["content"] and '"rude"' in second["content"]
    assert prompt == {"role": "user", "content": "hello"}


async def test_examples_go_once_into_the_system_message_as_data_and_in_the_shape_that_is_asked_for(model):
    model.answer = lambda prompt: '{"value": 3}'
    examples = [{"input": "{{ item }} {name}", "answer": 1}, {"input": {"a": "x", "b": 2}, "answer": None}]
    assert (await ask(models_at(model), examples=examples, schema={"type": ["integer", "null"]})).output == 3
    system, prompt = (message["content"] for message in model.requests[0]["messages"])
    assert prompt == "hello"
    assert 'Input: {{ item }} {name}\nAnswer: {"value": 1}\n</example>' in system
    assert 'Input: \na: x\nb: 2\nAnswer: {"value": null}\n</example>' in system


def test_only_a_step_with_examples_is_another_request():
    def request(**settings):
        return Llm(prompt="hello", **settings).fingerprint(Services(Models(None, {})))

    assert request() == request(examples=[]) == {"prompt": "hello"}
    assert request(examples=[{"input": "a", "answer": None}])["examples"] == [{"input": "a", "answer": None}]


TOPIC = {"type": "object", "properties": {"topic": {"enum": ["card"]}, "why": {}}, "required": ["topic", "why"]}


@pytest.mark.parametrize(
    ("answers", "schema", "fault"),
    [
        ([{"topic": "card"}], TOPIC, None),
        (["fee"], {"enum": "{{ rows }}"}, None),
        ([{"topic": "card"}, {"topic": "fee"}], TOPIC, "Example 2 does not fit the answer fields: at topic"),
        ([{"label": "card"}] * 3, TOPIC, "which is no answer field"),
        ([{"topic": "card"}], None, "the step has no answer fields"),
        (["a"] * 201, None, "may have 200 examples"),
        (["a" * 9_000] * 12, None, "100,000 characters"),
    ],
)
def test_examples_are_checked_against_the_answer_fields_and_the_limits(answers, schema, fault):
    examples = [{"input": "{{ nothing", "answer": answer} for answer in answers]
    problems = validate(each(llm("ask", "{{ item }}", examples=examples, schema=schema)), catalogue())
    assert [fault in problem.message for problem in problems] == [True] * bool(fault)


async def test_numbers_may_come_from_the_item_and_the_limit_has_the_name_that_reasoning_models_take(model):
    step = llm("ask", "hello", temperature="{{ item.heat }}", max_tokens="{{ item.most }}", model="{{ item.model }}")
    await run_with(models_at(model), each(step), [{"heat": 0, "most": 7, "model": "big"}])
    del model.requests[0]["messages"]
    assert model.requests == [{"model": "big", "temperature": 0, "max_completion_tokens": 7}]


async def test_any_text_can_be_a_prompt_and_only_half_a_surrogate_pair_is_replaced(model):
    step = llm("ask", "{{ item }}", instructions="\0\ud800", expected_output="\udfff")
    outcome = await run_with(models_at(model), each(step), ["a\0é😀", "b\ud83d"])
    assert outcome.output == ["re: a\0é😀", "re: b\ufffd"]


async def test_an_item_that_leaves_the_prompt_empty_fails_without_a_call(model):
    outcome = await run_with(models_at(model), each(llm("ask", "{{ item }}"), on_error="continue"), [" ", "b"])
    assert (outcome.output, model.prompts) == ([None, "re: b"], ["b"])


def test_an_empty_prompt_is_a_problem():
    [problem] = validate(flow(llm("ask", " ")), catalogue())
    assert problem.code == "bad_config" and '"prompt" is empty' in problem.message


async def test_the_pool_of_sockets_does_not_hold_calls_back(model):
    together = threading.Barrier(300, timeout=60)
    model.answer = lambda prompt: str(together.wait())
    outcome = await run_with(models_at(model), each(llm("ask", "{{ item }}"), concurrency=300), list(range(300)))
    assert (outcome.status, model.peak) == ("succeeded", 300)


async def test_only_the_environments_connection_is_sent_what_the_environment_holds(model, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", f"private-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private-team\nAuthorization: Bearer private-header")
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    assert (await ask(models_at(model, api_key=""))).output == "re: hello"
    assert "private" not in str(model.headers)
    await ask(Models(environment_connection()), model="small")
    assert model.headers[1]["openai-organization"] == "private-ORG_ID"


def test_the_environment_gives_a_connection_only_if_it_names_one(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "LOOPSTUDIO_MODEL"):
        monkeypatch.setenv(name, "")
    assert environment_connection() is None
    monkeypatch.setenv("LOOPSTUDIO_MODEL", "small")
    assert "Set OPENAI_API_KEY or OPENAI_BASE_URL" in refusal(Models(environment_connection()))
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    connection = environment_connection()
    assert (connection.is_openai, connection.api_key, connection.model) == (True, KEY, "small")
    assert KEY not in repr(connection)


@pytest.mark.parametrize(
    ("models", "settings", "advice"),
    [
        (Models(), {}, "Add one on the Connections page, or set OPENAI_API_KEY"),
        (Models(Connection("a", NOWHERE)), {}, 'give connection "a" a default model'),
        (Models(Connection("a", NOWHERE, from_environment=True)), {}, "set LOOPSTUDIO_MODEL"),
        (Models(named={"local": Connection("local", NOWHERE)}), {"connection": "locl"}, 'Did you mean "local"?'),
        (Models(Connection("a", "localhost:1", model="m")), {}, "Write it like"),
        (Models(Connection("a", "http://127.0.0.1:port", model="m")), {}, "Write it like"),
        (Models(Connection("a", NOWHERE, "sk-…", "m")), {}, "Copy it again"),
    ],
)
def test_a_run_without_a_usable_model_is_refused_with_the_remedy(models, settings, advice):
    assert advice in refusal(models, **settings)


def test_a_cost_cap_needs_a_known_price():
    models, cap = Models(Connection("a", NOWHERE)), Caps(max_cost=1)
    assert '"homemade" is unknown' in refusal(models, cap, model="homemade")
    assert refusal(models, cap, model="gpt-4o-mini") is None


async def test_a_model_named_by_the_item_is_held_to_the_cost_cap_before_it_is_called(model):
    cap = Caps(max_cost=1)
    assert refusal(models_at(model), cap, model="{{ item }}") is None
    document = each(llm("ask", "{{ item }}", model="{{ item }}"))
    outcome = await run_with(models_at(model), document, ["gpt-4o-mini", "homemade"], control=Control(cap))
    assert '"homemade" is unknown' in outcome.reason and model.prompts == ["gpt-4o-mini"]


async def test_an_item_that_names_an_unknown_connection_fails_alone(model):
    models = Models(named={"test": models_at(model).default})
    assert refusal(models, connection="{{ item }}") is None
    document = each(llm("ask", "hello", connection="{{ item }}"), on_error="continue")
    assert (await run_with(models, document, ["other", "test"])).output == [None, "re: hello"]


async def test_a_run_whose_connection_has_gone_pauses():
    assert 'There is no connection "gone"' in await ask(Models(), connection="gone")


def test_reuse_goes_by_the_resolved_model_and_never_by_the_key():
    def fingerprint(key, default, **settings):
        return Llm(prompt="hello", **settings).fingerprint(Services(Models(Connection("a", NOWHERE, key, default))))

    assert fingerprint("one", "small") == fingerprint("two", "big", model="small") != fingerprint("one", "big")
    assert KEY not in str(fingerprint(KEY, "small"))


def test_the_slow_libraries_are_not_loaded_until_a_model_is_used():
    script = (
        "import sys, runtime.steps.llm; print({'openai', 'aiohttp', 'genai_prices', 'jsonschema'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
