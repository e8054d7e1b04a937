import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import User
from django.urls import reverse
from rest_framework.test import APIClient

from studio.runs.models import Run
from studio.workspaces.first_account import setup_token
from studio.workspaces.models import Token, Workspace
from tests.flows import each, text

DOCUMENT = each(text("say", "<b>{{ item }}</b>")) | {"name": "<script>x</script>"}
READS = [
    "/api/flows/{flow}/",
    *(f"/api/runs/{{run}}/{part}" for part in ("", "iterations/", "steps/", "map/", "failures/")),
    *(f"/api/runs/{{run}}/{part}" for part in ("export/", "output/", "variables/")),
]
WRITES = [
    ("put", "/api/flows/{flow}/"),
    ("post", "/api/flows/{flow}/publish/"),
    ("post", "/api/flows/{flow}/runs/"),
    ("put", "/api/flows/{flow}/attachments/rows/"),
    ("delete", "/api/flows/{flow}/attachments/rows/"),
    *(("post", f"/api/runs/{{run}}/{action}/") for action in ("pause", "resume", "cancel", "retry")),
]
LOGIN = {"username": "first", "password": "a long test password"}


@pytest.fixture
def ids(editor):
    flow = editor.post("/api/flows/", {"document": DOCUMENT}).json()["id"]
    return {"flow": flow, "run": editor.post(f"/api/flows/{flow}/runs/", {"inputs": {"rows": []}}).json()["id"]}


@pytest.mark.parametrize(
    "who, read, write", [("viewer", 200, 403), ("reviewer", 404, 404), ("stranger", 404, 404), ("nobody", 401, 401)]
)
def test_each_role_reaches_only_what_it_may(member, ids, who, read, write):
    if who == "stranger":
        client = member("editor", Workspace.objects.create(name="Other", slug="other"))
    else:
        client = APIClient() if who == "nobody" else member(who)
    assert {path: client.get(path.format(**ids)).status_code for path in READS} == dict.fromkeys(READS, read)
    statuses = {route: getattr(client, route[0])(route[1].format(**ids)).status_code for route in WRITES}
    assert statuses == dict.fromkeys(WRITES, write)
    for listing in "/api/flows/", "/api/runs/":
        assert client.get(listing).json().get("count", 0) == (who == "viewer")
    new = {"document": DOCUMENT, "workspace": Workspace.default().pk}
    assert client.post("/api/flows/", new, format="json").status_code in (401, 403)
    assert Run.objects.get().status == "queued"


@pytest.mark.parametrize("path", ["/api/schema/", "/api/kinds/"])
def test_even_descriptions_need_a_login(db, path):
    assert APIClient().get(path).status_code == 401


def test_a_token_is_stored_hashed_and_dies_with_its_user(db):
    user = User.objects.create_user("script")
    token = Token.issue(user)
    client = APIClient(headers={"Authorization": f"Token {token}"})
    assert client.get("/api/flows/").status_code == 200 and token[3:20] not in str(list(Token.objects.values()))
    User.objects.update(is_active=False)
    assert client.get("/api/flows/").status_code == 401


def test_the_setup_link_works_once_and_only_whole(db):
    client, token = APIClient(), setup_token()

    def set_up(**changes):
        return client.post("/api/setup/", {"token": token, **LOGIN, **changes}, format="json").json()

    assert "not valid" in set_up(token=token[:-1])["error"]
    assert "password" in set_up(password="password")["fields"]
    assert set_up()["workspaces"] == [{"id": Workspace.default().pk, "name": "Default", "role": "editor"}]
    assert "has been used" in set_up(username="second")["error"]


def test_another_site_cannot_log_anyone_in_or_act_for_them(db):
    user = User.objects.create_superuser(**LOGIN)
    client = APIClient(enforce_csrf_checks=True)
    assert client.post("/api/session/", LOGIN, format="json").status_code == 403
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    assert client.post("/api/flows/", {"document": DOCUMENT}, format="json").status_code == 403


def test_guessing_locks_out_that_name_from_that_address_only(db):
    User.objects.create_user(**LOGIN)

    def log_in(address, **changes):
        return APIClient().post("/api/session/", LOGIN | changes, format="json", REMOTE_ADDR=address).status_code

    assert [log_in("127.0.0.2", password="wrong") for _ in range(10)] == [400] * 9 + [429]
    assert (log_in("127.0.0.2"), log_in("127.0.0.3")) == (429, 200)


def test_every_admin_page_opens_and_shows_text_as_text(ids, client, editor):
    user = User.objects.create_superuser(**LOGIN)
    Token.issue(user)
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    pages = []
    for model in filter(admin.site.is_registered, apps.get_models()):
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        pages.append(reverse(f"{name}_changelist"))
        pages += [reverse(f"{name}_change", args=[thing.pk]) for thing in model.objects.all()[:1]]
    assert f"/admin/runs/run/{ids['run']}/change/" in pages
    for page in pages:
        response = client.get(page)
        assert response.status_code == 200 and "<script>x" not in response.text and "<b>{{" not in response.text, page
        assert editor.get(page).status_code == 302
