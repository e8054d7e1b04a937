"""Notices go to real sockets on loopback. A command sends its own, so most tests need no studio."""

import asyncio
import json
import logging
import re
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import psutil
import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone

from runtime.network.addresses import ALLOW_VARIABLE
from runtime.usage import Caps
from studio.asks.models import Ask
from studio.execution import lifecycle
from studio.flows.models import Flow
from studio.notifications import digests
from studio.notifications.formats import format_for
from studio.notifications.links import ADDRESS_FILE, note_serving
from studio.notifications.models import OCCASIONS, Notice, Notification
from studio.operations.retention.pruning import Pruning
from studio.runs.counts import cost_text
from studio.runs.models import Run
from studio.triggers.models import Trigger
from studio.triggers.schedules import fire_due
from studio.workers import notices
from studio.workers.runner import Runner
from studio.workspaces.models import Membership, Workspace
from tests.flows import ask, each, flow, llm, step, subflow, text
from tests.forking import ForkedProduct
from tests.mail_server import KEEP_AND_HANG_UP
from tests.model_server import Reply
from tests.product import PASSWORD, PATIENCE, eventually
from tests.web_service import Answer, WebService, redirect

CELL, KEY = "4417-private", "T0-key-in-the-path"
SAY = each(llm("say", "{{ item }}"), on_error="continue")
ASK = each(ask("check", "Is {{ item }} right?"))


@pytest.fixture
def receiver(monkeypatch):
    monkeypatch.setenv(ALLOW_VARIABLE, "127.0.0.1")
    with WebService() as receiver:
        yield receiver


@pytest.fixture
def watch(editor, receiver):
    """Publishes a flow with one notification, and gives the flow's route."""

    def watch(document, **settings):
        route = f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/"
        assert (published := editor.post(f"{route}publish/")).status_code == 200, published.text
        address = {} if "to" in settings else {"url": f"{receiver.url}/{KEY}"}
        made = editor.post(f"{route}notifications/", {"on": OCCASIONS, **address, **settings})
        assert made.status_code == 201, made.text
        return route

    return watch


def told(receiver):
    return [json.loads(request.body) for request in receiver.requests if request.method == "POST"]


def send_due():
    """One attempt at each notice that is due, as a runner makes them."""

    async def send():
        sender = notices.Sender(Q(tried_at=None) | Q(tried_at__lt=timezone.now()))
        while True:
            was_idle = not sender.attempts
            await sender.start_due()
            if was_idle and not sender.attempts:
                break
            await sender.rest()
        await sender.close()

    asyncio.run(send())


def make_due():
    Notice.objects.update(due_at=timezone.now())


def last_notices(editor, route):
    return editor.get(f"{route}notifications/").json()[0]["last_delivery"]["notices"]


def refuse_the_cell(model):
    model.answer = lambda prompt: Reply(400, f"cannot take {prompt}") if CELL in prompt else "fine"


def paused_run(editor, route):
    """A notice that nothing has tried to send."""
    run = editor.post(f"{route}runs/", {}).json()["id"]
    lifecycle.pause(run)
    return run


def test_a_notice_has_the_counts_the_cost_and_the_link_and_only_the_chosen_statuses_are_told(
    commands, watch, receiver, model
):
    refuse_the_cell(model)
    watch(SAY, on=["partial"])
    commands.run(SAY, {"rows": ["a"]})
    run = commands.run(SAY, {"rows": ["a", CELL, "b"]})
    [notice] = told(receiver)
    assert (notice["run"], notice["status"], notice["cost"]) == (run["id"], "partial", run["cost"])
    assert notice["counts"].items() >= {"total": 3, "succeeded": 2, "failed": 1}.items()
    assert notice["text"] == (
        "Run 2 of “Test flow” is partly done. 2 of 3 rows done, 1 failed. Step “say” failed. "
        f"The AI model's service did not accept it. The HTTP status was 400. http://testserver/runs/{run['id']}"
    )
    assert receiver.requests[0].headers["Idempotency-Key"] == notice["id"]


def test_a_run_that_takes_only_new_rows_says_how_many_they_are(commands, watch, receiver):
    watch(SAY)
    for rows in "ab", "abc":
        commands.run(SAY, {"rows": list(rows)}, "--reuse")
    assert "3 of 3 rows done (1 new, 2 unchanged)." in told(receiver)[1]["text"]
    assert told(receiver)[1]["counts"].items() >= {"new": 1, "unchanged": 2}.items()


