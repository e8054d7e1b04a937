"""Every route, socket and download, as each role, as a member of another workspace and as nobody."""

import copy
import json
import re

import pytest
from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from rest_framework.test import APIClient

from runtime.network.clients import close_clients
from runtime.usage import Caps
from studio import pages
from studio.asgi import application, sockets
from studio.asks.models import Ask
from studio.execution import lifecycle
from studio.execution.executor import Executor
from studio.runs.models import Run
from studio.storage.blobs import digest_in, save_blob
from studio.workspaces.models import Token, Workspace
from tests.flows import ask, assign, each, flow, llm, step, subflow
from tests.product import PATIENCE
from tests.studio.routes import listed_routes, methods_of, served_routes

PRIVATE = "Confidential"
# The stranger is an editor of another workspace. So is the guest, who is also a second runner in this one.
EVERYONE = ["editor", "viewer", "reviewer", "runner", "guest", "stranger", "nobody"]
ADMITTED = {
    "nothing": EVERYONE,
    "a login": EVERYONE[:-1],
    "to be more than a runner": ["editor", "viewer", "reviewer", "guest", "stranger"],
    "to view somewhere": ["editor", "viewer", "guest", "stranger"],
    "to edit somewhere": ["editor", "guest", "stranger"],
    "to own it": ["editor"],
    "to run": ["editor", "runner", "guest"],
    "to have run it": ["runner"],
    "to view": ["editor", "viewer"],
    "to answer": ["editor", "reviewer"],
    "to edit": ["editor"],
}


@pytest.fixture
def other(transactional_db):
    return Workspace.objects.create(name="Other", slug="other")


@pytest.fixture
def people(member, editor, other):
    roles = {role: member(role) for role in ("viewer", "reviewer", "runner")} | {"guest": member("runner")}
    other.memberships.create(user=user_of(roles["guest"]), role="editor")
    return {"editor": editor, **roles, "stranger": member("editor", other), "nobody": APIClient()}


def user_of(client):
    return User.objects.get(pk=client.session["_auth_user_id"])


@pytest.fixture
def ours(commands, editor, member, model, monkeypatch, people):
    """One of each thing in the default workspace, by the first word of its routes."""
    digest = digest_in(save_blob(Workspace.default().pk, PRIVATE.encode()))
    asking = [assign("show", file={"$file": digest}), ask("check", "Well?")]
    document = each(llm("say", "{{ item }}", output_file="said.txt"), then=asking)
    commands.publish(PRIVATE, document)
    run = commands.run(document | {"name": PRIVATE}, {"rows": [PRIVATE]})
    address = f"/api/flows/{run['flow']}/"
    sheet = {"file": SimpleUploadedFile("rows.txt", PRIVATE.encode())}
    editor.put(f"{address}attachments/rows/", sheet, format="multipart")
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", "127.0.0.1")
    made = {
        "connections": editor.post("/api/connections/", {"name": PRIVATE, "base_url": model.url}),
        "secrets": editor.post("/api/secrets/", {"name": PRIVATE, "value": "its value", "hosts": ["*"]}),
        "triggers": editor.post(f"{address}triggers/", {"kind": "webhook"}),
        "notifications": editor.post(f"{address}notifications/", {"on": ["failed"], "url": model.url}),
        "account": editor.post("/api/account/tokens/", {"name": PRIVATE}),
    }
    ids = {name: response.json()["id"] for name, response in made.items()}
    Run.objects.update(trigger=ids["triggers"])
    ids |= {"flows": run["flow"], "runs": run["id"], "hooks": run["id"], "asks": Ask.objects.get().pk}
    parts = {"key": made["triggers"].json()["url"].split("/")[-2], "slug": "order-totals", "name": "said.txt"}
    confirmed = editor.post(f"/api/runs/{run['id']}/corrections/", {"index": 0, "node": "say", "confirm": True})
    parts["correction"] = confirmed.json()["id"]
    ids["workspaces"], parts["member"] = Workspace.default().pk, user_of(member("viewer")).pk
    invited = editor.post(f"/api/workspaces/{ids['workspaces']}/invitations/", {"note": PRIVATE, "role": "viewer"})
    parts["invitation"] = invited.json()["id"]
    form = {"kind": "form", "title": "For all", "from_flow": ["rows"]}
    ids["forms"] = editor.post(f"{address}triggers/", form).json()["id"]
    parts["run"] = people["runner"].post(f"/api/forms/{ids['forms']}/runs/", {}).json()["id"]
    model.headers.clear()
    return ids | parts | {"input": "rows", "number": 1, "node": "each", "digest": digest}


def attempt(client, method, route, ours):
    """Leaves nothing changed."""
    noun = route.split("/")[2]
    path = re.sub(r"<(\w+)>", lambda part: str(ours[noun if part[1] == "pk" else part[1]]), route)
    here = {"workspace": Workspace.default().pk}
    body = {
        "/api/flows/": here | {"document": flow()},
        "/api/connections/": here | {"name": "New", "base_url": "http://127.0.0.1:1/v1"},
        "/api/secrets/": here | {"name": "NEW", "value": "a value", "hosts": ["*"]},
        "/api/examples/<slug>/open/": here,
        "/api/asks/<pk>/answer/": {"answer": "yes"},
    }.get(route, {})
    cookies = copy.deepcopy(client.cookies)
    with transaction.atomic():
        response = client.generic(method, path, json.dumps(body), "application/json")
        transaction.set_rollback(True)
    client.cookies = cookies
    return response


