"""Who sees a question, and what it shows them."""

from importlib import import_module
from unittest.mock import ANY

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from studio.administration.pages import address_of, list_address
from studio.asks.models import Ask
from studio.workspaces.models import Membership, Workspace
from tests.flows import ask, each, flow, llm, loop, step, text
from tests.model_server import Reply

STORED = import_module("studio.asks.migrations.0004_stored_questions")
STAFF = [{"name": "A", "salary": 111111}, {"name": "B", "salary": 222222}]
EVERYONE = text("everyone", "{{ rows }}")
BODY = text("draft", "Review {{ item.name }}"), ask("gate", "Approve?")


def person(name, role="reviewer"):
    user = User.objects.create_user(name, is_superuser=role == "administrator")
    if not user.is_superuser:
        Membership.objects.create(workspace=Workspace.default(), user=user, role=role)
    client = APIClient()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def inbox(client):
    return client.get("/api/asks/").json()["results"]


def shown(question):
    return [draft["node"] for draft in question["drafts"]]


@pytest.mark.parametrize(
    "steps",
    [
        [EVERYONE, loop("each", "{{ rows }}", *BODY)],
        [loop("teams", 1, EVERYONE, loop("each", "{{ rows }}", *BODY))],
    ],
)
def test_a_question_shows_only_its_item_and_the_steps_of_its_own_iteration(commands, steps):
    commands.run(flow(*steps, inputs={"rows": "list"}), {"rows": STAFF})
    [question] = inbox(person("ann"))
    assert (question["item"], shown(question), "222222" in str(question)) == (STAFF[0], ["draft"], False)


def test_a_variable_that_gathers_the_items_is_no_draft_now_or_in_a_stored_question(commands):
    gather = step("set", "gather", values={"seen": "{{ (seen | default([])) + [item] }}"})
    note = step("set", "note", values={"name": "{{ item.name }}"})
    run = commands.run(
        flow(EVERYONE, loop("each", "{{ rows }}", gather, note, *BODY), inputs={"rows": "list"}), {"rows": STAFF}
    )
    commands.answer(run, "yes")
    ann = person("ann")
    [question] = inbox(ann)
    assert (shown(question), "111111" in str(question)) == (["draft", "note"], False)

    leaks = [{"node": node, "title": node, "kind": "set", "output": STAFF} for node in ("gather", "everyone")]
    reply = {"status": 200, "headers": {"set-cookie": "private"}, "body": "hi"}
    Ask.objects.filter(pk=question["id"]).update(drafts=question["drafts"] + leaks, item=[reply])
    STORED.trim_drafts(apps, None)
    assert inbox(ann) == [question | {"item": [{"status": 200, "body": "hi"}], "draft_key": ANY}]


def test_a_reply_shows_no_headers_as_an_item_or_in_a_loops_output(commands, model, monkeypatch):
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", "127.0.0.1")
    model.models = Reply(body={"total": 3}, headers={"Set-Cookie": "session=private"})
    pages = loop("pages", 1, step("http", "fetch", url=f"{model.url}/models"), collect="last")
    commands.run(flow(pages, ask("all", "Right?", wait=False), loop("each", "{{ pages }}", ask("one", "Right?"))))
    questions = inbox(person("ann"))
    assert questions[1]["item"]["body"] == {"total": 3} and "private" not in str(questions)


def test_a_question_follows_its_person_through_a_rename_and_so_do_the_runs_later_ones(commands):
    ann = person("ann")
    run = commands.run(each(ask("gate", "{{ item }}?", assignee="Ann")), {"rows": ["a", "b"]})
    User.objects.update(username="anna")
    newcomer = person("ann")
    assert ([each["assignee"] for each in inbox(ann)], inbox(newcomer)) == (["anna"], [])
    commands.answer(run, "yes")
    assert ([each["question"] for each in inbox(ann)], inbox(newcomer)) == (["b?"], [])


def test_stored_questions_find_their_assignees(commands):
    ann, other = person("ann"), person("other")
    commands.run(each(ask("gate", "{{ item }}"), concurrency=3), {"rows": ["ann", "ANN", "nobody"]})
    for stored in Ask.objects.all():
        Ask.objects.filter(pk=stored.pk).update(assignee=stored.question)
    STORED.find_assignees(apps, None)
    assert (sorted(each["question"] for each in inbox(ann)), inbox(other)) == (["ANN", "ann"], [])


@pytest.mark.parametrize("name", ["nobody", "viewer", "gone"])
def test_an_assignee_who_cannot_answer_refuses_the_run_or_fails_the_item(commands, model, name):
    person("viewer", "viewer"), person("gone"), person("ann")
    User.objects.filter(username="gone").update(is_active=False)
    refused = commands.run(flow(llm("draft", "Hi"), ask("gate", "Send?", assignee=name)))
    assert (refused["status"], f'assignee "{name}"' in refused["error"], model.prompts) == ("refused", True, [])
    by_cell = each(ask("gate", "Send?", assignee="{{ item }}"), on_error="continue")
    run = commands.run(by_cell, {"rows": [name, "ann"]})
    assert (run["loops"]["each"]["failed"], [each["iteration"] for each in run["asks"]]) == (1, [[1]])


@pytest.mark.parametrize("leave", [User.delete, lambda user: user.memberships.update(role="viewer")])
def test_a_question_whose_assignee_has_left_is_pointed_out_and_can_be_handed_on(commands, leave):
    person("ann")
    bob, operator = person("bob"), person("operator", "administrator")
    commands.run(flow(ask("gate", "Pay the invoice?", assignee="ann")))
    assert not inbox(operator)[0]["is_stranded"] and "cannot answer" not in operator.get("/admin/").text
    leave(User.objects.get(username="ann"))
    assert (inbox(bob), inbox(operator)[0]["is_stranded"]) == ([], True)
    assert "whose assignee cannot answer" in operator.get("/admin/").text
    assert "Pay the invoice?" in operator.get(list_address(Ask, assignee="stranded")).text

    page = address_of(Ask.objects.get())
    assert "required" in operator.post(page, {"assigned_to": ""}).text
    operator.post(page, {"assigned_to": User.objects.get(username="bob").pk})
    assert [(each["assignee"], each["is_stranded"]) for each in inbox(bob)] == [("bob", False)]


GROWING = "{{ log | default('') }}{{ item.salary }};"


@pytest.mark.parametrize(
    ("steps", "drafts"),
    [
        ([text("grow", GROWING, output_variable="log")], []),
        ([text("grow", GROWING), step("set", "keep", values={"log": "{{ grow }}"}), text("all", "{{ log }}")], []),
        ([llm("grow", GROWING, output_variable="log")], []),
        ([text("grow", GROWING, output_variable="log"), llm("write", "{{ log | length }}")], ["write"]),
        ([step("set", "count", values={"n": "{{ n | default(0) + 1 }}"}), text("no", "No. {{ n }}")], ["no", "count"]),
    ],
)
def test_no_step_shows_what_earlier_items_left_in_a_variable(commands, steps, drafts):
    commands.answer(commands.run(each(*steps, ask("gate", "Approve?")), {"rows": STAFF}), "yes")
    [question] = inbox(person("ann"))
    assert (shown(question), "111111" in str(question)) == (drafts, False)
