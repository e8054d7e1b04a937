"""Real things in a studio, and real values for fields, so that generated requests get past the first check."""

import hashlib
import json

import httpx2

from tests.flows import each, flow, llm, output
from tests.fuzz import documents
from tests.product import PASSWORD, USERNAME

ROWS = [{"k": "a\0", "n": 1}, {"k": "\ud800", "n": 1e308}, {"n": -1e308}, None, {"k": "=1", "n": 10**400, "": []}]
INPUTS = {"rows": ROWS}
FILES = [
    ("a.csv", b"rows,k\n1,\xe9\n\0,2\n"),
    ("\0.json", json.dumps(ROWS).encode()),
    ("é" * 300, b""),
    ("a.txt", b"a"),
]
DIGEST = hashlib.sha256(FILES[0][1]).hexdigest()
COLUMNS = ["item", "item.k", "item.n", "step.say", "step.inner", "step.say.x", "item.\0", "step."]
CONDITIONS = [{"item.k": "a\0"}, {"item.n": [None, 10**400]}, {"step.say": {"like": "\ud800"}}, {"item.n": [0.5, 1]}]
JSON = {"Content-Type": "application/json"}
FIELDS = {
    "afresh confirmed draft dry_run enabled force inside": [True, False],
    "answer": ["yes"],
    "cause search": ["a"],
    "column expected": COLUMNS,
    "columns": [{"rows": "k"}],
    "cron": ["0 0 1 1 *", "0 0 31 2 *", "0 0 L * 5#5"],
    "digest": [DIGEST],
    "document": documents.SOUND,
    "encoding": ["utf-8"],
    "fresh": [["say"]],
    "hosts": [["*.example.test"]],
    "index offset skip skip_last": [0, 1, 4],
    "input to": ["rows", "other"],
    "inputs": [INPUTS],
    "item": [[0], [4, 1], [99]],
    "iteration parent": ["0", "1,1", "99"],
    "limit number revision squares trial workspace": [1],
    "loop": ["each", "each", "inner"],
    "name": ["4.txt", "NAME"],
    "node": ["each", "say", "keep", "inner", "result", "start"],
    "on": [["paused"]],
    "password current": [PASSWORD],
    "rows": [[INPUTS, None]],
    "separator": [","],
    "sheet": ["1"],
    "since before": ["2020-01-01T00:00:00Z", "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59"],
    "slug": ["triage-messages", "ship-parcels"],
    "sort": [*COLUMNS, "-item.n", "duration", "-status"],
    "time_zone": ["Pacific/Apia"],
    "username": [USERNAME],
    "wait": [0],
    "where": list(map(json.dumps, CONDITIONS)),
}


def log_in(server):
    """With a session in place of the token, which cannot reach the account's routes."""

    def keep_token(response):
        server.headers["X-CSRFToken"] = server.cookies["csrftoken"]

    del server.headers["Authorization"]
    server.event_hooks["response"].append(keep_token)
    server.get("/api/session/")
    server.post("/api/session/", json={"username": USERNAME, "password": PASSWORD}).raise_for_status()


def seed(server, model):
    """Real values by the name of their field, and ids by the name of their collection."""

    def add(path, **body):
        response = server.post(f"/api/{path}", content=json.dumps(body), headers=JSON)
        assert response.is_success, response.text
        return response.json()

    def run(path, **body):
        return server.settled(add(path, **body)["id"])["id"]

    log_in(server)
    child = server.add_flow(flow(output("{{ rows }}"), inputs={"rows": "any"}, name="Child"))
    listed, asking = server.add_flow(documents.LISTED), server.add_flow(documents.ASKING)
    for published in (child, listed):
        add(f"flows/{published}/publish/")
    server.put(f"/api/flows/{listed}/attachments/rows/", files={"file": FILES[0]}).raise_for_status()
    hook = add(f"flows/{listed}/triggers/", kind="webhook", per_minute=6000)
    key = hook["url"].split("/")[-2]
    runs = [
        run(f"hooks/{key}/", **INPUTS),
        run(f"flows/{listed}/batches/", rows=[INPUTS, {"rows": 1}]),
        run(f"flows/{asking}/runs/", inputs={"rows": [[row, {"$file": DIGEST}] for row in ROWS]}),
        run(f"flows/{listed}/trials/", node="say", item=[0]),
    ]
    asks = [ask["id"] for ask in server.run(runs[2])["asks"]]
    correcting = run(f"flows/{server.add_flow(each(llm('say', '{{ item }}')))}/runs/", inputs={"rows": ["a"]})
    correction = add(f"runs/{correcting}/corrections/", index=0, node="say", value="b")["id"]
    form = add(f"flows/{listed}/triggers/", kind="form", from_flow=["rows"])["id"]
    # The first stays open. By the second a member joins, in a session of their own.
    invitations = [add("workspaces/1/invitations/", note="A colleague", role="viewer") for _ in range(2)]
    with httpx2.Client(base_url=server.url, trust_env=False) as other:
        other.get("/api/session/")
        joining = {"token": invitations[1]["url"].partition("#")[2], "username": "colleague", "password": PASSWORD}
        other.post("/api/invitation/accept/", json=joining, headers={"X-CSRFToken": other.cookies["csrftoken"]})
    members = server.get("/api/workspaces/1/members/").json()["results"]
    return {name: values for names, values in FIELDS.items() for name in names.split()} | {
        "against": runs,
        "asks": asks,
        "connections": [add("connections/", name="Stored", base_url=model.url)["id"]],
        "correction": [correction],
        "corrections": [correcting],
        "flow": [listed],
        "flows": [listed, listed, asking],
        "form runs": [run(f"forms/{form}/runs/")],
        "forms": [form],
        "hooks": runs[:1],
        "ids": [asks[-2:]],
        "invitation": [invitations[0]["id"]],
        "key": [key],
        "member": [member["id"] for member in reversed(members)],
        "notifications": [add(f"flows/{listed}/notifications/", on=["paused"], url=model.url)["id"]],
        "run": runs,
        "runs": [runs[0], *runs],
        "secrets": [add("secrets/", name="STORED", value="a secret", hosts=["*"])["id"]],
        "tokens": [add("account/tokens/", name="Spare")["id"]],
        "triggers": [add(f"flows/{listed}/triggers/", kind="webhook")["id"]],
        "workspaces": [1],
    }
