"""A run keeps what it began with, and deleting what is in use asks first."""

import pytest

from studio.administration.pages import list_address
from studio.connections.models import StoredConnection
from studio.runs.models import Run
from studio.secrets.models import StoredSecret
from studio.workspaces.models import Workspace
from tests.flows import ask, each, flow, llm, step, subflow, text
from tests.model_server import Reply
from tests.runtime.web_runs import http
from tests.web_service import WebService

ASK = each(llm("say", "{{ item }}"))
GATE = ask("gate", "Go?")


@pytest.fixture(autouse=True)
def own_home(settings, tmp_path):
    settings.HOME = tmp_path


@pytest.fixture
def connect(commands, editor, model, monkeypatch):
    """Adds a connection whose model has its name, and gives its route. The environment has none."""
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "LOOPSTUDIO_MODEL"):
        monkeypatch.delenv(name)

    def connect(name):
        made = editor.post("/api/connections/", {"name": name, "base_url": model.url, "default_model": name})
        return f"/api/connections/{made.json()['id']}/"

    return connect


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", "127.0.0.1")
    with WebService() as service:
        yield service


@pytest.fixture
def add_secret(commands, editor):
    secret = {"name": "CRM", "value": "tangerine", "hosts": ["127.0.0.1"]}
    return lambda: f"/api/secrets/{editor.post('/api/secrets/', secret).json()['id']}/"


def half_run(commands, document=ASK):
    run = commands.run(document, {"rows": ["a", "b"]}, "--max-tokens", 1)
    assert run["status"] == "paused", run
    return run


def resume(commands, run):
    return commands.json("resume", run["id"], "--max-tokens", 1000)


def models_called(model):
    return [request["model"] for request in model.requests]


def test_deleting_the_default_connection_asks_first_and_no_other_takes_its_place(commands, editor, model, connect):
    first, second = connect("first"), connect("second")
    run = half_run(commands)
    asked = editor.delete(first)
    assert (asked.status_code, 'Run 1 of "Test flow" has not ended' in asked.json()["error"]) == (409, True)
    assert editor.delete(f"{first}?force=true").status_code == 204
    assert 'began with connection "first", which has been deleted' in resume(commands, run)["error"]
    assert editor.delete(second).status_code == 204
    connect("third")
    again = connect("first")
    assert (resume(commands, run)["status"], models_called(model)) == ("succeeded", ["first", "first"])
    assert editor.delete(again).status_code == 204


def test_an_answered_run_whose_connection_is_gone_pauses_and_its_retry_takes_the_next(commands, editor, model, connect):
    first, _ = connect("first"), connect("second")
    run = commands.run(flow(GATE, llm("say", "x")))
    editor.delete(f"{first}?force=true")
    assert ("has been deleted" in commands.answer(run, "yes")["reason"], model.requests) == (True, [])
    assert (commands.retry(run)["status"], models_called(model)) == ("succeeded", ["second"])


@pytest.mark.parametrize("written", ["first", "{{ 'first' }}"])
def test_a_run_keeps_its_connection_and_model_through_renames(commands, editor, model, connect, written):
    first, second = connect("first"), connect("second")
    run = half_run(commands, each(llm("say", "{{ item }}", connection=written)))
    editor.patch(first, {"name": "old", "default_model": "dearer"})
    editor.patch(second, {"name": "first"})
    assert (resume(commands, run)["status"], models_called(model)) == ("succeeded", ["first", "first"])


def test_the_environment_neither_takes_over_a_run_nor_hands_one_over(commands, model, connect, monkeypatch):
    connect("stored")
    of_stored = half_run(commands)
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    monkeypatch.setenv("LOOPSTUDIO_MODEL", "own")
    resume(commands, of_stored)
    of_environment = half_run(commands)
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert "the environment's connection, which is not set here" in resume(commands, of_environment)["error"]
    assert models_called(model) == ["stored", "stored", "own"]


def test_a_connection_that_moves_to_another_server_brings_its_model(commands, editor, model, connect):
    first = connect("first")
    run = half_run(commands)
    editor.patch(first, {"base_url": model.url.replace("127.0.0.1", "localhost"), "default_model": "theirs"})
    assert (resume(commands, run)["status"], models_called(model)) == ("succeeded", ["first", "theirs"])


