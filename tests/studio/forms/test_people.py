"""What one person has sent, been answered or had corrected on a form is nobody else's."""

import pytest

from studio.runs.models import Run
from tests.flows import ask, each, flow, llm, loop, step, subflow

MAIL = step("email", "send", to="{{ item.email }}", subject="News", body="{{ message }}")
SAY = llm("say", "{{ item.note }}")
ROW = "id,email,note\n1,cy@example.com,hello\n"


def with_message(*body):
    return flow(loop("each", "{{ rows }}", *body), inputs={"rows": "list", "message": "text"})


@pytest.mark.parametrize("in_child", [False, True])
def test_each_persons_mail_is_sent_once_whatever_the_others_have_sent(form_of, member, commands, smtp, in_child):
    smtp.store()
    commands.publish("Child", flow(MAIL, inputs={"item": "object", "message": "text"}))
    sending = subflow("call", "Child", item="{{ item }}", message="{{ message }}") if in_child else MAIL
    form = form_of(with_message(sending), reuse=True)
    ann, bob = form.runner, member("runner")
    for form.runner, message in (ann, "From Ann"), (bob, "From Bob"), (ann, "From Ann"):
        run = form.run(form.entries(ROW, message=message))
        assert run["status"] == "succeeded"
        assert ("Bob" if form.runner is ann else "Ann") not in str(form.sheet(run))
    assert [each.message.get_content().strip() for each in smtp.received] == ["From Ann", "From Bob"]


def test_anothers_row_with_the_same_key_neither_takes_an_answer_nor_sends_a_row_again(form_of, member, smtp):
    smtp.store()
    mail = step("email", "send", to="{{ item.email }}", subject="{{ item.note }}", body="Hi")
    form = form_of(each(mail, ask("check", "Refund {{ item.id }}?"), key="{{ item.id }}"), reuse=True)
    ann, bob = form.runner, member("runner")
    first = form.run(form.entries(ROW))
    [question] = form.editor.get("/api/asks/", {"run": first["id"]}).json()["results"]
    form.editor.post(f"/api/asks/{question['id']}/answer/", {"answer": "Ann was off sick"})
    form.finish()

    form.runner = bob
    assert form.run(form.entries(ROW.replace("hello", "mine")))["status"] == "waiting"
    form.runner = ann
    assert "Ann was off sick" in form.sheet(form.run(form.entries(ROW)))[1]
    assert [each.message["Subject"] for each in smtp.received] == ["hello", "mine"]


def test_results_and_corrections_stay_with_their_person_also_in_an_editors_retry(form_of, member, model):
    form = form_of(each(SAY), attached={"rows": ROW}, reuse=True)
    ann, editor = form.runner, form.editor
    first = form.run(form.entries(ROW))
    address = f"/api/runs/{first['id']}/"
    assert editor.post(f"{address}corrections/", {"index": 0, "node": "say", "value": "For Ann"}).status_code == 201
    for retry in {"draft": True}, {"inputs": {"rows": [{"id": "1", "note": "hello"}]}}:
        assert editor.post(f"{address}retry/", retry).status_code == 202
        form.finish()
    assert len(model.requests) == 1

    own = editor.post(f"{form.flow}run-all/", {}).json()
    form.finish()
    assert len(model.requests) == 2 and Run.objects.get(pk=own["id"]).retry_of is None
    assert "For Ann" not in editor.get(f"/api/runs/{own['id']}/rows/").text

    form.runner = member("runner")
    assert form.check(entries := form.entries(ROW))["estimate"]["reused"] == 0
    assert form.sheet(form.run(entries))[1][3] == "re: hello" and len(model.requests) == 3
    form.runner = ann
    assert form.check(entries := form.entries(ROW))["estimate"]["reused"] == 1
    assert form.sheet(form.run(entries))[1][3] == "For Ann" and len(model.requests) == 3


def test_a_run_waits_only_for_the_same_persons(form_of, member):
    form = form_of(each(SAY), reuse=True)
    first, second = (form.start(form.entries(content)).json()["id"] for content in (ROW, ROW + "2,,bye\n"))
    form.runner = member("runner")
    theirs = form.start(form.entries(ROW)).json()["id"]
    ahead = [[str(run.pk) for run in Run.objects.get(pk=id).runs_ahead()] for id in (second, theirs)]
    assert ahead == [[first], []]


def test_schedules_and_webhooks_are_said_to_share_what_has_been_sent(form_of, smtp):
    smtp.store()
    forms = form_of(with_message(MAIL)), form_of(with_message(SAY))
    [warning], none = (form.editor.get(f"{form.flow}triggers/").json()["reuse_warnings"]["shared"] for form in forms)
    assert "whatever inputs they give" in warning and none == []