def test_no_error_or_reason_is_quoted(commands, watch, receiver, model):
    receiver.answer = lambda request: Answer(request.path, 404 if request.method == "GET" else 200)
    model.answer = lambda prompt: Reply(401, f"no key for {prompt}")
    steps = {
        "The HTTP status was 404.": step("http", "get", url=receiver.url + "/{{ item }}"),
        "own code raised an error.": step("code", "own", source=f"def main():\n    raise RuntimeError('{CELL}')"),
        "Step “add” failed. A value that the flow needs is missing. http": text("add", "{{ {'a': 1}[item] + 1 }}"),
        "A model server refused its key.": llm("say", "{{ item }}"),
    }
    for said, failing in steps.items():
        watch(document := each(failing, on_error="stop") | {"name": failing["id"]})
        sheet = commands.folder / f"{CELL}.txt"
        sheet.write_text(CELL)
        run = commands.json("run", commands.file(document), "--file", f"rows={sheet}", "--name", CELL)
        assert CELL in (run["error"] or run["reason"]) and said in told(receiver)[-1]["text"]
    assert len(told(receiver)) == 4 and CELL not in str(told(receiver))


def test_trials_and_children_tell_nobody_and_the_rest_of_a_trial_does(commands, watch, receiver):
    watch(flow(llm("say", "{{ word }}"), inputs={"word": "text"}, name="Child"))
    watch(parent := each(subflow("call", "Child", word="{{ item }}")))
    trial = commands.run(parent, {"rows": ["a", "b"]}, "--trial", 1)
    assert (trial["status"], Notice.objects.count()) == ("succeeded", 0)
    whole = commands.retry(trial)
    assert [notice["run"] for notice in told(receiver)] == [whole["id"]] and Notice.objects.count() == 1


def test_a_run_that_waits_again_after_each_answer_tells_once(commands, watch, receiver):
    watch(ASK)
    run = commands.run(ASK, {"rows": ["a", "b", "c"]})
    while run["status"] == "waiting":
        notices.do_chores(timezone.now() + timedelta(days=30))
        run = commands.answer(run, "yes")
    assert [notice["status"] for notice in told(receiver)] == ["waiting", "succeeded"]
    assert "It has 1 open question." in told(receiver)[0]["text"]


def test_each_pause_is_told_and_a_cancel_is_not(commands, watch, receiver):
    watch(document := each(llm("say", "{{ item }}"), concurrency=1))
    run = commands.run(document, {"rows": list("abcd")}, "--max-tokens", 1)
    lifecycle.pause(run["id"])
    lifecycle.requeue(run["id"], Caps())
    lifecycle.pause(run["id"])
    lifecycle.cancel(run["id"])
    send_due()
    capped, by_hand = told(receiver)
    assert "reached its cap" in capped["text"] and "Someone paused it" in by_hand["text"]


def test_a_notice_is_undone_with_the_change_of_status(editor, watch):
    run = editor.post(f"{watch(flow())}runs/", {}).json()["id"]
    with transaction.atomic():
        lifecycle.pause(run)
        assert Notice.objects.count() == 1
        transaction.set_rollback(True)
    assert (Run.objects.get().status, Notice.objects.count()) == ("queued", 0)


def test_a_script_sends_its_notices_without_a_studio(product, receiver):
    product.env[ALLOW_VARIABLE] = "127.0.0.1"
    with product.serving() as server:
        route = f"/api/flows/{server.add_flow(SAY)}/notifications/"
        server.post(route, json={"on": ["succeeded"], "url": receiver.url}).raise_for_status()
    script = f"from studio.sdk import run_flow; run_flow({SAY!r}, {{'rows': ['a']}}, record=True)"
    subprocess.run([sys.executable, "-c", script], env=product.env, check=True, capture_output=True, timeout=PATIENCE)
    [notice] = told(receiver)
    assert notice["link"] == f"{server.url}/runs/{notice['run']}"


def test_a_command_tries_again_before_it_ends(commands, watch, receiver, monkeypatch):
    monkeypatch.setattr(notices, "COMMAND_SECONDS", PATIENCE)
    watch(flow())
    receiver.script(Answer(status=503))
    commands.run(flow())
    first, second = told(receiver)
    assert first == second and Notice.objects.get().state == "delivered"


