"""A mail goes only on an approval that still stands, and a reviewer's edits are not lost on the way."""

import json
from contextlib import suppress

import pytest
from django.core.management import call_command

from studio.runs.models import Run
from tests.flows import ask, each, flow, loop, step, subflow, text
from tests.web_service import Answer, WebService

ROWS = [{"name": name, "email": f"{name}@example.org"} for name in ("ann", "bob")]
FORM = {"type": "object", "properties": {"subject": {"type": "string"}}, "required": ["subject"]}
SEND = step("email", "send", to="{{ item.email }}", subject="{{ gate.subject }}", body="Hello")
WIRES = ["each:body -> gate", "gate:approve -> send", "gate:reject -> each", "send -> each"]


def gate(wording="For"):
    suggestion = {"subject": wording + " {{ item.name }}"}
    return ask("gate", "Send?", schema=FORM, suggestion=suggestion, exits=["approve", "reject"])


def with_rows(document, rows=ROWS):
    document["nodes"][0]["config"]["inputs"]["rows"] = {"type": "list", "default": rows}
    return document


def reviewed(wording="For", then=SEND, rows=ROWS):
    return with_rows(each(gate(wording), then, edges=WIRES, on_error="continue", concurrency=4), rows)


@pytest.fixture
def desk(commands, editor, smtp):
    """One flow in the editor, whose runs go as far as they can after each thing that is done."""
    smtp.store()

    class Desk:
        address = ""

        def save(self, document):
            if self.address:
                revision = editor.get(self.address).json()["revision"]
                assert editor.put(self.address, {"document": document, "revision": revision}).status_code == 200
            else:
                self.address = f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/"

        def start(self, action, **body):
            started = editor.post(f"{action if '/' in action else self.address + action}/", body)
            assert started.status_code in (200, 202), started.text
            return started.json() if body.get("dry_run") else self.advance(started.json())

        def advance(self, run):
            Run.objects.filter(pk=run["id"]).update(supervised=False)
            return commands.json("resume", run["id"])

        def asks(self, run):
            found = editor.get("/api/asks/", {"run": run["id"]}).json()["results"]
            return sorted(found, key=lambda each: json.dumps(each["item"]))

        def answer(self, run, *replies):
            """A subject approves with it, and None rejects."""
            for question, reply in zip(self.asks(run), replies, strict=False):
                body = {"answer": {"subject": reply}} if reply else {"exit": "reject"}
                assert editor.post(f"/api/asks/{question['id']}/answer/", body).status_code == 200
            return self.advance(run)

        def approve_all(self, run):
            answered = editor.post(
                "/api/asks/answer/", {"ids": [each["id"] for each in self.asks(run)], "exit": "approve"}
            )
            self.advance(run)
            return [each["error"] for each in answered.json()["refused"]]

        def status(self, run):
            return Run.objects.get(pk=run["id"]).status

        def outcomes(self, run):
            return [row["mail"] for row in editor.get(f"/api/runs/{run['id']}/rows/").json()["results"]]

        @property
        def subjects(self):
            return sorted(mail.message["Subject"] for mail in smtp.received)

    return Desk()


def test_a_fresh_start_names_and_cancels_the_run_that_waits(desk, editor):
    desk.save(reviewed())
    first = desk.start("run-all")
    assert editor.post(f"{desk.address}run-all/", {"afresh": True}).status_code == 409
    assert desk.status(first) == "waiting"
    again = desk.start("run-all", afresh=True, cancel_earlier=True)
    desk.save(reviewed("Better for"))
    named = desk.start("run-all", afresh=True, dry_run=True)["replaces"]
    assert named == [{"id": again["id"], "number": 2, "status": "waiting", "questions": 2}]
    last = desk.start("run-all", afresh=True)
    assert [(desk.status(run), desk.asks(run)) for run in (first, again)] == [("cancelled", [])] * 2
    desk.approve_all(last)
    assert desk.subjects == ["Better for ann", "Better for bob"]


def test_a_run_that_was_kept_waiting_is_cancelled_by_the_next_run_all_and_a_programs_is_not(desk):
    desk.save(reviewed())
    programs = desk.start("runs")
    desk.start("runs")
    kept = desk.start("run-all")
    desk.save(reviewed("Better for"))
    beside = desk.start("run-all", afresh=True, cancel_earlier=False)
    assert desk.status(kept) == "waiting"
    desk.start("run-all")
    assert [desk.status(run) for run in (programs, kept, beside)] == ["waiting", "cancelled", "cancelled"]


@pytest.mark.parametrize(
    ("wording", "later", "holds"),
    [
        ("For", {"reuse": True}, True),
        ("Better for", {"reuse": True}, True),
        ("For", {}, True),
        ("Another campaign for", {}, False),
        ("For", {"reuse": True, "trial": 2}, False),
    ],
)
def test_a_row_that_a_later_run_has_rejected_cannot_be_approved_in_an_older(desk, wording, later, holds):
    desk.save(reviewed())
    first = desk.start("runs")
    desk.save(reviewed(wording))
    desk.answer(desk.start("runs", **later), None)
    person = Run.objects.get(pk=first["id"]).started_by.username
    why = f"{person} has rejected this row in the later run 2, so this copy can only be rejected."
    assert [each["obstacle"] for each in desk.asks(first)] == [why if holds else None, None]
    assert desk.approve_all(first) == [why] * holds
    assert desk.subjects == ["For ann", "For bob"][holds:]
    assert desk.answer(first, None)["status"] == "succeeded"


