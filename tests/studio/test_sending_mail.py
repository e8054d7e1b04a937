"""The Send email step against a real mail server: a row is mailed once, and by no trial."""

import json
import signal
from collections import Counter

import pytest

from studio.sdk import run_flow
from tests.flows import ask, each, flow, llm, loop, step, subflow, text
from tests.mail_server import HANG_UP, KEEP_AND_HANG_UP, SAY_NOTHING, SENDER
from tests.product import eventually
from tests.sample_files import pdf

ROWS = [{"name": name, "email": f"{name}@example.org"} for name in ("ann", "bob", "cy")]
EVERYONE = {row["email"]: 1 for row in ROWS}
NOBODY = {}


def email(id="send", to="{{ item.email }}", subject="Hello", **settings):
    return step("email", id, to=to, subject=subject, **{"body": "Dear {{ item.name }}"} | settings)


def mailing(*before, after=(), **settings):
    return each(*before, email(**settings), *after, on_error="continue")


def mailed(smtp):
    return Counter(address for mail in smtp.received for address in mail.recipients)


def errors(run):
    return [each["error"] for each in run["variables"]["loop_errors"]]


def test_a_retry_mails_no_row_again_whatever_has_changed(mailer, smtp, model):
    def document(prompt, subject, check, id="send"):
        after = [text("check", check)]
        return mailing(llm("draft", prompt), id=id, subject=subject, body="{{ draft }}", after=after)

    first = mailer.run(document("Greet {{ item.name }}", "Monday", "{{ item.missing }}"), {"rows": ROWS})
    assert len(errors(first)) == 3
    smtp.password = "another"
    smtp.store(password="another", sender="other@example.com")
    edited = document("Thank {{ item.name }}", "Tuesday", "{{ post.message_id }} {{ post.subject }}", id="post")
    retry = mailer.retry(first, edited, None, "--fresh", "each", "--fresh", "post")
    assert [row[-1] for row in map(list, map(dict.values, retry["output"]))] == [
        f"{mail.message['Message-ID']} Monday" for mail in smtp.received
    ]
    later = errors(mailer.run(edited, {"rows": ROWS}, "--reuse"))
    assert len(later) == 3 and all("may have replaced" in error for error in later)
    assert mailed(smtp) == EVERYONE
    # A run that reuses nothing is another mailing, whose mails a reader's program must not take for copies.
    mailer.run(edited, {"rows": ROWS})
    assert len({mail.message["Message-ID"] for mail in smtp.received}) == 6


def test_each_row_and_each_step_has_its_own_mail_to_one_address(mailer, smtp):
    smtp.script("DATA", None, "550 5.7.1 Not this one")
    first = mailer.run(mailing(to="boss@example.org"), {"rows": [ROWS[0]] * 3})
    assert len(smtp.received) == 2
    notice = email("notice", to="boss@example.org", subject="Notice")
    run = mailer.retry(first, mailing(notice, to="boss@example.org", subject="Reworded"))
    assert run["status"] == "succeeded"
    assert Counter(mail.message["Subject"] for mail in smtp.received) == {"Hello": 2, "Reworded": 1, "Notice": 3}


@pytest.mark.parametrize("is_recorded", [True, False])
def test_no_guardrail_or_attempt_of_a_loop_sends_again(mailer, smtp, monkeypatch, is_recorded):
    for name, value in smtp.environment.items():
        monkeypatch.setenv(name, value)
    send = email(guardrail="{{ output.subject == 'Other' }}", max_retries=2)
    smtp.script("DATA", KEEP_AND_HANG_UP)
    document = each(send, on_error="continue", max_retries=2, guardrail="{{ false }}")
    run = mailer.run(document, {"rows": ROWS}) if is_recorded else run_flow(document, {"rows": ROWS})
    assert run["status"] == "failed"
    assert mailed(smtp) == EVERYONE


def test_a_child_flow_that_is_run_again_sends_nothing_again(mailer, smtp):
    mailer.publish("Mailer", flow(email(), inputs={"item": "any", "day": "any"}))

    def document(day, **policies):
        return each(subflow("child", "Mailer", item="{{ item }}", day=day, policies=policies), on_error="continue")

    smtp.script("DATA", "550 5.7.1 Not this one")
    rows = [ROWS[0], *ROWS]
    first = mailer.run(document(1, guardrail="{{ false }}"), {"rows": rows})
    assert mailed(smtp) == EVERYONE
    second = mailer.retry(first, document(2, guardrail="{{ false }}", max_retries=1), None, "--fresh", "child")
    assert mailer.retry(second, document(3))["status"] == "succeeded"
    assert mailed(smtp) == EVERYONE | {"ann@example.org": 2}