def test_failed_attempts_back_off_heed_retry_after_and_end(transactional_db, editor, watch, receiver):
    paused_run(editor, route := watch(flow()))
    receiver.script(Answer(status=500), None, Answer(status=429, headers={"Retry-After": 600}), Answer(status=503))
    waits = []
    for _ in range(4):
        make_due()
        send_due()
        notice = Notice.objects.get()
        waits.append((notice.due_at - notice.tried_at).total_seconds())
    assert waits == [1, 2, 600, 8] and len({notice["id"] for notice in told(receiver)}) == 1
    [shown] = last_notices(editor, route)
    assert (shown["state"], shown["fault"]) == ("pending", "127.0.0.1 answered 503 Service Unavailable.")
    receiver.script(Answer(status=500))
    Notice.objects.update(attempts=notices.MOST_ATTEMPTS - 1, due_at=timezone.now())
    send_due()
    assert Notice.objects.get().state == "failed"


def test_a_redirect_is_not_followed_and_a_silent_receiver_is_given_up_on(
    transactional_db, editor, watch, receiver, monkeypatch
):
    paused_run(editor, route := watch(flow()))
    receiver.script(redirect(f"{receiver.url}/elsewhere", 307))
    send_due()
    [shown] = last_notices(editor, route)
    assert (len(receiver.requests), shown["state"]) == (1, "failed") and "not followed" in shown["fault"]

    monkeypatch.setattr("studio.notifications.delivery.POST_SECONDS", 0.05)
    receiver.answer = lambda request: threading.Event().wait(PATIENCE) and None
    editor.post(f"/api/notifications/{Notification.objects.get().pk}/test/")
    send_due()
    assert last_notices(editor, route)[0]["fault"] == "There was no answer within 0.05 s."


def test_each_notice_is_sent_once_however_many_senders_look(transactional_db, editor, watch, receiver):
    route = watch(flow())
    runs = [paused_run(editor, route) for _ in range(20)]
    together = threading.Barrier(4)

    def claim():
        together.wait()
        claimed = []
        while some := notices._claim_due(Q(), Counter()):
            claimed += some
        connection.close()
        return [str(notice.run_id) for notice in claimed]

    with ThreadPoolExecutor(4) as pool:
        claims = [pool.submit(claim) for _ in range(4)]
    assert sorted(run for each in claims for run in each.result()) == sorted(runs)


def test_a_slow_receivers_backlog_holds_up_no_other_notice(transactional_db, editor, watch, receiver):
    heard = threading.Event()

    def answer(request):
        heard.set() if request.path == "/quick" else heard.wait(PATIENCE)
        return Answer()

    receiver.answer = answer
    slow, quick = watch(flow()), watch(flow(), url=f"{receiver.url}/quick")
    for route in [*[slow] * 10, quick]:
        paused_run(editor, route)
    send_due()
    paths = [request.path for request in receiver.requests]
    assert len(paths) == 11 and paths.index("/quick") <= notices.POSTS_AT_ONCE


def test_a_killed_studio_loses_no_notice_and_tells_of_no_pause(product, receiver, gate):
    product.env[ALLOW_VARIABLE] = "127.0.0.1"
    killed = threading.Event()
    receiver.answer = lambda request: Answer() if killed.wait(PATIENCE) else None

    def begin(server, document):
        route = f"/api/flows/{server.add_flow(document)}/"
        server.post(f"{route}notifications/", json={"on": OCCASIONS, "url": receiver.url}).raise_for_status()
        return server.post(f"{route}runs/", json={"inputs": {"rows": ["hold"]}}).json()["id"]

    with product.serving() as server:
        going, ended = begin(server, SAY), begin(server, each(text("say", "{{ item }}")))
        gate.wait_for(1)
        eventually(lambda: receiver.requests)
        runner = server.runner
    eventually(lambda: not runner.is_running() or runner.status() == psutil.STATUS_ZOMBIE)
    killed.set()
    gate.open()
    with product.serving() as server:
        eventually(lambda: product.sql("SELECT count(*) FROM notifications_notice WHERE state = 'delivered'") == [(2,)])
    cut_short, *after = told(receiver)
    by_run = {notice["run"]: notice for notice in after}
    assert len(after) == 2 and (by_run[ended]["id"], by_run[going]["status"]) == (cut_short["id"], "succeeded")
    assert by_run[going]["link"] == f"{server.url}/runs/{going}"


