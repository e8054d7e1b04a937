"""Requests that SQLite's one writer keeps apart, and that PostgreSQL lets overlap."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from rest_framework.test import APIClient

from studio.asks.models import Ask
from studio.execution.starting.run_requests import RunRequest, record
from studio.flows.models import Attachment, Flow
from studio.runs.models import Run, Signal
from studio.secrets.models import StoredSecret
from studio.triggers.models import Trigger
from studio.triggers.schedules import times_after
from studio.workspaces.invitations import setup_token
from studio.workspaces.models import Invitation, Workspace
from tests.flows import ask, each, flow
from tests.product import eventually

pytestmark = pytest.mark.django_db(transaction=True)

PASSWORD = "a long test password"


def overlapping(model, *requests):
    """Their statuses. Each begins when the one before has got as far as it can without writing to that table."""

    def sent(request):
        with closing(connection):
            return request().status_code

    with ThreadPoolExecutor(len(requests)) as pool, transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"LOCK TABLE {model._meta.db_table} IN SHARE MODE")
        statuses = []
        for request in requests:
            statuses.append(pool.submit(sent, request))
            waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
            eventually(lambda: cursor.execute(waiting).fetchone()[0] == len(statuses))  # noqa: B023
    return [status.result() for status in statuses]


def joining(path, token, username):
    return partial(APIClient().post, path, {"token": token, "username": username, "password": PASSWORD}, format="json")


def test_the_setup_link_makes_one_administrator():
    assert overlapping(User, *(joining("/api/setup/", setup_token(), name) for name in ("ann", "bo"))) == [200, 400]


@pytest.mark.parametrize("second", ["ann", "ANN"])
def test_two_invited_people_cannot_take_one_name(second):
    def invited(name):
        key = Invitation(workspace=Workspace.default(), role="viewer").issue_key()
        return joining("/api/invitation/accept/", key, name)

    assert overlapping(User, invited("ann"), invited(second)) == [200, 400]


def test_a_double_click_in_the_panel_saves_once(admin_user):
    def click():
        browser = Client()
        browser.force_login(admin_user, "django.contrib.auth.backends.ModelBackend")
        return partial(browser.post, "/admin/secrets/storedsecret/add/", typed)

    typed = {"workspace": Workspace.default().pk, "name": "CRM", "value": "a value", "hosts": "*"}
    assert overlapping(StoredSecret, click(), click()) == [302, 200]


def test_a_change_to_a_secret_neither_undoes_another_nor_brings_a_deleted_one_back(member):
    first, second = member("editor"), member("editor")
    made = first.post("/api/secrets/", {"name": "CRM", "value": "leaked", "hosts": ["*"]})
    secret = f"/api/secrets/{made.json()['id']}/"
    rename = partial(second.patch, secret, {"name": "SALES"})
    assert overlapping(StoredSecret, partial(first.patch, secret, {"value": "new"}), rename) == [200, 200]
    assert [(each.name, each.opened().value) for each in StoredSecret.objects.all()] == [("SALES", "new")]
    assert overlapping(StoredSecret, partial(first.delete, secret), rename) == [204, 404]


def test_changes_to_a_schedule_add_up_and_one_that_comes_too_late_finds_it_gone(member):
    first, second = member("editor"), member("editor")
    published = Flow.begin(Workspace.default(), flow())
    published.publish()
    made = first.post(f"/api/flows/{published.pk}/triggers/", {"kind": "schedule", "cron": "0 0 1 1 *"})
    address = f"/api/triggers/{made.json()['id']}/"
    move = partial(second.patch, address, {"time_zone": "Asia/Tokyo"})
    assert overlapping(Trigger, partial(first.patch, address, {"cron": "0 0 1 7 *"}), move) == [200, 200]
    schedule = Trigger.objects.get()
    assert schedule.next_at == next(times_after(schedule.created_at, "0 0 1 7 *", "Asia/Tokyo"))
    assert overlapping(Trigger, partial(first.delete, address), move) == [204, 404]


def test_two_people_who_answer_the_same_runs_in_opposite_orders_do_not_deadlock(commands, member):
    runs = [commands.run(each(ask("ok", "?"), concurrency=2), {"rows": [1, 2]}) for _ in range(2)]
    (a1, a2), (b1, b2) = ([question["id"] for question in run["asks"]] for run in runs)
    answers = [
        partial(member("editor").post, "/api/asks/answer/", {"ids": ids, "answer": "y"}) for ids in ([a1, b1], [b2, a2])
    ]
    assert overlapping(Signal, *answers) == [200, 200]
    assert Ask.objects.filter(status="answered").count() == 4


@pytest.mark.parametrize(
    "routes", [("run-all", "run-all"), ("retry", "retry"), ("retry", "run-all"), ("run-all", "retry")]
)
def test_two_requests_to_go_on_from_one_run_start_one(admin_user, routes):
    stored = Flow.begin(Workspace.default(), flow())
    earlier = record(RunRequest(stored.draft, {}), stored)
    Run.objects.update(status="cancelled")

    def request(route):
        client = APIClient()
        client.force_authenticate(admin_user)
        return partial(
            client.post, f"/api/runs/{earlier.pk}/retry/" if route == "retry" else f"/api/flows/{stored.pk}/run-all/"
        )

    assert overlapping(Run, *map(request, routes)) == [202, 409]


def test_a_run_is_refused_if_a_file_is_attached_as_it_starts(admin_user):
    stored, clients = Flow.begin(Workspace.default(), each(ask("ok", "Well?"))), [APIClient(), APIClient()]
    for client in clients:
        client.force_authenticate(admin_user)
    file = {"file": SimpleUploadedFile("rows.txt", b"a")}
    attach = partial(clients[0].put, f"/api/flows/{stored.pk}/attachments/rows/", file, format="multipart")
    run = partial(
        clients[1].post, f"/api/flows/{stored.pk}/run-all/", {"revision": 1, "inputs": {"rows": []}}, format="json"
    )
    assert overlapping(Attachment, attach, run) == [200, 409]