def test_a_mail_in_doubt_fails_its_row_until_a_person_says_what_became_of_it(mailer, smtp, editor):
    smtp.script("DATA", KEEP_AND_HANG_UP, HANG_UP)
    first = mailer.run(document := mailing(), {"rows": ROWS})
    later = mailer.run(document, {"rows": ROWS}, "--reuse")
    retry = mailer.retry(later, None, None, "--fresh", "send")
    assert mailed(smtp) == {"ann@example.org": 1, "cy@example.org": 1}
    address = f"/api/runs/{retry['id']}/unconfirmed-mails/"
    kept, lost = (each["message_id"] for each in editor.get(address).json())
    assert kept == smtp.received[0].message["Message-ID"]
    for run in first, later, retry:
        assert ["may have been sent" in error for error in errors(run)] == [True, True]
        assert kept in errors(run)[0] and lost in errors(run)[1]

    assert editor.post(address, {"message_ids": [kept], "arrived": True}).status_code == 204
    assert editor.post(address, {"message_ids": [kept], "arrived": False}).status_code == 400
    assert mailer.retry(retry, None, None, "--send-again", lost)["status"] == "succeeded"
    assert mailed(smtp) == EVERYONE
    assert smtp.received[-1].message["Message-ID"] == lost
    assert editor.get(address).json() == []
    # The first run reuses nothing, and yet must not send what a later one has sent in its place.
    assert mailer.retry(first)["status"] == "succeeded"
    assert mailed(smtp) == EVERYONE


def test_a_mail_whose_answer_comes_too_late_is_not_sent_again(mailer, smtp):
    smtp.hold()
    # A timeout that comes earlier, on a busy machine, only leads to another attempt.
    run = mailer.run(mailing(timeout=0.5, max_retries=100), {"rows": ROWS[:1]})
    assert "may have been sent" in errors(run)[0] and "no result within 0.5 s" in errors(run)[0]
    eventually(lambda: smtp.received)
    mailer.retry(run)
    assert len(smtp.received) == 1


def test_what_the_server_puts_off_is_tried_again_under_one_message_id(mailer, smtp, monkeypatch):
    offered, handle = [], smtp.handle_DATA

    async def note(server, session, envelope):
        offered.extend(line for line in envelope.content.splitlines() if line.startswith(b"Message-ID"))
        return await handle(server, session, envelope)

    monkeypatch.setattr(smtp, "handle_DATA", note)
    smtp.script("RCPT", HANG_UP)
    smtp.script("DATA", *["451 4.3.0 Later"] * 3)
    first = mailer.run(mailing(max_retries=2), {"rows": ROWS[:1]})
    assert "Later" in errors(first)[0]
    assert mailer.retry(first)["status"] == "succeeded"
    assert (len(smtp.received), len(offered), len(set(offered))) == (1, 4, 1)


def test_a_refused_login_pauses_the_run_and_fails_no_row(mailer, smtp):
    smtp.password = "changed"
    run = mailer.run(each(email(), concurrency=3), {"rows": ROWS})
    assert (run["status"], run["loops"]["each"]["failed"], smtp.failed_logins) == ("paused", 0, 1)
    assert "login" in run["reason"]
    smtp.store(password="changed")
    assert mailer.json("resume", run["id"])["status"] == "succeeded"
    assert mailed(smtp) == EVERYONE


def test_the_connection_paces_mail_across_runs(mailer, smtp, monkeypatch):
    waits = []

    async def wait(attempt, seconds):
        waits.append(seconds)
        attempt.control.halt("It would wait.")
        attempt.control.check()

    monkeypatch.setattr("runtime.context.Attempt.wait", wait)
    smtp.store(messages_per_minute=4)
    assert [mailer.run(mailing(), {"rows": ROWS})["status"] for _ in range(2)] == ["succeeded", "paused"]
    assert len(smtp.received) == 4 and waits


