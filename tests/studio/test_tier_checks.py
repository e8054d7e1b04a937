"""A run that needs a provider's batches is refused, however it is started, where the server has none."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from runtime.connections.connection import Connection
from runtime.models import tiers
from runtime.models.tiers import has_batches, tier_obstacle
from studio.runs.models import Run
from studio.triggers.models import Trigger
from studio.triggers.schedules import fire_due
from tests.batch_server import BatchServer
from tests.flows import each, flow, llm, subflow
from tests.model_server import Reply

LATER = each(llm("ask", "{{ item }}", tier="batch"), concurrency=8)
ROWS = {"inputs": {"rows": ["a", "b"]}}
REFUSAL = "Step \"ask\" cannot run: The server of the environment's connection lacks OpenAI's Batch API"


@pytest.fixture(autouse=True)
def nothing_known(monkeypatch):
    monkeypatch.setattr(tiers, "_probes", {})
    monkeypatch.setattr(tiers, "PATIENCE", 60)


def added(editor, document):
    address = f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/"
    editor.post(f"{address}publish/")
    return address


def test_every_way_of_starting_is_refused_after_one_question_but_no_trial(commands, editor, model):
    address = added(editor, LATER | {"name": "Later"})
    assert editor.post(f"{address}trials/", ROWS | {"dry_run": True}).status_code == 200
    assert model.headers == []

    parent = added(editor, flow(subflow("child", "Later", rows=["a"])))
    for route, body in (f"{address}runs/", ROWS), (f"{address}run-all/", ROWS), (f"{parent}runs/", {}):
        refused = editor.post(route, body)
        assert refused.status_code == 400 and REFUSAL in refused.json()["error"]
    assert REFUSAL in commands.json("run", commands.file(LATER), "--inputs", commands.file(ROWS["inputs"]))["error"]
    hook = editor.post(f"{address}triggers/", {"kind": "webhook"}).json()
    assert REFUSAL in editor.post(hook["url"], ROWS["inputs"]).json()["error"]
    assert REFUSAL in editor.post(f"{address}triggers/", {"kind": "form"}).json()["error"]
    assert (Run.objects.count(), len(model.headers)) == (0, 1)


def test_an_outage_refuses_nothing_and_a_later_no_spares_a_begun_run(commands, editor, member, model, monkeypatch):
    monkeypatch.setattr(tiers, "OTHER_SECONDS", -1)
    model.screen = lambda *request: Reply(503)
    address = added(editor, LATER)
    made = editor.post(f"{address}triggers/", {"kind": "schedule", "cron": "0 * * * *", **ROWS}).json()
    begun = editor.post(f"{address}runs/", ROWS).json()["id"]
    alone = added(editor, flow(llm("ask", "Hello", tier="batch")))
    form = editor.post(f"{alone}triggers/", {"kind": "form"}).json()
    model.screen = lambda *request: None
    assert member("runner").post(f"/api/forms/{form['id']}/runs/", {}).status_code == 400
    assert REFUSAL in Trigger.objects.get(pk=form["id"]).fault
    fire_due(Trigger.objects.get(pk=made["id"]).next_at)
    assert REFUSAL in Trigger.objects.get(pk=made["id"]).fault
    assert editor.post(f"/api/runs/{begun}/pause/").json()["status"] == "paused"
    assert editor.post(f"/api/runs/{begun}/resume/").json()["status"] == "queued"


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        (None, True),
        (Reply(body=[]), True),
        (Reply(404), False),
        (Reply(405), False),
        (Reply(body={"error": "Unexpected endpoint or method."}), False),
        (Reply(body="<html>"), False),
        (Reply(body={"error": {"code": 502}}), None),
        (Reply(401), None),
        (Reply(429), None),
        (Reply(502, body="<html>"), None),
        (Reply(hang_up=True), None),
    ],
)
def test_only_a_clear_answer_says_whether_a_server_has_batches(reply, verdict):
    with BatchServer() as server:
        server.screen = lambda *request: reply
        connection = Connection("ours", server.url)
        assert has_batches(connection, may_ask=False) is None and not server.headers
        assert has_batches(connection) is verdict
        assert has_batches(connection, may_ask=False) is verdict


def test_a_silent_server_is_asked_once_and_its_late_answer_is_kept(model, monkeypatch):
    released, connection = threading.Event(), Connection("ours", model.url)
    model.screen = lambda *request: None if released.wait() else Reply(500)
    monkeypatch.setattr(tiers, "PATIENCE", 0.05)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(has_batches, [connection] * 4)) == [None] * 4
    monkeypatch.setattr(tiers, "PATIENCE", 60)
    released.set()
    assert (has_batches(connection), len(model.headers)) == (False, 1)


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("https://generativelanguage.googleapis.com/v1beta/openai", "Gemini"),
        ("https://api.mistral.ai/v1", "Mistral"),
        ("https://openrouter.ai/api/v1", "OpenRouter"),
        ("https://api.anthropic.com/v1", "Anthropic"),
        ("http://localhost:11434/v1", "Ollama"),
        ("https://api.openai.com/v1", None),
    ],
)
def test_a_known_provider_is_not_asked(address, name, monkeypatch):
    monkeypatch.delattr(tiers, "build_client")
    obstacle = tier_obstacle(Connection("ours", address), "batch", is_trial=False)
    assert f"Batch API: {name}" in obstacle if name else obstacle is None