def test_a_run_that_a_stopping_runner_hands_back_is_not_told_as_paused(commands, editor, watch, gate):
    route = watch(SAY)
    run = editor.post(f"{route}runs/", {"inputs": {"rows": ["hold", "b"]}}).json()["id"]

    async def stop_meanwhile():
        runner = Runner(0.01)
        working = asyncio.create_task(runner.work())
        await asyncio.to_thread(gate.wait_for, 1)
        runner.stop()
        runner.abandon_calls()
        await working

    asyncio.run(stop_meanwhile())
    assert (Run.objects.get(pk=run).status, Notice.objects.count()) == ("queued", 0)


def test_a_restored_backup_sends_none_of_its_notices(product, receiver, migrated, tmp_path):
    product.env[ALLOW_VARIABLE] = "127.0.0.1"
    receiver.answer = lambda request: Answer(status=429, headers={"Retry-After": 3600})
    with product.serving() as server:
        route = f"/api/flows/{server.add_flow(SAY)}/notifications/"
        server.post(route, json={"on": ["succeeded"], "url": receiver.url}).raise_for_status()
    product.run(SAY, {"rows": ["a"]})
    product.command("backup", archive := tmp_path / "studio.zip")
    (tmp_path / "restored").mkdir()
    restored = ForkedProduct(tmp_path / "restored", product.env["OPENAI_BASE_URL"])
    restored.copy(migrated)
    restored.env[ALLOW_VARIABLE], receiver.answer = "127.0.0.1", lambda request: Answer()
    assert restored.command("restore", archive).returncode == 0
    restored.run(SAY, {"rows": ["a"]})
    assert restored.sql("SELECT state FROM notifications_notice ORDER BY id") == [("failed",), ("delivered",)]


def scheduled(editor, route):
    return Trigger.objects.get(
        pk=editor.post(f"{route}triggers/", {"kind": "schedule", "cron": "* * * * *"}).json()["id"]
    )


def test_a_schedule_that_cannot_start_is_told_once_a_day_and_anew_after_a_run(
    transactional_db, editor, watch, receiver
):
    route = watch(each(text("say", "{{ item }}")), on=["failed"])

    def attach():
        editor.put(f"{route}attachments/rows/", {"file": SimpleUploadedFile(f"{CELL}.txt", b"a")}, format="multipart")

    def notices_after(*minutes):
        for minute in minutes:
            fire_due(first + timedelta(minutes=minute))
        return Notice.objects.count()

    attach()
    first = scheduled(editor, route).next_at
    editor.delete(f"{route}attachments/rows/")
    assert (notices_after(0, 1, 2, 600), notices_after(1440, 1441)) == (1, 2)
    attach()
    notices_after(1442)
    Run.objects.update(status="succeeded", created_at=first + timedelta(minutes=1442))
    editor.delete(f"{route}attachments/rows/")
    assert notices_after(1443, 1444) == 3
    send_due()
    notice = told(receiver)[0]
    assert (notice["run"], notice["status"], notice["trigger"]) == (None, "failed", "schedule")
    assert "no longer attached" in notice["text"] and notice["text"].endswith(f"{route[4:]}triggers")


def test_a_schedule_that_a_paused_run_holds_up_says_so_once_a_day(editor, watch):
    first = scheduled(editor, watch(flow(), on=["failed"])).next_at
    for minute in 0, 1:
        fire_due(first + timedelta(minutes=minute))
    assert not Notice.objects.exists()
    lifecycle.pause(Run.objects.get().pk)
    for minute in 2, 3, 600, 1500, 1501:
        fire_due(first + timedelta(minutes=minute))
    assert ["Run 1 is paused" in notice.content["details"][0] for notice in Notice.objects.all()] == [True, True]


