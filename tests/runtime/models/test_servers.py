"""Each server's quirks, scripted from its documents and from its users' reports."""

import json
import threading
from urllib.parse import urlsplit

import pytest

from runtime.activity import Activity
from runtime.connections import Connection, Models
from runtime.connections.choice import Unavailable
from runtime.models.dialect import Dialect
from runtime.models.listing import NO_DEPLOYMENTS, Listing, list_models
from runtime.models.request import Request
from studio.connections.presets import PRESETS
from tests.flows import each, llm
from tests.model_server import ModelServer, Reply
from tests.product import PATIENCE
from tests.runtime.model_runs import KEY, ask, models_at, run_with, setup_lock

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
OTHER_SCHEMA = SCHEMA | {"title": "Other"}
UNKNOWN_FIELD = {"type": "extra_forbidden", "loc": ["body", "max_completion_tokens"], "msg": "Extra inputs", "input": 9}
PASSED_ON = {"message": "Provider returned error", "metadata": {"raw": '{"message": "json_schema is not supported"}'}}

# For each server, what it refuses and in which words, and then the format and the limit field that it must get.
SERVERS = {
    "DeepSeek": (
        {"json_schema": Reply(400, "This response_format type is unavailable now")},
        ("json_object", "max_completion_tokens"),
    ),
    "Groq": (
        {"json_schema": Reply(400, "This model does not support response format `json_schema`.")},
        ("json_object", "max_completion_tokens"),
    ),
    "Mistral": (
        {"max_completion_tokens": Reply(422, body={"object": "error", "message": {"detail": [UNKNOWN_FIELD]}})},
        ("json_schema", "max_tokens"),
    ),
    "Gemma at Gemini": (
        dict.fromkeys(["json_schema", "json_object"], Reply(400, body=[{"error": {"message": "JSON mode is off"}}])),
        (None, "max_completion_tokens"),
    ),
    "OpenRouter": ({"json_schema": Reply(400, body={"error": PASSED_ON})}, ("json_object", "max_completion_tokens")),
    "an old gateway": (
        {
            **dict.fromkeys(["json_schema", "json_object"], Reply(400, "Unrecognized argument: response_format")),
            "max_completion_tokens": Reply(400, "Unrecognized argument: max_completion_tokens"),
        },
        (None, "max_tokens"),
    ),
}


def wording_of(request):
    limit_field = next((name for name in request if name.startswith("max_")), None)
    return request.get("response_format", {}).get("type"), limit_field


def refusing(model, refusals):
    """Gives the list of what has been refused."""
    refused = []

    def screen(path, headers, request):
        field = next((field for field in wording_of(request) if field in refusals), None)
        refused.extend([field] if field else [])
        return refusals.get(field)

    model.screen, model.answer = screen, setup_lock('{"n": 1}')
    return refused


async def ask_each(model, rows, concurrency=1, **options):
    step = llm("ask", "{{ item }}", schema=SCHEMA, max_tokens=50, max_retries=0)
    outcome = await run_with(models_at(model), each(step, concurrency=concurrency), list(range(rows)), **options)
    assert outcome.output == [{"n": 1}] * rows


@pytest.mark.parametrize("watched", [False, True])
@pytest.mark.parametrize("server", SERVERS)
async def test_what_a_server_refuses_is_found_out_once_and_costs_no_attempt(model, monkeypatch, server, watched):
    monkeypatch.setattr("runtime.models.dialect.REFUSAL_SECONDS", PATIENCE)
    (refusals, wording), activity = SERVERS[server], Activity()
    activity.watch([(0,)] if watched else None)
    refused = refusing(model, refusals)
    for _ in range(2):
        await ask_each(model, 12, concurrency=12, activity=activity)
    assert (refused, set(map(wording_of, model.requests))) == (list(refusals), {wording})
    assert json.dumps(SCHEMA) in model.requests[0]["messages"][0]["content"]
    assert model.requests[0].get("stream", False) == watched


