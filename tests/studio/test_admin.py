import html
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import timedelta

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from rest_framework.test import APIClient

from studio.administration.admin.runs import RunAdmin
from studio.administration.pages import address_of, list_address
from studio.asks.models import Ask
from studio.connections.models import StoredConnection
from studio.flows.models import Flow
from studio.mail.models import StoredMailConnection
from studio.notifications.models import Notification
from studio.notifications.outbox import tell_of_test
from studio.runs.models import Call, Iteration, PassRow, Run
from studio.secrets.models import StoredSecret
from studio.triggers.models import Trigger
from studio.workspaces.models import Invitation, Token, Workspace
from tests.flows import ask, each, flow, llm, subflow, text
from tests.model_server import Reply
from tests.product import PATIENCE

MARKUP = "<script>x</script>"
KEY = "sk-never-shown"


@pytest.fixture
def operator(db, client):
    client.force_login(User.objects.create_superuser("operator"), "django.contrib.auth.backends.ModelBackend")
    return client


def act(operator, action, thing):
    chosen = {"action": action, "_selected_action": thing.pk, "own_page": 1}
    return operator.post(list_address(type(thing)), chosen, follow=True).text


def add(operator, model, **fields):
    return operator.post(f"{list_address(model)}add/", fields, follow=True)


def shown_once(response):
    return re.search(r'id="once" readonly value="([^"]+)"', response.text)[1]


def test_every_page_opens_without_reading_items_and_shows_text_as_text(commands, operator):
    document = each(ask("check", MARKUP + "\0\ud800")) | {"name": MARKUP}
    commands.publish(MARKUP, document)
    commands.run(document, {"rows": [1]})
    here = Workspace.default()
    Token(user=User.objects.get(), name=MARKUP).issue_key()
    Invitation(note=MARKUP, workspace=here, role="viewer").issue_key()
    Trigger(workspace=here, flow=Flow.objects.get(), kind="webhook", fault=MARKUP).issue_key()
    StoredConnection.objects.create(workspace=here, name=MARKUP, base_url="http://127.0.0.1:1/v1")
    StoredSecret.objects.create(workspace=here, name="CRM")
    StoredMailConnection.objects.create(workspace=here, host=MARKUP, port=587, sender=MARKUP)
    tell_of_test(Notification.objects.create(workspace=here, flow=Flow.objects.get(), host=MARKUP, addresses=[""]))

    pages = ["/admin/", "/admin/usage/", "/admin/runs/run/?q=no+id&origin=Trials", "/admin/flows/flow/?deleted=no"]
    for model in filter(admin.site.is_registered, apps.get_models()):
        pages += [list_address(model), *map(address_of, model.objects.all()[:1])]
    assert len(pages) == 4 + 2 * 14 + 1, "each kind of thing but lockouts has one to show"
    pages += re.findall(r'<li><a href="([^"]+)"><strong>', operator.get("/admin/").text.replace("&amp;", "&"))
    with CaptureQueriesContext(connection) as queries:
        for page in pages:
            response = operator.get(page)
            assert response.status_code == 200 and MARKUP not in response.text, page
    large = [model._meta.db_table for model in (Iteration, Call, PassRow)]
    assert not [query for query in queries if any(table in query["sql"] for table in large)]


def test_a_flow_reads_as_an_outline_even_with_errors(operator):
    document = each(text("say", "Hi {{ item }}"))
    document["nodes"].append({"id": "lost", "kind": "teleport", "parent": "lost"})
    page = operator.get(address_of(Flow.begin(Workspace.default(), document))).text
    words = " ".join(re.sub("<[^>]+>", " ", page[page.index('<ol class="outline">') : page.index("<details")]).split())
    assert "each loop body → say mode linked" in words
    assert "say template → next item text Hi {{ item }} lost teleport" in words