def test_every_route_is_listed_with_what_it_needs():
    served = [(path, view) for path, view in served_routes() if not path.startswith("/admin/")]
    assert [view for path, view in served if not path.startswith("/api/")] == [pages.app]
    api = {(method, path) for path, view in served if view is not pages.app for method in methods_of(view)}
    assert not (differing := sorted(api ^ set(listed_routes()))), f"bring routes.py up to date: {differing}"
    assert len(sockets.routes) == 1, "a new socket needs its own walk, below"


def test_each_route_admits_exactly_the_roles_that_it_is_for(people, ours):
    wrong = {}
    for (method, route), needs in listed_routes().items():
        answers = {who: attempt(client, method, route, ours) for who, client in people.items()}
        statuses = {who: answer.status_code for who, answer in answers.items()}
        admitted = [who for who, status in statuses.items() if status not in (401, 403, 404)]
        if admitted != ADMITTED[needs] or max(statuses.values()) >= 500:
            wrong[method, route] = statuses
        # A reviewer is told which flow a question comes from.
        for who in ["runner", "guest", "stranger", "nobody", *["reviewer"] * ("/asks/" not in route)]:
            assert answers[who].streaming or PRIVATE not in answers[who].text, (who, route)
        # Nor does a runner learn of the flow, of its other runs, or of the other members.
        unknown = [ours["flows"], user_of(people["viewer"]).username, *[ours["runs"]] * (needs != "nothing")]
        for who, names in {"runner": unknown, "guest": [*unknown, ours["run"]]}.items():
            assert answers[who].streaming or not [name for name in names if name in answers[who].text], (who, route)
    assert wrong == {}


def test_a_runner_reaches_their_own_run_only_through_its_form(people, ours):
    own = ours | {"runs": ours["run"]}
    for method, route in listed_routes():
        if route.startswith("/api/runs/<pk>/"):
            assert attempt(people["runner"], method, route, own).status_code == 404, route
    assert [people[who].get("/api/runs/").json()["count"] for who in ("editor", "runner")] == [2, 0]
    address = f"/api/forms/{ours['forms']}/runs/"
    assert [people[who].get(address).json()["count"] for who in ("runner", "guest")] == [1, 0]
    user_of(people["runner"]).memberships.update(role="reviewer")
    assert people["runner"].get(f"{address}{ours['run']}/").status_code == 404


def test_options_describes_no_route(member):
    runner = member("runner")
    for path in "flows", "kinds", "connections":
        assert list(runner.options(f"/api/{path}/").json()) == ["error"]


def test_a_runs_socket_admits_those_who_may_view_it(people, ours):
    async def opens(token, run):
        headers = [(b"authorization", f"Token {token}".encode())] if token else []
        scope = {"type": "websocket", "path": f"/ws/runs/{run}/", "headers": headers}
        socket = ApplicationCommunicator(application, scope)
        await socket.send_input({"type": "websocket.connect"})
        answer = await socket.receive_output(PATIENCE)
        await socket.send_input({"type": "websocket.disconnect", "code": 1000})
        await socket.wait(PATIENCE)
        return answer["type"] == "websocket.accept"

    tokens = {who: who != "nobody" and Token.issue(user_of(client)) for who, client in people.items()}
    # The second is the runner's own. Its messages hold what the steps say, so it is closed to them too.
    for run in ours["runs"], ours["run"]:
        assert [who for who, token in tokens.items() if async_to_sync(opens)(token, run)] == ADMITTED["to view"]


def test_no_page_of_the_admin_panel_opens_for_anyone_but_an_administrator(people):
    User.objects.update(is_staff=True)
    paths = {re.sub("<[^>]+>", "1", path) for path, _ in served_routes() if path.startswith("/admin/")}
    paths -= {"/admin/login/", "/admin/logout/"}
    for who in "editor", "nobody":
        for path in paths:
            assert people[who].get(path).headers["Location"].startswith("/admin/login/"), path
    assert people["editor"].get("/admin/login/").status_code == 403
    assert people["nobody"].get("/admin/login/").headers["Location"] == "/login?next=%2Fadmin%2F"


async def advance(lease):
    await Executor(lease).advance()
    await close_clients()


def test_a_flow_reaches_nothing_of_another_workspace(people, ours, model, monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_SECRET_OPERATORS", "from the environment")
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", "127.0.0.1")
    reaching = {
        PRIVATE: subflow("call", PRIVATE, rows=[]),
        ours["flows"]: subflow("call", ours["flows"], rows=[]),
        "connection": llm("call", "hello", connection=PRIVATE, model="any"),
        "secret": step("http", "call", url=f"{model.url}/models", headers={"Key": "{{ secrets.Confidential }}"}),
        "OPERATORS": step("http", "call", url=f"{model.url}/models", headers={"Key": "{{ secrets.OPERATORS }}"}),
    }

    def error_of(who, node):
        made = people[who].post("/api/flows/", {"document": flow(node)}).json()["id"]
        started = people[who].post(f"/api/flows/{made}/runs/", {}).json()
        if started["status"] == "refused":
            return started["error"]
        async_to_sync(advance)(lifecycle.claim_here(started["id"], Caps()))
        return Run.objects.get(pk=started["id"]).error or None

    for named, node in reaching.items():
        assert named in error_of("stranger", node)
    assert model.headers == []
    assert [error_of("editor", node) for node in reaching.values()] == [None] * len(reaching)