def test_a_flows_name_stays_text_in_each_format(transactional_db, editor, watch, receiver):
    name = "<!channel> @everyone\n*[a](b)* & <@1>"
    route = watch(flow(name=name), url=f"{receiver.url}/slack", format="slack")
    for format in "discord", "teams":
        editor.post(f"{route}notifications/", {"on": ["paused"], "url": f"{receiver.url}/{format}", "format": format})
    link = f"http://testserver/runs/{paused_run(editor, route)}"
    send_due()
    bodies = {request.path: json.loads(request.body) for request in receiver.requests}
    slack, discord, [teams] = bodies["/slack"], bodies["/discord?wait=true"], bodies["/teams"]["attachments"]
    assert "“&lt;!channel&gt; @everyone *[a](b)* &amp; &lt;@1&gt;”" in slack["text"] and slack["mrkdwn"] is False
    assert r"“\<!channel\> \@everyone \*\[a\](b)\* & \<\@1\>”" in discord["content"]
    assert discord["allowed_mentions"] == {"parse": []}
    assert {block["type"] for block in teams["content"]["body"]} == {"RichTextBlock"}
    assert slack["text"].endswith(link) and discord["content"].endswith(link)
    assert teams["content"]["actions"][0]["url"] == link


def test_the_format_is_chosen_by_the_host():
    hosts = ["hooks.slack.com", "ptb.discord.com", "a.b.environment.api.powerplatform.com", "notdiscord.com"]
    assert [format_for(host) for host in hosts] == ["slack", "discord", "teams", "json"]


def test_a_link_follows_the_public_address_or_the_studios_new_port(transactional_db, editor, watch, receiver, settings):
    route = watch(flow())
    try:
        for served, public in ("http://localhost:80", ""), ("http://localhost:9", ""), ("", "https://studio.example"):
            note_serving(served)
            settings.PUBLIC_URL = public
            paused_run(editor, route)
            send_due()
    finally:
        (settings.HOME / ADDRESS_FILE).unlink()
    origins = [notice["link"].partition("/runs/")[0] for notice in told(receiver)]
    assert origins == ["http://testserver", "http://testserver:9", "https://studio.example"]


def test_a_private_address_is_refused_when_saved_and_at_each_attempt(
    transactional_db, editor, watch, receiver, monkeypatch
):
    paused_run(editor, route := watch(flow()))
    monkeypatch.delenv(ALLOW_VARIABLE)
    for host in "127.0.0.1", "localhost", "2130706433":
        refused = editor.post(
            f"{route}notifications/", {"on": ["failed"], "url": f"http://{host}:{receiver.server_port}"}
        )
        assert ALLOW_VARIABLE in refused.json()["fields"]["url"][0]
    send_due()
    assert ALLOW_VARIABLE in last_notices(editor, route)[0]["fault"] and not receiver.requests


def test_an_address_is_stored_encrypted_and_shown_nowhere(
    transactional_db, editor, watch, receiver, admin_client, caplog
):
    caplog.set_level(logging.INFO)
    receiver.answer = lambda request: Answer(f"No hook at {request.path}", 404)
    paused_run(editor, route := watch(flow(), url=f"{receiver.url.replace('//', f'//me:{KEY}@')}/{KEY}?key={KEY}"))
    send_due()
    assert receiver.requests[0].headers["Authorization"].startswith("Basic ") and "404" in caplog.text
    copy = editor.post(f"{route}duplicate/", {}).json()["id"]
    pages = [
        editor.get(f"{route}notifications/"),
        editor.get(route),
        editor.post(f"{route}notifications/", {"on": ["failed"], "url": f"ftp://{KEY}"}),
        *(admin_client.get(f"/admin/notifications/{model._meta.model_name}/") for model in (Notification, Notice)),
        admin_client.get(f"/admin/notifications/notification/{Notification.objects.get().pk}/change/"),
        admin_client.get(f"/admin/notifications/notice/{Notice.objects.get().pk}/change/"),
    ]
    assert [page.status_code for page in pages] == [200, 200, 400, 200, 200, 200, 200]
    stored = [*Notification.objects.values(), *Notice.objects.values()]
    assert KEY not in str([[page.text for page in pages], stored, caplog.text])
    assert editor.get(f"/api/flows/{copy}/notifications/").json() == []


@pytest.mark.parametrize(
    "body, said",
    [
        ({"on": []}, "one or more of succeeded"),
        ({"on": ["cancelled"]}, "one or more of succeeded"),
        ({"url": None}, "may not be null"),
        ({"url": "example"}, "does not start with https://"),
        ({"to": ["a@example.com"]}, 'either "url"'),
        ({"to": ["a@example.com, b@example.com"]}, "to: "),
        ({"urls": []}, 'Did you mean "url"'),
    ],
)
def test_bad_settings_are_refused_with_their_cause(editor, watch, receiver, body, said):
    refused = editor.post(f"{watch(flow())}notifications/", {"on": ["failed"], "url": receiver.url} | body)
    assert refused.status_code == 400 and said in refused.json()["error"]