def test_no_cell_adds_a_recipient_or_a_header(mailer, smtp):
    evil = "eve@example.net"
    smtp.refuse["gone@example.org"] = "550 5.1.1 No such user"
    good = {"to": "ann@example.org", "cc": "", "name": "Ann", "user": "bob", "subject": "Hi", "more": ""}
    wrong = [
        {"to": f"ann@example.org, {evil}"},
        {"to": f"ann@example.org\r\nBcc: {evil}"},
        {"to": ["ann@example.org", evil]},
        {"to": f"ann@example.org> <{evil}"},
        {"to": "ann"},
        {"to": 7},
        {"cc": f"cy@example.org;{evil}"},
        {"cc": ["cy@example.org", evil]},
        {"cc": "gone@example.org"},
        {"user": f"{evil}, bob"},
        {"user": f"x <{evil}> (bob"},
        {"more": "cy@example.org;nobody"},
        {"subject": "x" * 1001},
    ]
    texts = [f'Doe, "J" <{evil}>', f"Hi\r\nBcc: {evil}", "=?utf-8?q?Hi=0D=0ABcc=3A_eve?=", "Zoë, " + "é" * 90]
    fine = [{"name": each, "subject": each} for each in texts] + [{"more": "cy@example.org; di@example.org;"}]
    to = "{{ item.name }} <{{ item.to }}>, {{ item.user }}@example.org; {{ item.more | split(';') }}"
    document = mailing(to=to, cc="{{ item.cc }}", subject="{{ item.subject }}", body=".\n{{ item.subject }}")
    run = mailer.run(document, {"rows": [good | change for change in wrong + fine]})

    assert [each["index"] for each in run["variables"]["loop_errors"]] == list(range(len(wrong)))
    assert mailed(smtp) == {"ann@example.org": 5, "bob@example.org": 5, "cy@example.org": 1, "di@example.org": 1}
    for written, mail in zip(texts, smtp.received, strict=False):
        message, as_line = mail.message, written.replace("\r\n", " ")
        assert "Bcc" not in message and "Cc" not in message
        assert message["Subject"] == as_line
        assert [each.addr_spec for each in message["To"].addresses] == mail.recipients
        assert message["To"].addresses[0].display_name.replace(" ", "") == as_line.replace(" ", "")
        assert message.get_content().splitlines() == [".", *written.splitlines()]
    assert "nobody to send it to" in errors(mailer.run(mailing(), {"rows": [{"name": "", "email": " "}]}))[0]


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ({"to": ""}, '"to" is empty'),
        ({"cc": "{{ item.email }}, boss"}, '"boss" is not a mail address'),
        ({"attachments": "/etc/passwd"}, "not a name or a path"),
        ({"body": "{{ secrets.key }}"}, "Only the settings of an HTTP request can read secrets"),
    ],
)
def test_what_is_wrong_as_written_is_said_before_a_run(editor, settings, fault):
    problems = editor.post("/api/flows/", {"document": mailing(**settings)}).json()["problems"]
    assert [fault in each["message"] for each in problems if each["severity"] == "error"] == [True]


def test_files_and_pages_are_attached_up_to_a_size(mailer, smtp, monkeypatch):
    file = mailer.file(content := pdf("One", "Two"), ".pdf")
    name = "=?utf-8?q?a=0Ab?=\r\nX: ü.bin"
    renamed = {"$file": "{{ item.file['$file'] }}", "name": name, "type": "message/rfc822"}
    document = mailing(to="ann@example.org", body="", attachments=["{{ item.file }}", renamed, ""])
    arguments = "run", mailer.file(document), "--file", f"rows={file}", "--read-as", "pages"
    assert mailer.json(*arguments)["status"] == "succeeded"
    page, whole = smtp.received[1].message.iter_attachments()
    assert page.get_filename().endswith(" page 2.pdf") and page.get_content_type() == "application/pdf"
    assert page.get_content().startswith(b"%PDF") and page.get_content() != whole.get_content()
    assert whole.get_content() == content
    assert whole.get_filename() == "=_utf-8?q?a=0Ab?= X: ü.bin" and "X" not in whole
    monkeypatch.setattr("runtime.steps.email.MOST_ATTACHED_BYTES", len(whole.get_content()))
    assert "attachments are larger" in errors(mailer.json(*arguments))[0]
    assert len(smtp.received) == 2


def test_a_rejected_row_and_a_failed_one_are_not_mailed(mailer, smtp):
    gate = ask("gate", "Send?", suggestion="{{ draft }}", exits=["approve", "reject"])
    wires = ["each:body -> draft", "draft -> gate", "gate:approve -> each", "gate:reject -> each"]
    later = loop("later", "{{ each }}", email(body="{{ item.draft }}"), on_error="continue")
    draft = text("draft", "{{ 1 / item.n }}")
    document = each(draft, gate, edges=wires, collect="row", on_error="continue", then=[later])
    run = mailer.run(document, {"rows": [row | {"n": n} for n, row in enumerate(ROWS)]})
    mailer.answer(mailer.json("answer", run["id"], "--reject"), "Fine")
    assert mailed(smtp) == {"cy@example.org": 1}