async def test_the_first_call_holds_up_the_others_only_briefly(model, monkeypatch):
    monkeypatch.setattr("runtime.models.dialect.REFUSAL_SECONDS", 0.01)
    together = threading.Barrier(4, timeout=PATIENCE)
    model.answer = lambda prompt: '{"n": 1}' if together.wait() >= 0 else ""
    await ask_each(model, 4, concurrency=4)


@pytest.mark.parametrize("fields", [["json_schema"], ["json_schema", "json_object"], ["max_completion_tokens"]])
async def test_a_server_that_does_not_say_what_it_refuses_is_found_out_by_trying(model, fields):
    refused = refusing(model, dict.fromkeys(fields, Reply(400, "Request contains an invalid argument.")))
    await ask_each(model, 1)
    refused.clear()
    await ask_each(model, 3)
    kept = {"json_schema", "max_completion_tokens"} - {*fields}
    assert not refused and kept < {*wording_of(model.requests[-1])}


@pytest.mark.parametrize(
    "reply",
    [
        Reply(400, "Invalid request"),
        Reply(400, "Flagged by moderation"),
        Reply(400, "max_completion_tokens is too large: 50. This model supports at most 40."),
        Reply(400, "Failed to generate JSON for response_format.", code="json_validate_failed"),
    ],
)
async def test_the_refusal_of_one_item_changes_nothing_for_the_others(model, reply):
    model.answer = lambda prompt: reply if prompt == "bad" else '{"n": 1}'
    assert (await ask(models_at(model), "bad", schema=SCHEMA, max_tokens=50)).status == "failed"
    await ask_each(model, 1)
    assert wording_of(model.requests[-1]) == ("json_schema", "max_completion_tokens")


async def test_what_one_model_or_one_schema_is_refused_for_holds_for_no_other(model):
    model.answer = setup_lock(Reply(400, "response_format is not supported"), '{"n": 1}')
    await ask(models_at(model), schema=SCHEMA, model="old")
    model.answer = setup_lock(Reply(400, "Invalid schema for response_format 'answer'"), '{"n": 1}')
    for schema in OTHER_SCHEMA, SCHEMA, OTHER_SCHEMA:
        await ask(models_at(model), schema=schema)
    formats = [wording_of(request)[0].removeprefix("json_") for request in model.requests]
    assert formats == ["schema", "object", "schema", "object", "schema", "object"]


async def test_groqs_own_check_of_the_json_is_a_failed_attempt_that_was_paid_for(model):
    error = {"message": "Failed to generate JSON.", "code": "json_validate_failed", "failed_generation": "four" * 25}
    model.answer = setup_lock(Reply(400, body={"error": error}), '{"n": 1}')
    step = await ask(models_at(model), schema=SCHEMA)
    assert (step.output, step.attempts[0].usage.completion_tokens) == ({"n": 1}, 25)


@pytest.mark.parametrize("usage", [{"prompt_tokens": 9, "completion_tokens": 80}, None])
async def test_a_server_that_ignores_the_newer_limit_gets_the_older_from_then_on(model, usage):
    model.answer = setup_lock(Reply(text="word " * 80, usage=usage))
    for _ in range(2):
        await ask(models_at(model), max_tokens=50)
    assert [wording_of(request)[1] for request in model.requests] == ["max_completion_tokens", "max_tokens"]