def test_a_run_paused_by_a_model_that_fails_for_everyone_takes_the_corrected_one(commands, editor, model, connect):
    first = connect("mistyped")
    model.answer = lambda prompt: Reply(404) if model.requests[-1]["model"] == "mistyped" else prompt
    run = commands.run(each(llm("say", "{{ item }}"), on_error="continue"), {"rows": list("abcdef")})
    editor.patch(first, {"default_model": "right"})
    assert (run["status"], resume(commands, run)["output"]) == ("paused", list("abcdef"))


@pytest.mark.parametrize("named", ["Child", "{{ 'Child' }}"])
def test_a_run_keeps_the_versions_of_its_children_and_of_theirs(commands, editor, connect, named):
    def publish(edition):
        commands.publish("Grandchild", flow(llm("say", edition)))
        commands.publish("Child", flow(subflow("call", "Grandchild"), text("both", edition + " {{ call }}")))

    first = connect("first")
    publish("old")
    run = half_run(commands, each(subflow("call", named)))
    publish("new")
    assert editor.delete(first).json()["error"].startswith('Run 1 of "Test flow" has')
    assert resume(commands, run)["output"] == ["old re: old"] * 2
    assert commands.retry(run)["output"] == ["new re: new"] * 2


def test_a_run_whose_child_flow_is_deleted_pauses_until_it_is_restored(commands, editor):
    commands.publish("Child", flow(text("say", "x")))
    run = commands.run(flow(GATE, subflow("call", "Child")))
    route = f"/api/flows/{editor.get('/api/flows/?search=Child').json()['results'][0]['id']}/"
    assert 'Run 1 of "Test flow" has not ended' in editor.delete(route).json()["error"]
    editor.delete(f"{route}?force=true")
    assert '"Child" has been deleted' in commands.answer(run, "yes")["reason"]
    editor.post(f"{route}restore/")
    assert resume(commands, run)["output"] == "x"


def test_a_run_stored_without_pins_counts_as_a_use_and_gets_them_as_it_resumes(commands, editor, connect):
    first = connect("first")
    run = half_run(commands)
    pins = Run.objects.get().pins
    Run.objects.update(pins={})
    assert editor.delete(first).status_code == 409
    assert (resume(commands, run)["status"], Run.objects.get().pins) == ("succeeded", pins)


def test_a_published_flow_is_a_use_and_a_draft_is_none(commands, editor, connect, add_secret):
    routes = connect("first"), add_secret()
    document = flow(llm("say", "x"), http("https://example.com/{{ secrets.crm }}"))
    editor.post("/api/flows/", {"document": document})
    assert [editor.delete(route).status_code for route in routes] == [204, 204]
    routes = connect("first"), add_secret()
    commands.publish("Nightly", document)
    assert {editor.delete(route).json()["error"] for route in routes} == {
        'It is used by the published version of "Nightly".'
    }
    assert editor.delete(connect("unused")).status_code == 204


def test_a_missing_secret_refuses_the_run_before_any_call(commands, model, service, add_secret):
    def run(read, **inputs):
        document = flow(llm("say", "x"), http(service.url, text=read), inputs=dict.fromkeys(inputs, "any"))
        return commands.run(document, inputs)

    assert 'no secret "CRM". Add it' in run("{{ secrets.CRM }} {{ secrets.OTHER | default('') }}")["error"]
    commands.publish("Child", flow(http(service.url, text="{{ secrets.CRM }}")))
    assert 'In flow "Child"' in commands.run(flow(subflow("call", "Child")))["error"]
    assert 'no secret "CRM"' in commands.run(flow(subflow("call", "{{ 'Child' }}")))["reason"]
    assert model.requests == service.requests == []
    for optional in "{{ secrets.CRM | default('') }}", "{{ secrets.CRM if secrets.CRM is defined else '' }}":
        assert run(optional)["status"] == "succeeded"
    assert run("{{ secrets.CRM }}", secrets={"CRM": "an input"})["status"] == "succeeded"
    add_secret()
    assert 'Did you mean "CRM"?' in run("{{ secrets.CRMS }}")["error"]