def test_a_failed_run_is_retried_once_and_a_waiting_one_is_cancelled(commands, operator, model):
    model.answer = lambda prompt: Reply(400, "refused") if prompt == "2" else "fine"
    failed = Run.objects.get(pk=commands.run(each(llm("a", "{{ item }}")), {"rows": [1, 2]})["id"])
    commands.retry({"id": failed.pk}, None, None, "--trial", 1)
    assert "retried as" in act(operator, "retry", failed)
    assert "retried already" in act(operator, "retry", failed)
    retry = Run.objects.get(retry_of__retry_of=failed, trial=None)
    assert (retry.status, retry.supervised, retry.started_by.username) == ("queued", True, "operator")
    assert "cannot be cancelled" in act(operator, "cancel", failed)

    waiting = Run.objects.get(pk=commands.run(flow(ask("check", "Well?")))["id"])
    operator.post(address_of(Ask.objects.get()), {"assigned_to": User.objects.get().pk})
    assert Ask.objects.get().assignee == "operator"
    act(operator, "cancel", waiting)
    assert (Run.objects.get(pk=waiting.pk).status, Ask.objects.get().status) == ("cancelled", "withdrawn")


def test_a_double_click_on_retry_starts_one_run(commands, operator, monkeypatch):
    run = Run.objects.get(pk=commands.run(flow())["id"])
    together, checked = threading.Barrier(2, timeout=PATIENCE), RunAdmin.act_on_each
    monkeypatch.setattr(RunAdmin, "act_on_each", lambda *arguments: (together.wait(), checked(*arguments))[1])

    def click(_):
        browser = Client()
        browser.cookies = deepcopy(operator.cookies)
        act(browser, "retry", run)
        connection.close()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(click, range(2)))
    assert Run.objects.filter(retry_of=run).count() == 1


def test_a_button_of_something_that_has_gone_leads_to_the_list(operator):
    assert "Select run" in act(operator, "retry", Run())


@pytest.mark.one_machine
def test_filters_and_ids_that_the_database_cannot_take_are_refused_in_words(operator):
    for query in {"id__in": "9" * 30}, {"created_at__gte": "0001-01-01T00:00+14:00"}:
        assert "cannot be read" in operator.get(list_address(Token, **query), follow=True).text
    assert "at most 100 words" in operator.get(list_address(Run, q="a " * 1200), follow=True).text
    assert (
        "cannot be read"
        in operator.post(list_address(Run), {"action": "retry", "_selected_action": "x"}, follow=True).text
    )


def test_a_flows_page_names_its_latest_versions_and_leads_to_the_rest(operator):
    edited = Flow.begin(Workspace.default(), flow())
    for number in range(12):
        edited.version_of(flow(name=f"Edit {number}"))
    page = operator.get(address_of(edited)).text
    assert re.findall(r">version (\d+)<", page) == [str(number) for number in range(12, 2, -1)]
    assert "12 flow versions" in operator.get(re.search('"([^"]+)">all versions', page)[1]).text


def test_the_questions_of_a_deleted_flow_are_left_out(commands, operator):
    for name in "Kept", "Gone":
        commands.run(flow(ask("check", "Well?"), name=name))
    Flow.objects.filter(name="Gone").update(deleted_at=timezone.now())
    page = operator.get(list_address(Ask)).text
    assert "Run 1 of Kept" in page and "Gone" not in page


def test_usage_counts_a_child_once_in_its_parents_flow(commands, operator):
    commands.publish("Child", flow(llm("a", "hello")))
    commands.run(each(subflow("call", "Child")) | {"name": "Parent"}, {"rows": [1, 2, 3]})
    Run.objects.update(cost=0.25)
    commands.run(flow(llm("a", "hello"), name="Unpriced"))

    def table(period):
        rows = re.findall(r'<th scope="row">.*?</tr>', operator.get("/admin/usage/", {"period": period}).text, re.S)
        return [re.sub("<[^>]+>", " ", row).split() for row in rows]

    assert table("week") == [
        ["Default", "2", "40", "20", "$0.25", "1", "0"],
        ["Parent", "1", "30", "15", "$0.25", "0", "0"],
        ["Unpriced", "1", "10", "5", "unknown", "1", "0"],
    ]
    assert table("last") == []