def test_a_trial_needs_no_connection_and_never_counts_as_sent(commands, smtp, editor):
    commands.publish("Mailer", flow(email(subject="Child"), inputs={"item": "any"}))
    commands.publish("Picker", flow(subflow("inner", "{{ 'Mailer' }}", item="{{ item }}"), inputs={"item": "any"}))
    children = (subflow(name.lower(), name, item="{{ item }}") for name in ("Mailer", "Picker"))
    document, rows = mailing(after=children), [*ROWS, {"name": "x", "email": "x"}]
    assert "no mail server" in commands.run(document, {"rows": rows})["error"]
    trial = commands.run(document, {"rows": rows}, "--trial", "4")
    assert [mail["status"] for row in trial["output"][:3] for mail in row.values()] == ["only shown"] * 9
    assert '"x" is not a mail address' in errors(trial)[0]

    smtp.store()
    child = editor.get(f"/api/runs/?parent={trial['id']}").json()["results"][0]
    assert commands.retry(child)["output"]["status"] == "only shown"
    again = commands.retry(trial, None, None, "--trial", "2")
    assert mailed(smtp) == NOBODY
    commands.retry(again)
    assert mailed(smtp) == dict.fromkeys(EVERYONE, 3)


def test_the_editor_warns_of_what_run_all_sends_and_a_trial_mails_only_the_person_trying(product, smtp):
    product.env |= smtp.environment
    document = mailing(cc="boss@example.org")
    document["nodes"][0]["config"]["inputs"]["rows"] = {"type": "list", "default": ROWS}
    with product.serving() as server:
        flow = f"/api/flows/{server.add_flow(document)}"

        def start(action, **body):
            return server.settled(server.post(f"{flow}/{action}/", json=body).raise_for_status().json()["id"])

        def warned(action):
            return [each["mail"] for each in server.post(f"{flow}/{action}/", json={"dry_run": True}).json()["changes"]]

        assert warned("trials") == []
        start("trials")
        assert mailed(smtp) == NOBODY
        for _ in range(2):
            assert start("trials", node="send", item=[1], mail_to_me=True)["status"] == "succeeded"
        assert mailed(smtp) == {"admin@example.com": 2}
        assert b"example.org" not in smtp.received[0].content and b"Dear bob" in smtp.received[0].content
        assert warned("run-all") == [{"sender": SENDER, "per_minute": 60_000, "count": 3, "is_exact": True}]
        assert [mail["status"] for mail in start("run-all")["output"]] == ["sent"] * 3
        assert warned("run-all") == []
        start("run-all")
    assert mailed(smtp) == EVERYONE | {"admin@example.com": 2, "boss@example.org": 3}


@pytest.mark.parametrize(("command", "is_in_doubt"), [("AUTH", False), ("RCPT", False), ("DATA", True)])
def test_a_killed_run_sends_every_mail_that_it_had_not_handed_over_and_no_other(product, smtp, command, is_in_doubt):
    product.env |= smtp.environment
    if is_in_doubt:
        smtp.hold(after=1)
    else:
        smtp.script(command, *[None] * (command == "RCPT"), SAY_NOTHING)
    process, run_id = product.begin(each(email(), concurrency=3, on_error="continue"), {"rows": ROWS})
    with process:
        smtp.wait_until_held()
        process.kill()
    smtp.release()
    run = product.json("resume", run_id)
    assert [smtp.received[1].message["Message-ID"] in error for error in errors(run)] == [True] * is_in_doubt
    assert mailed(smtp) == EVERYONE


def test_an_orderly_stop_lets_the_mail_in_flight_finish(product, smtp):
    product.env |= smtp.environment
    smtp.hold()
    process, run_id = product.begin(each(email(), concurrency=3), {"rows": ROWS})
    with process:
        smtp.wait_until_held()
        process.send_signal(signal.SIGTERM)
        process.stderr.readline()
        smtp.release()
        assert json.loads(process.communicate()[0])["status"] == "paused"
    assert product.json("resume", run_id)["status"] == "succeeded"
    assert mailed(smtp) == EVERYONE