def test_what_is_still_to_be_sent_follows_a_new_address_and_ends_with_its_flow(
    transactional_db, editor, watch, receiver
):
    moved, deleted, removed = (watch(flow(), format="slack") for _ in range(3))
    for route in moved, deleted, removed:
        paused_run(editor, route)
    first, _, last = (f"/api/notifications/{each.pk}/" for each in Notification.objects.all())
    assert editor.patch(first, {"url": f"{receiver.url}/new"}).json()["format"] == "slack"
    assert editor.delete(f"{deleted}?force=true").status_code == editor.delete(last).status_code == 204
    send_due()
    assert [request.path for request in receiver.requests] == ["/new"]
    Flow.with_deleted().exclude(deleted_at=None).update(deleted_at=timezone.now() - timedelta(days=2))
    assert (Pruning(0).perform().flows, Notification.objects.count(), Notice.objects.count()) == (1, 1, 1)


def test_old_notices_are_erased_but_for_the_last_and_the_unsent(transactional_db, editor, watch):
    route = watch(flow())
    runs = [paused_run(editor, route) for _ in range(3)]
    Notice.objects.exclude(run_id=runs[0]).update(state="delivered")
    notices.do_chores(timezone.now())
    assert Notice.objects.count() == 3
    notices.do_chores(timezone.now() + timedelta(days=8))
    assert {str(notice.run_id) for notice in Notice.objects.all()} == {runs[0], runs[2]}


def test_each_mail_address_has_its_own_fate(transactional_db, editor, watch, smtp):
    smtp.store()
    smtp.refuse |= {"gone@example.com": "550 5.1.1 No such user", "busy@example.com": "451 4.3.0 Later"}
    to = ["gone@example.com", "busy@example.com", "ann@example.com"]
    route = watch(flow(name="A\r\nBcc: x@example.com =?utf-8?q?=0AX:_y?="), to=to)
    run = paused_run(editor, route)
    send_due()
    assert [notice["state"] for notice in last_notices(editor, route)] == ["failed", "pending", "delivered"]
    del smtp.refuse["busy@example.com"]
    make_due()
    send_due()
    assert [mail.recipients for mail in smtp.received] == [["ann@example.com"], ["busy@example.com"]]
    mail = smtp.received[0].message
    assert mail["Subject"].startswith("Run 1 of “A Bcc: x@example.com") and not (mail["Bcc"] or mail["X"])
    assert f"/runs/{run}" in mail.get_content() and "example.com" not in str(Notification.objects.values("addresses"))


def test_a_refused_login_is_tried_once_for_all_the_mails_that_wait(transactional_db, editor, watch, smtp):
    smtp.store()
    right, smtp.password = smtp.password, "changed"
    paused_run(editor, route := watch(flow(), to=["ann@example.com", "bo@example.com"]))
    send_due()
    waiting = [(notice["attempts"], notice["fault"]) for notice in last_notices(editor, route)]
    assert waiting == [(attempts, "The mail failed: the login was refused.") for attempts in (1, 0)]
    smtp.password = right
    make_due()
    send_due()
    assert len(smtp.received) == 2


def test_mail_needs_a_connection(editor, watch):
    refused = editor.post(f"{watch(flow())}notifications/", {"on": ["failed"], "to": ["ann@example.com"]})
    assert "no mail server" in refused.json()["fields"]["to"][0]


def person(name, role="reviewer", workspace=None):
    user = User.objects.create_user(name, f"{name}@example.com")
    Membership.objects.create(workspace=workspace or Workspace.default(), user=user, role=role)
    return user


def digests_after(smtp, minutes, since=None):
    """The subject of each new mail, by the name of its recipient."""
    before = len(smtp.received)
    for _ in range(2):
        digests.write_due_digests((since or timezone.now()) + timedelta(minutes=minutes))
    send_due()
    mails = [(mail.recipients[0].partition("@")[0], mail.message["Subject"]) for mail in smtp.received[before:]]
    assert len(dict(mails)) == len(mails)
    return {name: int(re.match(r"\d+", subject)[0]) for name, subject in mails}