def test_each_link_in_the_usage_table_lists_the_runs_that_its_line_counts(commands, operator):
    def links(period):
        page = operator.get("/admin/usage/", {"period": period}).text
        lines = re.findall(r'<th scope="row"><a href="([^"]+)">(\w+)</a></th>\s*<td>(\d+)', page)
        return {
            name: (int(runs), operator.get(html.unescape(url)).context["cl"].result_count) for url, name, runs in lines
        }

    commands.publish("Child", flow(text("a", "hello")))
    parent = each(subflow("call", "Child")) | {"name": "Parent"}
    commands.run(parent, {"rows": [1, 2]})
    Run.objects.update(created_at=timezone.now().replace(day=1) - timedelta(days=10))
    commands.run(parent, {"rows": [3]})
    for period, runs in ("month", 1), ("last", 1), ("week", 1), ("all", 2):
        assert links(period) == {"Default": (runs, runs), "Parent": (runs, runs)}
    commands.run(flow(text("a", "hello"), name="Gone"))
    Flow.objects.filter(name="Gone").update(deleted_at=timezone.now())
    assert links("all") == {"Parent": (2, 2)}


def test_a_connections_key_is_write_only_and_asked_for_again_when_its_address_changes(operator, model):
    fields = {"workspace": Workspace.default().pk, "name": "Team", "base_url": model.url}
    model.key = KEY
    add(operator, StoredConnection, **fields, api_key=KEY)
    stored = StoredConnection.objects.get()
    assert KEY not in operator.get(address_of(stored)).text + stored.encrypted_key
    assert "it works" in act(operator, "test", stored)

    moved = fields | {"base_url": "http://127.0.0.1:1/v1"}
    assert "Enter the key again" in operator.post(address_of(stored), moved).text
    assert KEY not in operator.post(address_of(stored), moved | {"api_key": KEY, "input_price": 1}).text
    other = Workspace.objects.create(name="Other", slug="other")
    operator.post(address_of(stored), fields | {"name": "Renamed", "workspace": other.pk})
    stored.refresh_from_db()
    assert (stored.name, stored.base_url, stored.opened().api_key) == ("Renamed", model.url, KEY)
    assert stored.workspace == Workspace.default()
    assert "already exists" in add(operator, StoredConnection, **fields | {"name": "Renamed"}).text


def test_a_secret_is_write_only_and_asked_for_again_when_more_hosts_may_have_it(operator):
    fields = {"workspace": Workspace.default().pk, "name": "CRM", "hosts": "API.example.com, b.example.com"}
    assert "required" in add(operator, StoredSecret, **fields).text
    add(operator, StoredSecret, **fields, value=KEY)
    stored = StoredSecret.objects.get()
    page = operator.get(address_of(stored)).text
    assert KEY not in page and 'value="api.example.com, b.example.com"' in page
    assert "Enter the value again" in operator.post(address_of(stored), fields | {"hosts": "*"}).text
    assert "type * to allow" in operator.post(address_of(stored), fields | {"hosts": "", "value": KEY}).text
    operator.post(address_of(stored), fields | {"hosts": "b.example.com"})
    opened = StoredSecret.objects.get().opened()
    assert (opened.value, opened.hosts) == (KEY, ("b.example.com",))


def test_a_token_is_shown_once_and_revoked_by_deleting_it(operator):
    key = shown_once(add(operator, Token, user=User.objects.get().pk, name="Backup"))
    script, token = APIClient(headers={"Authorization": f"Token {key}"}), Token.objects.get()
    assert script.get("/api/flows/").status_code == 200
    assert key not in operator.get(address_of(token)).text + str(operator.cookies)
    operator.post(f"{list_address(Token)}{token.pk}/delete/", {"post": "yes"})
    assert script.get("/api/flows/").status_code == 401


