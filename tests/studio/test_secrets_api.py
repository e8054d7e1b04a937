"""Stored secrets: who may change them, and which runs get them."""

import pytest

from studio.encryption import KEY_FILE
from studio.secrets.models import StoredSecret, secrets_for
from studio.workspaces.models import Workspace
from tests.flows import each, flow, text
from tests.runtime.web_runs import http
from tests.web_service import WebService

ROOT = "/api/secrets/"
VALUE = "tangerine-4f9c2e71"
NEW = {"name": "NEW", "value": "a", "hosts": ["*"]}


@pytest.fixture(autouse=True)
def own_home(settings, tmp_path):
    settings.HOME = tmp_path


@pytest.fixture
def stored(editor):
    made = editor.post(ROOT, {"name": "CRM", "value": VALUE, "hosts": ["API.example.com", "*.bücher.example"]})
    return f"{ROOT}{made.json()['id']}/"


@pytest.fixture
def elsewhere(db):
    return Workspace.objects.create(name="Other", slug="other")


def opened(workspace=None):
    return secrets_for(workspace or Workspace.default()).named


def test_a_value_reaches_runs_but_is_never_given_back_or_stored_in_the_clear(editor, stored, admin_client):
    assert (opened()["CRM"].value, opened()["CRM"].hosts) == (VALUE, ("api.example.com", "*.xn--bcher-kva.example"))
    admin = [f"/admin/secrets/storedsecret/{page}" for page in ("", f"{StoredSecret.objects.get().pk}/change/")]
    pages = [
        editor.get(ROOT),
        editor.get(stored),
        editor.patch(stored, {"value": VALUE}),
        *map(admin_client.get, admin),
    ]
    for page in pages:
        assert "CRM" in page.text and VALUE[-8:] not in page.text and "gAAAA" not in page.text
    assert VALUE not in str(StoredSecret.objects.values().get()) + repr(opened())


@pytest.mark.parametrize(
    "hosts, status",
    [(["*"], 400), (["api.example.com", "mine.example"], 400), (["*.example.com"], 400), (["a.bücher.example"], 200)],
)
def test_more_hosts_get_a_secret_only_from_someone_who_knows_it(editor, stored, hosts, status):
    assert editor.patch(stored, {"hosts": hosts}).status_code == status
    assert editor.patch(stored, {"hosts": hosts, "value": "new"}).status_code == 200


@pytest.mark.parametrize(
    "field, value",
    [("name", "CRM"), ("name", "1st"), ("value", " "), ("hosts", ["https://a.test"]), ("hosts", []), ("host", "a")],
)
def test_a_mistake_is_reported_at_its_field(editor, stored, field, value):
    assert list(editor.post(ROOT, NEW | {field: value}).json()["fields"]) == [field]


def test_a_full_workspace_takes_no_more_but_its_secrets_can_be_changed(editor, stored, monkeypatch):
    monkeypatch.setattr("studio.workspaces.credentials.MOST_OF_A_KIND", 1)
    assert "at most 1 secrets" in editor.post(ROOT, NEW).json()["error"]
    assert editor.patch(stored, {"value": "a"}).status_code == 200


@pytest.mark.parametrize("who, read, write", [("viewer", 200, 403), ("reviewer", 404, 404), ("stranger", 404, 404)])
def test_only_a_workspaces_editors_change_its_secrets(member, stored, elsewhere, who, read, write):
    client = member("editor", elsewhere) if who == "stranger" else member(who)
    assert (client.get(stored).status_code, client.get(ROOT).json()["count"]) == (read, who == "viewer")
    assert (client.patch(stored, {"value": "a"}).status_code, client.delete(stored).status_code) == (write, write)
    assert client.post(ROOT, NEW | {"workspace": Workspace.default().pk}).status_code == 403


def test_the_environment_serves_the_default_workspace_only(editor, member, stored, elsewhere, monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_SECRET_MAIL", "from outside")
    monkeypatch.setenv("LOOPSTUDIO_SECRET_CRM", "replaced")
    assert {name: secret.value for name, secret in opened().items()} == {"CRM": VALUE, "MAIL": "from outside"}
    assert editor.get(f"{ROOT}environment/").json()["names"] == ["CRM", "MAIL"]
    assert opened(elsewhere) == {} and member("editor", elsewhere).get(f"{ROOT}environment/").json()["names"] == []


def test_a_secret_whose_key_file_is_lost_says_so_and_can_be_entered_again(editor, stored, tmp_path):
    (tmp_path / KEY_FILE).unlink()
    assert "cannot be decrypted" in editor.get(stored).json()["fault"]
    assert editor.patch(stored, {"value": VALUE}).json()["fault"] is None


def test_the_editor_offers_secrets_by_name_to_http_steps_only(editor, stored):
    document = flow(http("https://api.example.com"), text("say", ""))
    scope = f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/scope/"

    def offered(node):
        return [name["expression"] for name in editor.post(scope, {"document": document, "node": node}).json()["names"]]

    assert (offered("call"), offered("say")) == (["secrets.CRM"], ["call", "call.body", "call.status", "call.headers"])


def test_an_echoed_secret_is_in_no_file_of_the_studio(product):
    product.env |= {"LOOPSTUDIO_SECRET_CRM": VALUE, "LOOPSTUDIO_HTTP_ALLOW": "127.0.0.1"}
    with WebService() as service:
        step = http(service.url + "/{{ secrets.CRM }}", output_file="{{ item }}.json", output_variable="reply")
        run = product.run(each(step, concurrency=2), {"rows": ["a", "b"]})
    assert [request.path for request in service.requests] == [f"/{VALUE}"] * 2
    assert (run["variables"]["reply"]["body"]["path"], len(run["files"])) == ("/~secret.CRM~", 2)
    assert not any(VALUE.encode() in path.read_bytes() for path in product.home.rglob("*") if path.is_file())


def test_a_new_secret_needs_its_hosts_and_an_older_one_can_still_get_a_new_value(editor, stored):
    assert "type * to allow" in editor.post(ROOT, {"name": "NEW", "value": "a"}).json()["fields"]["hosts"][0]
    assert editor.post(ROOT, NEW).status_code == 201 and opened()["NEW"].may_go_to("any.test")
    StoredSecret.objects.update(hosts=[])
    assert editor.patch(stored, {"value": "new"}).json()["hosts"] == []


def test_the_environment_gives_a_secrets_hosts_too(editor, monkeypatch):
    for name, hosts in {"MAIL": "API.a.test, *.b.test", "BAD": "https://a.test"}.items():
        monkeypatch.setenv(f"LOOPSTUDIO_SECRET_{name}", VALUE)
        monkeypatch.setenv(f"LOOPSTUDIO_HOSTS_{name}", hosts)
    shown = editor.get(f"{ROOT}environment/").json()
    assert shown["hosts"]["MAIL"] == ["api.a.test", "*.b.test"]
    assert "LOOPSTUDIO_HOSTS_BAD must list hosts" in shown["faults"]["BAD"] == opened()["BAD"].defect
