"""Stored connections: who may use them, and where their keys may go."""

import pytest
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from runtime.connections.connection import address_fault
from studio.connections.models import StoredConnection, models_for
from studio.encryption import KEY_FILE
from studio.workspaces.models import Membership, Workspace
from tests.flows import each, llm
from tests.model_server import ModelServer, Reply

pytestmark = pytest.mark.django_db
ROOT = "/api/connections/"
KEY = "sk-tangerine-4f9c2e71"
MODELS = {"models": ["other-model", "test-model"], "error": None}


@pytest.fixture(autouse=True)
def bare_home(monkeypatch, settings, tmp_path):
    settings.HOME = tmp_path
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "LOOPSTUDIO_MODEL"):
        monkeypatch.delenv(name, raising=False)


def member(role, workspace=None):
    user = User.objects.create(username=f"user{User.objects.count()}")
    Membership.objects.create(workspace=workspace or Workspace.default(), user=user, role=role)
    client = APIClient()
    client.default_format = "json"
    client.force_authenticate(user)
    return client


@pytest.fixture
def editor():
    return member("editor")


def add(editor, model, **settings):
    return editor.post(ROOT, {"name": "Main", "base_url": model.url, "api_key": KEY} | settings)


@pytest.fixture
def stored(editor, model):
    """The route of a connection to `model`, which insists on its key."""
    model.key = KEY
    return f"{ROOT}{add(editor, model).json()['id']}/"


def test_a_key_is_used_but_never_given_back_or_stored_in_the_clear(editor, stored, admin_client):
    assert editor.post(f"{stored}test/").json() == MODELS
    row = StoredConnection.objects.get()
    admin_page = admin_client.get(f"/admin/connections/storedconnection/{row.pk}/change/")
    admin_list = admin_client.get("/admin/connections/storedconnection/")
    for page in (editor.get(ROOT), editor.get(stored), editor.patch(stored, {"api_key": KEY}), admin_page, admin_list):
        assert "Main" in page.text and KEY[-8:] not in page.text and "gAAAA" not in page.text
    assert KEY not in str(StoredConnection.objects.values().get()) + repr(models_for(row.workspace))


def test_an_edit_keeps_the_key_and_an_empty_key_removes_it(editor, stored, model):
    editor.patch(stored, {"name": "Renamed", "base_url": model.url + "/", "requests_per_minute": 60})
    assert editor.post(f"{stored}test/").json() == MODELS
    assert editor.patch(stored, {"api_key": ""}).json()["has_key"] is False


def test_a_saved_key_never_follows_its_connection_to_another_address(editor, stored):
    with ModelServer() as other:
        moved = {"base_url": other.url}
        for refused in (editor.patch(stored, moved), editor.post(f"{stored}test/", moved)):
            assert "Enter the key again" in refused.json()["fields"]["api_key"][0]
        assert other.headers == []
        assert editor.post(f"{stored}test/", moved | {"api_key": "another"}).json() == MODELS
        assert editor.get(stored).json()["base_url"] != other.url
        assert editor.patch(stored, moved | {"api_key": "another"}).json()["base_url"] == other.url
        assert KEY not in str(other.headers)