def test_triggers_are_made_and_switched_off_by_the_studios_rules(operator):
    published = Flow.begin(Workspace.default(), flow())
    published.publish()
    fields = {"flow": published.pk, "enabled": "on", "time_zone": "UTC", "per_minute": 60}
    address = shown_once(add(operator, Trigger, **fields, kind="webhook"))
    assert APIClient().post(address).status_code == 202
    assert "Bad hour" in add(operator, Trigger, **fields, kind="schedule", cron="0 25 * * *").text
    added = add(operator, Trigger, **fields, kind="schedule", cron="0 * * * *")
    assert "start of every hour (UTC)" in added.text
    schedule = Trigger.objects.exclude(next_at=None).get()
    assert dict(Trigger.objects.values_list("kind", "reuse")) == {"schedule": True, "webhook": False}
    act(operator, "switch_off", schedule)
    assert not Trigger.objects.exclude(next_at=None).exists()


def test_a_triggers_inputs_are_strict_json_and_any_text_in_them_survives_the_page(operator):
    published = Flow.begin(Workspace.default(), flow())
    published.publish()
    fields = {"flow": published.pk, "kind": "webhook", "time_zone": "UTC", "per_minute": 60}
    for written, said in ('{"n": NaN}', "not a number"), ("[" * 5000, "levels deep"), ("[1]", "dictionary"):
        assert said in add(operator, Trigger, **fields, inputs=written).text
    add(operator, Trigger, **fields, inputs=r'{"n": "é\u0000\ud800"}')
    page = address_of(Trigger.objects.get())
    shown = html.unescape(re.search("<textarea[^>]*>(.*?)</textarea>", operator.get(page).text, re.S)[1])
    assert operator.post(page, fields | {"inputs": shown}).status_code == 302
    assert Trigger.objects.get().inputs == {"n": "é\0\ud800"}


def test_only_a_workspace_without_flows_can_be_deleted(operator):
    used, empty = (Workspace.objects.create(name=name, slug=name) for name in ("used", "empty"))
    Flow.begin(used, flow())
    for workspace, status in (used, 403), (empty, 302):
        assert operator.post(f"{list_address(Workspace)}{workspace.pk}/delete/", {"post": "yes"}).status_code == status


def test_an_administrator_cannot_shut_themselves_out_or_lose_the_default_workspace(operator):
    no_roles = {"memberships-TOTAL_FORMS": 0, "memberships-INITIAL_FORMS": 0}
    me, default = User.objects.get(), Workspace.default()
    assert operator.post(address_of(me), {"username": "boss", **no_roles}).status_code == 302
    assert operator.post(address_of(default), {"name": "Ours", "slug": "ours", **no_roles}).status_code == 302
    assert User.objects.filter(username="boss", is_superuser=True, is_active=True).exists()
    assert Workspace.default().name == "Ours"
    for thing in me, default:
        assert operator.post(f"{list_address(type(thing))}{thing.pk}/delete/", {"post": "yes"}).status_code == 403


def test_a_webhooks_address_is_replaced_only_after_asking_and_not_again_by_a_reload(operator):
    published = Flow.begin(Workspace.default(), flow())
    published.publish()
    webhook = Trigger(workspace=published.workspace, flow=published, kind="webhook")
    old = f"/api/hooks/{webhook.issue_key()}/"
    asking = act(operator, "replace_address", webhook)
    assert "stops working at once" in asking and APIClient().post(old).status_code == 202
    confirmed = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', asking))
    new = shown_once(operator.post(list_address(Trigger), confirmed))
    assert "replaced already" in operator.post(list_address(Trigger), confirmed, follow=True).text
    assert [APIClient().post(address).status_code for address in (old, new)] == [404, 202]


def test_reloading_the_page_that_shows_a_key_makes_no_second_one(operator):
    fields = {"user": User.objects.get().pk, "name": "Backup"}
    assert shown_once(add(operator, Token, **fields, csrfmiddlewaretoken="first page"))
    assert "sent before" in add(operator, Token, **fields, csrfmiddlewaretoken="first page").text
    assert shown_once(add(operator, Token, **fields, csrfmiddlewaretoken="second page"))
    assert Token.objects.count() == 2
