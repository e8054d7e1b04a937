"""What the stored home of a release holds: one of each thing that the studio keeps, made as users would make it."""

from datetime import date

from tests.flows import ask, assign, branch, checkpoint, each, flow, llm, loop, output, step, subflow, switch, text
from tests.model_server import Reply
from tests.product import PASSWORD
from tests.sample_files import workbook

API_KEY, SECRET = "throwaway-model-key", "throwaway-secret"
PEOPLE = f"""
from studio.workspaces.invitations import accept
Workspace.objects.create(name="Second", slug="second")
Invitation(note="unused", workspace=Workspace.default(), role="viewer").issue_key()
used = Invitation(note="used", workspace=Workspace.default(), role="reviewer").issue_key()
reviewer = User(username="reviewer")
reviewer.set_password({PASSWORD!r})
accept(used, reviewer)
"""
SHEET = workbook(
    ["text", "due"],
    ["one", (date(2026, 1, 5), "yyyy-mm-dd")],
    ["bad", (date(2026, 2, 6), "yyyy-mm-dd")],
    ["Zürich", (date(2026, 3, 7), "yyyy-mm-dd")],
    ["bad typo", (date(2026, 4, 8), "yyyy-mm-dd")],
)
DOUBLE = step("code", "double", source="def main(n):\n    return n * 2\n", inputs={"n": "{{ n }}"})
FETCH = step("http", "fetch", url="{{ secrets.SERVICE }}/{{ item }}", headers={"X-Key": "{{ secrets.STORED }}"})

FLOWS = {
    "label": each(llm("label", "{{ item.text }}", output_file="{{ loop_index }}.txt"), on_error="continue"),
    "capped": each(llm("say", "{{ item }}"), FETCH, collect="name"),
    "approve": each(llm("draft", "{{ item }}"), ask("check", "Send {{ draft }}?", options=["yes", "no"])),
    "double": flow(DOUBLE, inputs={"n": "number"}),
    "fan-out": each(subflow("child", "double", wait=False, n="{{ item }}"), then=[checkpoint("gather")]),
    "collect": each(
        assign("add", kept="{{ (kept | default([])) + [item] }}"),
        then=[text("large", "{{ 'ab' * 4500 }}"), output("{{ kept }}")],
    ),
    "grid": flow(
        loop("row", 2, loop("cell", "{{ cells }}", text("show", "{{ item }}"))),
        branch("any", "{{ row | length > 0 }}"),
        switch("size", "{{ row | length }}", "2"),
        output("{{ row }}"),
        inputs={"cells": {"type": "list", "default": ["nul \0", {"b": 1, "a": None}]}},
        edges=["start -> row", "row:after -> any", "any:true -> size", "size:2 -> result"],
    ),
}
FLOWS = {name: document | {"name": name} for name, document in FLOWS.items()}


def environment_for(service):
    """The service's address is a secret too, so that the home holds no port of the machine that made it."""
    return {"LOOPSTUDIO_SECRET_SERVICE": service.url, "LOOPSTUDIO_HTTP_ALLOW": "127.0.0.1"}


def fill(product, server, model):
    """Gives the ids and the keys by which the tests find things again."""

    def send(path, method="POST", files=None, **body):
        return server.request(method, path, json=None if files else body, files=files).raise_for_status().json()

    def ended(status, started):
        run = server.settled(started["id"])
        assert run["status"] == status, run
        return run["id"]

    def start(name, route="runs", **body):
        return send(f"/api/flows/{flows[name]}/{route}/", **body)

    model.answer = lambda prompt: Reply(400, "refused") if prompt.startswith("bad") else f"re: {prompt}"
    assert product.command("shell", "--command", PEOPLE).returncode == 0
    send("/api/connections/", name="Models", base_url=model.url, api_key=API_KEY, default_model="test-model")
    send("/api/secrets/", name="STORED", value=SECRET, hosts=["127.0.0.1"])
    flows = {name: server.add_flow(document) for name, document in FLOWS.items()}

    start("double", "publish")
    send(f"/api/flows/{flows['double']}/", "PUT", document=FLOWS["grid"] | {"name": "double"}, revision=1)
    start("double", "versions")
    send(f"/api/flows/{flows['double']}/", "PUT", document=FLOWS["double"], revision=2)
    webhook = start("double", "triggers", kind="webhook")["url"].removeprefix(server.url)
    start("double", "triggers", kind="schedule", cron="0 9 29 2 *", time_zone="Europe/Paris", inputs={"n": 1})
    send(f"/api/flows/{flows['label']}/attachments/rows/", "PUT", files={"file": ("rows.xlsx", SHEET)})
    flows["deleted"] = start("grid", "duplicate")["id"]
    server.delete(f"/api/flows/{flows['deleted']}/").raise_for_status()

    entries = [f"entry {number:02} of an appended list." for number in range(40)]
    runs = {
        "trial": ended("partial", start("label", "trials")),
        "partial": ended("partial", start("label", "run-all")),
        "paused": ended("paused", start("capped", inputs={"rows": ["a", "b", "c"]}, max_tokens=20)),
        "waiting": ended("waiting", start("approve", inputs={"rows": ["a", "b"]})),
        "parent": ended("succeeded", start("fan-out", inputs={"rows": [1, 2]})),
        "batch": ended("partial", start("double", "batches", rows=[{"n": 1, "note": "kept"}, {"n": "x"}])),
        "appended": ended("succeeded", start("collect", inputs={"rows": entries})),
        "nested": ended("succeeded", start("grid")),
        "failed": ended("failed", start("collect", inputs={"rows": "no list"})),
        "fired": ended("succeeded", server.post(webhook, json={"n": 4}, headers={"Idempotency-Key": "first"}).json()),
    }
    send(f"/api/runs/{runs['partial']}/edit/?loop=each&index=3", "PUT", item={"text": "mended", "due": "2026-04-08"})
    send(f"/api/asks/{server.run(runs['waiting'])['asks'][0]['id']}/answer/", answer="yes")
    ended("waiting", {"id": runs["waiting"]})
    return {"token": product.token, "webhook": webhook, "flows": flows, "runs": runs}