def test_a_keyless_connection_is_not_lent_the_environments_key(editor, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
    assert editor.post(f"{ROOT}test/", {"base_url": model.url}).json() == MODELS
    assert KEY not in str(model.headers) and "org-private" not in str(model.headers)


def test_viewers_only_look_and_others_see_nothing(stored, model):
    viewer, reviewer = member("viewer"), member("reviewer")
    stranger = member("editor", Workspace.objects.create(name="Other", slug="other"))
    assert viewer.get(stored).json()["can_edit"] is False
    for client, status in ((viewer, 403), (reviewer, 404), (stranger, 404), (APIClient(), 401)):
        tries = client.patch(stored, {"name": "x"}, format="json"), client.delete(stored), client.post(f"{stored}test/")
        assert {answer.status_code for answer in tries} == {status}
    assert stranger.get(ROOT).json()["count"] == reviewer.get(ROOT).json()["count"] == 0
    assert add(stranger, model, workspace=Workspace.default().pk).status_code == add(viewer, model).status_code == 403
    assert viewer.post(f"{ROOT}test/", {"base_url": model.url}).status_code == 403
    assert viewer.post(f"{ROOT}environment/test/").status_code == reviewer.get(f"{ROOT}environment/").status_code == 403
    assert model.headers == [] and models_for(Workspace.objects.get(slug="other")).named == {}


@pytest.mark.parametrize(
    ("wrong", "field"),
    [
        ({"name": "Main"}, "name"),
        ({"name": " "}, "name"),
        ({"name": "a\0"}, "name"),
        ({"name": "{{ a }}"}, "name"),
        ({"base_url": "localhost:1/v1"}, "base_url"),
        ({"base_url": "ftp://127.0.0.1/v1"}, "base_url"),
        ({"base_url": "http://[::1/v1"}, "base_url"),
        ({"base_url": "http://ada:secret@127.0.0.1:1/v1"}, "base_url"),
        ({"base_url": "http://127.0.0.1:1/v1/chat/completions"}, "base_url"),
        ({"base_url": "http://127.0.0.999/v1"}, "base_url"),
        ({"base_url": "http://local..host/v1"}, "base_url"),
        ({"api_key": "two\nlines"}, "api_key"),
        ({"requests_per_minute": 0}, "requests_per_minute"),
        ({"tokens_per_minute": 10**12}, "tokens_per_minute"),
        ({"input_price": 1}, "output_price"),
        ({"input_price": "nan", "output_price": 1}, "input_price"),
        ({"key": "misnamed"}, "key"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(editor, stored, model, wrong, field):
    answer = add(editor, model, **{"name": "Second"} | wrong)
    assert (answer.status_code, list(answer.json()["fields"])) == (400, [field])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(401, f"Bad key {KEY}"), "refused the key"),
        (Reply(404), "most end in /v1"),
        (Reply(body="<html>Welcome</html>"), "no list of models"),
        (Reply(503, "Loading model"), "Loading model"),
        (Reply(hang_up=True), "cannot be reached"),
    ],
)
def test_a_failed_test_names_its_cause(editor, stored, model, reply, cause):
    model.models = reply
    error = editor.post(f"{stored}test/").json()["error"]
    assert cause in error and KEY not in error


def test_a_server_without_models_is_still_connected(editor, stored, model):
    model.models = Reply(body={"object": "list", "data": None})
    assert editor.post(f"{stored}test/").json() == {"models": [], "error": None}


def test_the_environment_is_the_default_and_otherwise_the_first_stored_connection(editor, stored, model, monkeypatch):
    def defaults():
        listed = [row["name"] for row in editor.get(ROOT).json()["results"] if row["is_default"]]
        return listed, models_for(Workspace.default()).default.name

    add(editor, model, name="Another")
    monkeypatch.setenv("LOOPSTUDIO_MODEL", "small")
    assert defaults() == (["Main"], "Main")
    editor.delete(stored)
    assert defaults() == (["Another"], "Another")
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    assert defaults() == ([], "environment")


def test_the_environments_connection_is_told_without_its_secrets(editor, model, monkeypatch):
    assert editor.get(f"{ROOT}environment/").json() == {"connection": None}
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    told = {"base_url": model.url, "has_key": True, "default_model": "", "fault": None}
    assert editor.get(f"{ROOT}environment/").json() == {"connection": told}
    assert editor.post(f"{ROOT}environment/test/").json() == MODELS
    monkeypatch.setenv("OPENAI_BASE_URL", model.url.replace("//", "//ada:hunter2@"))
    assert "hunter2" not in editor.get(f"{ROOT}environment/").text + editor.post(f"{ROOT}environment/test/").text


def test_a_lost_key_file_is_explained_and_entering_the_key_again_mends_it(editor, stored, settings):
    (settings.HOME / KEY_FILE).write_text("damaged")
    assert "damaged" in editor.get(stored).json()["fault"]
    assert "damaged" in editor.patch(stored, {"api_key": KEY}).json()["error"]
    (settings.HOME / KEY_FILE).unlink()
    assert "cannot be decrypted" in editor.post(f"{stored}test/").json()["error"]
    assert editor.patch(stored, {"api_key": KEY}).json()["fault"] is None


def test_every_preset_has_an_address_that_can_be_saved(editor):
    presets = editor.get(f"{ROOT}presets/").json()
    assert {preset["name"] for preset in presets} >= {"OpenAI", "Anthropic", "Azure", "Ollama"}
    assert not any(address_fault(preset["base_url"]) for preset in presets)


def test_a_run_paused_by_a_wrong_key_goes_on_once_it_is_corrected_and_no_file_holds_it(server, product):
    with ModelServer(key=KEY) as own:
        settings = {"default_model": "small", "input_price": 2, "output_price": 4, "api_key": "mistyped"}
        added = server.post(ROOT, json={"name": "Own", "base_url": own.url, **settings}).json()
        run_id = server.begin(each(llm("ask", "{{ item }}", connection="Own")), {"rows": ["a"]})
        assert 'refused the key of connection "Own"' in server.settled(run_id)["reason"]
        server.patch(f"{ROOT}{added['id']}/", json={"api_key": KEY}).raise_for_status()
        server.post(f"/api/runs/{run_id}/resume/", json={}).raise_for_status()
        run = server.settled(run_id)
    assert (run["output"], run["cost"]) == (["re: a"], pytest.approx(40e-6))
    assert [path for path in product.folder.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()] == []