async def test_a_reasoning_model_that_overshot_its_limit_gets_the_newer_one_back(model):
    refused = refusing(model, {"max_tokens": Reply(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")})
    steps = [await ask(models_at(model), max_tokens=4, max_retries=0) for _ in range(3)]
    assert ({step.status for step in steps}, refused) == ({"succeeded"}, ["max_tokens"])


@pytest.mark.parametrize("name", ["Ollama", "DeepSeek"])
def test_a_server_known_to_ignore_the_newer_limit_never_gets_it(name):
    [preset] = (preset for preset in PRESETS if preset.name == name)
    wording = Dialect(Connection(name, preset.base_url)).wording(Request("any", "hello", [], max_tokens=5))
    assert wording.limit_field == "max_tokens"


def listed(*names, **fields):
    return Reply(body={"data": [{"id": name, **fields} for name in names]})


def anthropic(path, headers, request):
    if "x-api-key" not in headers or "authorization" in headers:
        return Reply(401, body={"type": "error", "error": {"type": "authentication_error", "message": "Invalid"}})
    if "anthropic-version" not in headers:
        return Reply(400, "anthropic-version: header is required")
    first = {"data": [{"id": "claude-b"}], "has_more": True, "last_id": "claude-b"}
    return {"/v1/models": Reply(body=first), "/v1/models?after_id=claude-b": listed("claude-a")}[path]


def azure(deployments):
    def screen(path, headers, request):
        if path == "/openai/v1/models":
            return listed("gpt-4o", "dall-e-3", lifecycle_status="generally-available")
        return deployments if path.startswith("/openai/deployments?") and headers["api-key"] == KEY else Reply(404)

    return screen


def only(path, reply):
    return lambda asked, headers, request: (
        reply if (asked, headers["authorization"]) == (path, f"Bearer {KEY}") else Reply(404)
    )


@pytest.mark.parametrize(
    ("name", "screen", "listing"),
    [
        ("Anthropic", anthropic, Listing(["claude-a", "claude-b"])),
        (
            "Gemini",
            only("/v1beta/openai/models", listed("models/gemini-b", "models/aqa")),
            Listing(["aqa", "gemini-b"]),
        ),
        ("Azure", azure(listed("triage")), Listing(["triage"])),
        ("Azure", azure(Reply(404)), Listing([], NO_DEPLOYMENTS)),
        ("Groq", only("/openai/v1/models", listed("qwen/qwen3-32b")), Listing(["qwen/qwen3-32b"])),
        ("Mistral", only("/v1/models", listed("small", "small", capabilities={})), Listing(["small"])),
        ("DeepSeek", only("/v1/models", listed("deepseek-chat")), Listing(["deepseek-chat"])),
        ("vLLM", only("/v1/models", listed("models/llama")), Listing(["models/llama"])),
    ],
)
async def test_a_preset_lists_the_names_that_its_requests_take(model, name, screen, listing):
    [path] = (urlsplit(preset.base_url).path for preset in PRESETS if preset.name == name)
    model.screen = screen
    assert await list_models(Connection(name, model.url.replace("/v1", path), KEY)) == listing


async def test_a_wrong_key_fails_the_test_in_geminis_words(model):
    model.models = Reply(400, body=[{"error": {"code": 400, "message": "API key not valid."}}])
    with pytest.raises(Unavailable, match="API key not valid"):
        await list_models(models_at(model).default)


def test_no_key_is_sent_to_the_azure_presets_placeholder():
    [preset] = (preset for preset in PRESETS if preset.name == "Azure")
    assert "replace YOUR-RESOURCE" in Connection("Azure", preset.base_url, KEY).fault()


@pytest.fixture
def proxy(monkeypatch):
    with ModelServer() as proxy:
        proxy.screen = lambda *request: Reply(text="through the proxy")
        for name in "http_proxy", "all_proxy", "no_proxy":
            for spelling in name, name.upper():
                monkeypatch.setenv(spelling, "" if name == "no_proxy" else proxy.url.removesuffix("/v1"))
        yield proxy


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_a_local_server_is_not_called_through_the_environments_proxy(model, proxy, host):
    models = models_at(model, base_url=model.url.replace("127.0.0.1", host))
    assert (await ask(models)).output == "re: hello"
    assert (await list_models(models.default)).models and not proxy.headers


async def test_any_other_server_is(proxy):
    models = Models(Connection("far", "http://models.invalid/v1", model="small"))
    assert (await ask(models)).output == "through the proxy"


@pytest.mark.parametrize(
    "host", ["[::1]", "192.168.1.20", "100.101.1.2", "ollama", "host.docker.internal", "mac.local"]
)
def test_a_server_on_the_same_network_is_local(host):
    assert Connection("near", f"http://{host}:11434/v1").is_local