def test_a_person_gets_one_digest_of_the_questions_that_are_theirs(commands, smtp, client):
    smtp.store()
    for name, role in {"ann": "reviewer", "bo": "reviewer", "ed": "editor", "eve": "editor", "vi": "viewer"}.items():
        person(name, role)
    person("stranger", workspace=Workspace.objects.create(name="Other", slug="other"))
    client.force_login(person("quiet"), "django.contrib.auth.backends.ModelBackend")
    assert client.put("/api/account/digest/", {"enabled": False}, "application/json").status_code == 200

    commands.run(
        each(ask("check", "{{ item }}?"), concurrency=5), {"rows": [f"{CELL} {number}" for number in range(20)]}
    )
    commands.run(
        each(ask("check", "Well?", assignee="{{ item }}"), concurrency=2) | {"name": "Own"}, {"rows": ["ann", "ed"]}
    )
    commands.publish("Child", flow(ask("check", "Well?")))
    commands.run(each(subflow("call", "Child")) | {"name": "Parent"}, {"rows": ["a"]}, "--trial", 1)
    commands.run(ASK | {"name": "Tried"}, {"rows": ["a"]}, "--trial", 1)
    assert Ask.objects.count() == 24 and digests_after(smtp, 0) == {}
    assert digests_after(smtp, 2) == {"ann": 21, "bo": 20, "ed": 1}
    body = next(mail for mail in smtp.received if mail.recipients == ["ann@example.com"]).message.get_content()
    assert body.splitlines()[2:4] == ["“Test flow”: 20", "“Own”: 1"] and "/inbox" in body and CELL not in body
    assert digests_after(smtp, 600) == {}


def test_a_runner_writes_and_sends_digests_by_itself(commands, smtp, client, monkeypatch):
    monkeypatch.setattr(notices, "CHORE_SECONDS", 0.01)
    monkeypatch.setattr(digests, "QUIET", timedelta())
    smtp.store()
    (ann := person("ann")).set_password(PASSWORD)
    ann.save()
    login = {"username": "ann", "password": PASSWORD}
    assert (
        client.post("/api/session/", login, "application/json", headers={"Host": "studio.localhost"}).status_code == 200
    )
    commands.run(ASK, {"rows": ["a"]})

    async def send():
        sending = asyncio.create_task(notices.keep_sending(stopping := asyncio.Event()))
        await asyncio.to_thread(eventually, lambda: smtp.received)
        stopping.set()
        await sending

    asyncio.run(send())
    assert "http://studio.localhost/inbox" in smtp.received[0].message.get_content()


def test_questions_that_keep_opening_make_few_digests_and_answered_ones_none(commands, smtp):
    smtp.store()
    person("ann")
    commands.run(ASK, {"rows": ["a"]})
    first, began, mails = Ask.objects.get(), timezone.now(), {}
    for minute in range(1, 78):
        first.pk, first._state.adding = None, True
        first.save()
        Ask.objects.filter(pk=first.pk).update(created_at=began + timedelta(minutes=minute))
        if sent := digests_after(smtp, minute, began):
            mails[minute] = sent["ann"]
    assert mails == {15: 16, 75: 76}

    digests.write_due_digests(began + timedelta(days=1))
    assert Notice.pending().count() == 1
    Ask.objects.update(status="answered")
    send_due()
    assert len(smtp.received) == 2


def test_a_notice_tells_of_an_empty_list_and_of_one_mail_in_doubt_among_other_failures(commands, watch, receiver, smtp):
    smtp.store()
    send = step("email", "send", to="{{ item }}", subject="Hello", body="Hello")
    watch(document := each(send, on_error="continue") | {"name": "Mailing"})
    commands.run(document, {"rows": []})
    smtp.script("DATA", KEEP_AND_HANG_UP)
    commands.run(document, {"rows": ["x", "y", "ann@example.org"]})
    empty, doubtful = (notice["text"] for notice in told(receiver))
    assert "succeeded. Its list has no rows." in empty
    assert "not valid" in doubtful and "1 mail may have been sent." in doubtful


def test_a_cost_is_written_as_the_pages_write_it():
    costs = {0.0000123: "$0.000012", 0.0042: "$0.0042", 0.005: "$0.005", 0.0: "$0.00", 1234.567: "$1,234.57"}
    assert {cost: cost_text(cost) for cost in costs} == costs