@pytest.mark.parametrize("read", ["secrets.CRM", "secrets[item]", "secrets.CRM | default('none')"])
def test_a_secret_that_goes_in_mid_run_pauses_it_and_fails_no_item(commands, editor, service, add_secret, read):
    route = add_secret()
    run = commands.run(each(GATE, http(service.url, text=f"{{{{ {read} }}}}"), on_error="continue"), {"rows": ["CRM"]})
    assert [editor.delete(route + query).status_code for query in ("", "?force=true")] == [409, 204]
    assert 'the secret "CRM", which is gone' in commands.answer(run, "yes")["reason"]
    add_secret()
    assert (resume(commands, run)["status"], [each.body for each in service.requests]) == ("succeeded", [b"tangerine"])


@pytest.mark.parametrize("kind", [StoredConnection, StoredSecret])
@pytest.mark.parametrize("from_list", [False, True])
def test_the_admin_panel_asks_first_also_about_a_use_that_began_after_its_question(
    commands, admin_client, connect, add_secret, kind, from_list
):
    connect("first"), add_secret()
    chosen = {"action": "delete_selected", "_selected_action": kind.objects.get().pk} if from_list else {}
    address = list_address(kind) + ("" if from_list else f"{kind.objects.get().pk}/delete/")
    assert 'value="Delete"' in (admin_client.post if from_list else admin_client.get)(address, chosen).text
    commands.run(flow(GATE, llm("say", "x"), http("https://example.com/{{ secrets.CRM }}")))
    asked = admin_client.post(address, chosen | {"post": "yes"}).text
    assert ("is in use. Run 1 of" in asked, 'name="force"' in asked, kind.objects.count()) == (True, True, 1)
    admin_client.post(address, chosen | {"post": "yes", "force": "yes"})
    assert kind.objects.count() == 0


MAIL = each(step("email", "send", to="{{ item }}", subject="Hello"))


@pytest.fixture
def mail_route(commands, editor, smtp):
    route = f"/api/workspaces/{Workspace.default().pk}/mail/"
    assert editor.put(route, smtp.settings).status_code == 200
    return route


def refused_login(commands, smtp):
    smtp.password = "changed"
    run = commands.run(MAIL, {"rows": ["a@example.org", "b@example.org"]})
    assert run["status"] == "paused" and "refused the login" in run["reason"], run
    return run


def test_a_run_that_paused_on_a_refused_login_goes_on_with_the_corrected_password(commands, editor, smtp, mail_route):
    run = refused_login(commands, smtp)
    editor.put(mail_route, smtp.settings | {"password": "changed"})
    assert commands.json("resume", run["id"])["status"] == "succeeded"
    assert ([each.recipients for each in smtp.received], smtp.failed_logins) == (
        [["a@example.org"], ["b@example.org"]],
        1,
    )
    assert editor.delete(mail_route).status_code == 204


def test_the_environments_mail_server_never_stands_in_for_a_deleted_one(
    commands, editor, smtp, mail_route, monkeypatch
):
    run = refused_login(commands, smtp)
    commands.publish("Mailing", MAIL)
    asked = editor.delete(mail_route)
    assert asked.status_code == 409 and "has not ended" in asked.text and "Mailing" in asked.text
    editor.delete(f"{mail_route}?force=true")
    for name, value in (smtp.environment | {"LOOPSTUDIO_SMTP_PASSWORD": "changed"}).items():
        monkeypatch.setenv(name, value)
    assert "has been deleted" in editor.post(f"/api/runs/{run['id']}/resume/").json()["error"]
    editor.put(mail_route, smtp.settings | {"password": "changed"})
    assert (commands.json("resume", run["id"])["status"], len(smtp.received)) == ("succeeded", 2)


def test_a_stored_mail_server_takes_over_a_run_that_began_with_the_environments(commands, smtp, monkeypatch):
    for name, value in smtp.environment.items():
        monkeypatch.setenv(name, value)
    run = refused_login(commands, smtp)
    smtp.store(password="changed")
    assert (commands.json("resume", run["id"])["status"], len(smtp.received)) == ("succeeded", 2)
    assert Run.objects.get().pins["mail"] == "stored"
