from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from asgiref.sync import sync_to_async
from asgiref.testing import ApplicationCommunicator

from studio.asgi import application
from studio.flows.models import Flow
from studio.runs import slots
from studio.runs.models import Run
from studio.triggers.models import Trigger
from studio.workspaces.models import Workspace
from tests.flows import flow, llm, output
from tests.product import PATIENCE

GREET = flow(llm("greet", "{{ name }} {{ times }}"), output("{{ greet }}"), inputs={"name": "text", "times": "number"})
GOOD = {"name": "hello", "times": 2}


class Webhook:
    def __init__(self, server, caller, **settings):
        self.server, self.caller, self.flow = server, caller, server.add_flow(GREET)
        server.post(f"/api/flows/{self.flow}/publish/").raise_for_status()
        made = server.post(f"/api/flows/{self.flow}/triggers/", json={"kind": "webhook", **settings}).json()
        self.url, self.settings = made["url"], f"/api/triggers/{made['id']}/"

    def call(self, body=GOOD, key=None, **query):
        return self.caller.post(self.url, json=body, params=query, headers={"Idempotency-Key": key} if key else {})

    @property
    def runs(self):
        return self.server.get("/api/runs/").json()["results"]


@pytest.fixture
def caller():
    with httpx2.Client(timeout=PATIENCE, trust_env=False) as client:
        yield client


def test_a_webhook_runs_the_published_version_and_can_wait_for_the_result(server, caller, gate):
    hook = Webhook(server, caller, inputs={"times": 1})
    server.put(f"/api/flows/{hook.flow}/", json={"document": flow(output("draft")), "revision": 1})
    # As `curl -d` sends it.
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    waited = caller.post(f"{hook.url.rstrip('/')}?wait=60", content=b'{"name": "hello"}', headers=form)
    assert (waited.status_code, waited.json()["output"]) == (200, "re: hello 1")
    assert waited.json()["usage"]["total_tokens"] == 15 and "variables" not in waited.json()

    slow = hook.call({"name": "hold"}, wait=1)
    assert (slow.status_code, slow.json()["output"]) == (202, None)
    gate.open()
    assert caller.get(slow.json()["result_url"], params={"wait": 60}).json()["output"] == "re: hold 1"
    assert [(run["triggered_by"], run["version"]) for run in hook.runs] == [("webhook", 1)] * 2

    other = Webhook(server, caller)
    assert caller.get(f"{other.url}runs/{slow.json()['id']}/").status_code == 404


def test_one_idempotency_key_is_one_run_even_when_sent_at_once(server, caller, model):
    hook = Webhook(server, caller)
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: hook.call(key="order-1", wait=60).json(), range(6)))
    assert {(answer["id"], answer["output"]) for answer in answers} == {(hook.runs[0]["id"], "re: hello 2")}
    assert hook.call({"name": "other", "times": 2}, key="order-1").status_code == 422
    assert (len(hook.runs), model.prompts) == (1, ["hello 2"])
    assert hook.call(key="order-2").json()["id"] != answers[0]["id"]


def test_query_parameters_that_a_service_adds_are_ignored(server, caller):
    answer = Webhook(server, caller).call(wait=60, name="other", source="shop", format="xml").json()
    assert answer["output"] == "re: hello 2"
    assert caller.get(answer["result_url"], params={"nonce": 7}).status_code == 200


def test_wrong_oversized_and_too_many_requests_start_no_run(server, caller):
    hook = Webhook(server, caller, per_minute=5)
    wrong = [({"name": "x", "times": "often"}, "times"), ({"times": 1}, "name"), (GOOD | {"nmae": 1}, "nmae")]
    for body, named in [*wrong, ([1], "JSON object")]:
        refused = hook.call(body)
        assert refused.status_code == 400 and named in refused.json()["error"]
    assert hook.call(wait=301).status_code == 400
    assert hook.call({"name": "x" * 5 * 2**20, "times": 1}).status_code == 413
    flooded = hook.call()
    assert flooded.status_code == 429 and 0 < int(flooded.headers["Retry-After"]) <= 60
    assert hook.runs == []


def test_a_flood_at_once_is_admitted_only_up_to_the_limit(server, caller):
    hook = Webhook(server, caller, per_minute=3)
    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(lambda _: hook.call().status_code, range(16)))
    assert (statuses.count(429), len(hook.runs)) == (13, 3)


def test_the_address_is_shown_once_kept_as_a_hash_and_can_be_replaced_or_switched_off(server, caller, product):
    hook = Webhook(server, caller)
    key = hook.url.split("/")[-2]
    assert key not in server.get(f"/api/flows/{hook.flow}/triggers/").text
    assert not any(key.encode() in path.read_bytes() for path in product.home.glob("studio.sqlite3*"))
    replaced = server.post(f"{hook.settings}address/").json()["url"]
    assert hook.call().status_code == 404
    hook.url = replaced
    server.patch(hook.settings, json={"enabled": False})
    assert (hook.call().status_code, hook.runs) == (403, [])
    server.patch(hook.settings, json={"enabled": True})
    assert hook.call(wait=60).status_code == 200
    server.delete(hook.settings)
    assert (hook.call().status_code, hook.runs[0]["triggered_by"]) == (404, "webhook")


def test_an_answer_that_was_waited_for_has_the_headers_of_any_other(server, caller):
    hook = Webhook(server, caller)
    waited, at_once = hook.call(key="one", wait=60), hook.call(key="one")
    assert (waited.json()["status"], waited.headers["Content-Type"]) == ("succeeded", "application/json")
    assert waited.headers.keys() == at_once.headers.keys() >= {"x-content-type-options"}


async def test_a_body_that_comes_in_chunks_is_read_whatever_its_sender_accepts(transactional_db):
    def make():
        published = Flow.begin(Workspace.default(), flow(inputs={"name": "text"}))
        published.publish()
        return Trigger(
            workspace=published.workspace, flow=published, kind="webhook", inputs={"name": "own"}
        ).issue_key()

    path, headers = f"/api/hooks/{await sync_to_async(make)()}/", [(b"accept", b"text/plain")]
    scope = {"type": "http", "method": "POST", "path": path, "headers": headers, "server": ("localhost", 80)}
    request = ApplicationCommunicator(application, scope)
    for chunk in b'{"name": ', b'"sent"}', b"":
        await request.send_input({"type": "http.request", "body": chunk, "more_body": bool(chunk)})
    assert (await request.receive_output(PATIENCE))["status"] == 202
    await request.wait(PATIENCE)
    assert slots.stored_inputs(await Run.objects.aget()) == {"name": "sent"}


def test_a_caller_cannot_name_a_file_by_its_hash(server, caller):
    flow_id = server.add_flow(flow(output("{{ given }}"), inputs={"given": "list"}))
    server.post(f"/api/flows/{flow_id}/publish/").raise_for_status()
    url = server.post(f"/api/flows/{flow_id}/triggers/", json={"kind": "webhook"}).json()["url"]
    answer = caller.post(url, json={"given": [{"$file": "a" * 64, "name": "a.pdf"}]}, params={"wait": 60})
    assert answer.json()["output"] == [{"$$file": "a" * 64, "name": "a.pdf"}]