@pytest.mark.parametrize("had_mail_step", [True, False])
def test_a_trials_answer_sends_no_real_mail_and_is_filled_in_for_the_full_run(desk, had_mail_step):
    desk.save(reviewed() if had_mail_step else reviewed(then=text("send", "x")))
    trial = desk.start("trials")
    assert {(each["in_trial"], each["is_before_mail"]) for each in desk.asks(trial)} == {(True, had_mail_step)}
    desk.answer(trial, "test test asdf", "For bob")
    desk.save(reviewed())
    again = desk.start("trials")
    assert desk.outcomes(again) == ["shown"] * 2
    assert desk.start("run-all", dry_run=True)["calls"] == {"gate": 2}

    run = desk.start("run-all")
    ann, bob = desk.asks(run)
    assert (desk.subjects, ann["in_trial"], ann["suggestion"]) == ([], False, {"subject": "test test asdf"})
    assert ann["earlier"].items() >= {"in_trial": True, "is_edited": True, "draft": {"subject": "For ann"}}.items()
    assert not bob["earlier"]["is_edited"]
    assert ["written in a trial" in each for each in desk.approve_all(run)] == [True]
    assert desk.outcomes(desk.answer(run, None)) == ["rejected", "sent"]
    assert desk.outcomes(desk.start("run-all")) == ["rejected", "sent_earlier"]
    assert desk.subjects == ["For bob"]


def test_a_flow_without_mail_keeps_its_trials_answers(desk):
    desk.save(reviewed(then=text("send", "{{ gate.subject }}")))
    desk.answer(desk.start("trials"), "Mine", None)
    run = desk.start("run-all")
    assert (run["status"], desk.outcomes(run)) == ("succeeded", [None, None])


def test_a_trial_of_the_question_alone_knows_that_mail_follows(desk):
    desk.save(reviewed())
    assert [each["is_before_mail"] for each in desk.asks(desk.start("trials", node="gate", item=[0]))] == [True]


@pytest.mark.parametrize("in_child", ["question", "mail"])
def test_a_trials_answer_sends_no_mail_across_a_child_flow(desk, commands, in_child):
    question = ask("gate", "Subject for {{ item.name }}?", schema=FORM)
    if in_child == "question":
        commands.publish("Child", flow(question, inputs={"item": "any"}))
        steps = subflow("gate", "Child", item="{{ item }}"), SEND
    else:
        commands.publish("Child", flow(SEND, inputs={"item": "any", "gate": "any"}))
        steps = question, subflow("send", "Child", item="{{ item }}", gate="{{ gate }}")
    desk.save(with_rows(each(*steps), ROWS[:1]))
    assert desk.answer(desk.start("trials"), "test")["status"] == "succeeded"
    run = desk.start("run-all")
    assert [each["suggestion"] for each in desk.asks(run)] == [{"subject": "test"}]
    desk.answer(run, "Real")
    assert desk.start("run-all")["status"] == "succeeded"
    assert desk.subjects == ["Real"]


@pytest.mark.parametrize(("cells", "begins_with"), [({}, "Edited"), ({"name": "anna"}, "For anna")])
def test_a_mended_row_keeps_the_reviewers_edit_of_the_same_draft(desk, editor, cells, begins_with):
    # Both have the same draft, and each must get her own edit.
    desk.save(reviewed(rows=[{"name": "ann", "email": "ann@a"}, {"name": "ann", "email": "ann@b"}]))
    run = desk.answer(desk.start("run-all"), "Edited", "For the other")
    address = f"/api/runs/{run['id']}"
    saved = editor.put(
        f"{address}/edit/?loop=each&index=0", {"item": {"name": "ann", "email": "ann@a.example.org"} | cells}
    )
    assert saved.status_code == 200, saved.text
    retry = desk.start(f"{address}/retry")
    assert [each["earlier"] is None for each in desk.asks(retry)] == [bool(cells)]
    assert desk.approve_all(retry) == []
    assert desk.subjects == [begins_with]


def test_the_drawer_of_a_fetched_row_leads_to_a_retry_that_fetches_again(desk, editor, monkeypatch):
    with WebService() as web:
        monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", "127.0.0.1")
        rows = [ROWS[0], {"name": "bob", "email": "bob@example"}]
        web.answer = lambda request: Answer(body=rows)
        send = step("email", "send", to="{{ item.email }}", subject="{{ item.name }}", body="Hello")
        sending = loop("each", "{{ sheet.body }}", send, on_error="continue")
        desk.save(flow(step("http", "sheet", url=web.url), sending))
        address = f"/api/runs/{desk.start('run-all')['id']}"
        rows[1] = ROWS[1]
        drawer = editor.get(f"{address}/edit/?loop=each&index=1").json()
        assert "a plain retry keeps the list" in drawer["obstacle"]
        assert drawer["fetched_by"] == editor.get(f"{address}/since/").json()["fetching"] == ["sheet"]
        retry = desk.start(f"{address}/retry", fresh=drawer["fetched_by"])
        assert retry["status"] == "succeeded", retry["reason"]
    assert desk.subjects == ["ann", "bob"]


@pytest.mark.parametrize("command", ["run", "batch"])
def test_a_command_warns_before_it_mails(commands, smtp, capfd, command):
    smtp.store()
    send = step("email", "send", to="{{ email }}", subject="Hello", body="Hello")
    given = [commands.file(ROWS)] if command == "batch" else ["--set", "email=ann@example.org"]
    with suppress(SystemExit):
        call_command(command, str(commands.file(flow(send, inputs={"email": "any"}))), *map(str, given))
    said = capfd.readouterr().err
    assert said.index(f'Warning: step "send" sends {len(smtp.received)} mail') < said.index("The run ended")
