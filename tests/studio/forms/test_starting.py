"""Filling in a form, and what it takes for a run to start."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone

from studio.flows.models import Attachment, Flow
from studio.forms import starting
from studio.runs import slots
from studio.runs.models import Run
from studio.storage.blobs import digest_in, save_blob
from studio.storage.models import Blob
from studio.workspaces.models import Workspace
from tests.flows import each, flow, llm, loop, output, step, subflow, text

SAMPLE = "name,message\nAuthor,authors-own-row\n"
MINE = "name,message\nAda,hello\nBo,bye\n"
SAY = llm("say", "{{ item.message }}")
REPLY = each(SAY, on_error="continue")


def test_a_runner_takes_a_file_to_its_download_and_the_authors_stays_as_it_was(form_of, model):
    inputs = {"rows": "list", "tone_of_voice": {"type": "text", "default": "warm"}, "times": "number", "key": "text"}
    document = flow(
        loop("each", "{{ rows }}", llm("say", "{{ item.message }} {{ tone_of_voice }} {{ times }}")), inputs=inputs
    )
    form = form_of(document, attached={"rows": SAMPLE}, inputs={"key": "authors-key"}, description="Replies")
    before, page = list(Attachment.with_detached().values()), form.page()
    assert (page["title"], page["description"], page["reuse"]) == ("Test flow", "Replies", False)
    assert [(each["label"], each["type"], each["required"], each["default"]) for each in page["fields"]] == [
        ("Rows", "list", True, None),
        ("Tone of voice", "text", False, "warm"),
        ("Times", "number", True, None),
    ]
    assert "author" not in json.dumps(page).lower()
    assert form.check({"inputs": {"times": "many", "key": "mine"}})["problems"] == [
        {"field": None, "message": 'This form has no field "key".'},
        {"field": "rows", "message": "Rows needs a file."},
        {"field": "times", "message": "Times should be a number, written like 1250 or 1.25."},
    ]

    entries = form.entries(MINE, times="2")
    assert form.check(entries)["estimate"]["calls"] == 2 and not Run.objects.exists()
    run = form.run(entries)
    assert (run["message"], run["files"], run["progress"]) == (
        "Done.",
        ["mine.csv"],
        {"total": 2, "done": 2, "failed": 0},
    )
    assert form.sheet(run)[:2] == [
        ["name", "message", "say", "status", "error"],
        ["Ada", "hello", "re: hello warm 2", "succeeded", ""],
    ]
    assert form.download(run)[:2] == b"PK" and "test-flow-run-1.xlsx" in form.file_name
    assert list(Attachment.with_detached().values()) == before
    [listed] = form.editor.get("/api/runs/").json()["results"]
    assert (listed["triggered_by"], listed["started_by"]) == ("form", "user1")


def test_a_default_list_is_a_sample_unless_the_trigger_names_it(form_of):
    document = flow(
        loop("each", "{{ rows }}", text("say", "{{ item }}")), inputs={"rows": {"type": "any", "default": ["sample"]}}
    )
    form = form_of(document)
    assert "sample" not in json.dumps(form.page()) and form.start({}).json()["error"] == "Rows needs a file."
    assert form.start({"inputs": {"rows": ["a"]}}).status_code == 400
    form.editor.patch(form.trigger, {"from_flow": ["rows"]})
    assert form.page()["fields"] == [] and form.sheet(form.run({}))[1][:2] == ["sample", "sample"]


def test_a_trigger_can_take_from_the_flow_only_what_the_flow_has(form_of):
    form = form_of(REPLY)
    for settings, said in (
        ({"from_flow": ["row"]}, 'no input "row". Did you mean "rows"?'),
        ({"from_flow": ["rows"]}, "no attached file and no default"),
        ({"from_flow": ["rows"], "inputs": {"rows": []}}, "Give it one"),
        ({"cron": "0 9 * * *"}, "A form has no schedule"),
    ):
        assert said in form.editor.patch(form.trigger, settings).json()["error"]
    assert "Only a form" in form.editor.post(f"{form.flow}triggers/", {"kind": "webhook", "title": "A"}).json()["error"]


def test_only_a_new_schedule_reuses_results_unasked(form_of):
    form = form_of(REPLY, attached={"rows": SAMPLE})
    timed = {"kind": "schedule", "cron": "0 9 * * *"}
    made = [
        form.editor.post(f"{form.flow}triggers/", each).json()
        for each in (timed, timed | {"reuse": False}, {"kind": "webhook"})
    ]
    assert [each["reuse"] for each in made] == [True, False, False]
    assert form.editor.patch(f"/api/triggers/{made[1]['id']}/", {"max_tokens": 1}).json()["reuse"] is False


@pytest.mark.parametrize("fixing", [{"from_flow": ["rules"]}, {"inputs": {"rules": "x"}}])
def test_a_renamed_input_closes_the_form_until_an_editor_chooses_what_it_is(form_of, fixing):
    def with_inputs(*names):
        return flow(output("done"), inputs={name: {"type": "text", "default": f"own {name}"} for name in names})

    form = form_of(with_inputs("rules", "tone", "topic"), **fixing)
    form.edit(with_inputs("rules", "tone"))
    assert form.editor.post(f"{form.flow}publish/").status_code < 300
    form.edit(with_inputs("policy", "tone"))
    assert form.editor.post(f"{form.flow}publish/").json()["breaks"] == [
        'A form gives the input "rules", which the flow would no longer take.',
        'A form would be closed until you choose whether it asks for the new input "policy".',
    ]
    form.editor.post(f"{form.flow}publish/", {"force": True})
    assert form.page()["closed"] and "policy" not in json.dumps(form.page()) and form.start({}).status_code == 400
    said = 'Choose whether the form asks for the new input "policy".'
    assert form.editor.get(f"{form.flow}triggers/").json()["triggers"][0]["closed"] == said
    assert form.editor.patch(form.trigger, {"title": "New", "inputs": {}, "from_flow": []}).json()["error"] == said

    assert form.editor.patch(form.trigger, {"inputs": {}, "from_flow": ["policy"]}).json()["closed"] is None
    assert [each["name"] for each in form.page()["fields"]] == ["tone"]
    form.edit(with_inputs("policy", "tone", "topic"))
    form.editor.post(f"{form.flow}publish/", {"force": True})
    assert form.page()["closed"]
    form.editor.patch(form.trigger, {"asked": ["tone", "topic"]})
    assert [each["name"] for each in form.page()["fields"]] == ["tone", "topic"]


def test_a_default_never_stands_in_for_a_fixed_file_that_the_draft_has_renamed(form_of):
    def with_list(name):
        return flow(output("done"), inputs={name: {"type": "list", "default": ["sample"]}})

    form = form_of(with_list("prices"), attached={"prices": SAMPLE}, from_flow=["prices"])
    form.edit(with_list("tariff"))
    Attachment.objects.update(input="tariff")
    assert form.start({}).status_code == 400
    assert "renamed or removed in the draft" in form.editor.get(f"{form.flow}triggers/").json()["triggers"][0]["closed"]


def test_a_runner_can_name_no_file_upload_or_run_of_another(form_of, member, model):
    digest = digest_in(save_blob(Workspace.default().pk, b"not theirs"))
    file = {"$file": digest, "name": "a.txt", "type": "text/plain", "size": 10}
    form = form_of(flow(loop("each", "{{ rows }}", SAY), inputs={"rows": "list", "extra": "object"}))
    content = json.dumps([{"message": "hi", "file": file}])
    sent, entries = form.send(content, "mine.json").json(), form.entries(content, "mine.json", extra={"file": file})
    run = form.run(entries)
    stored = json.dumps(slots.stored_inputs(Run.objects.get()))
    assert stored.count('"$$file"') == 2 and '"$file"' not in stored

    for another in member("runner"), form.editor:
        form.runner = another
        assert form.check(entries)["problems"][0]["message"] == "This file is no longer here. Add it again."
        again = form.runner.post(f"{form.address}files/", {"upload": sent["upload"]}, format="multipart")
        assert again.status_code == 400
        assert form.runner.get(f"{form.address}runs/").json()["results"] == []
        assert form.shown(run) == {"error": "You have no such run of this form."}


def test_a_file_is_read_again_with_other_options_and_erased_if_it_never_runs(form_of, commands):
    form = form_of(REPLY)
    kept = set(Blob.objects.values_list("name", flat=True))
    first = form.send("a title\n" + MINE, header="false").json()
    again = form.runner.post(f"{form.address}files/", {"upload": first["upload"], "skip": 1}, format="multipart").json()
    assert (first["rows"], again["rows"], again["columns"]) == (4, 2, ["name", "message"])
    assert form.check({"files": {"rows": {"key": again["key"]}}})["ready"]
    long = "name,message\n" + "".join(f"{'n' * 40_000},{'reject' if n else 'fine'}\n\n" for n in range(3))
    run = form.run(form.entries(long))

    Blob.objects.update(used_at=timezone.now() - timedelta(hours=2))
    commands.json("prune", "--keep-days", 30)
    assert not form.check({"files": {"rows": {"key": again["key"]}}})["ready"]
    named = {Run.objects.get().inputs["rows"]["blob"], Run.objects.get().sources["rows"]["row_numbers"]}
    assert kept | named <= set(Blob.objects.values_list("name", flat=True)) and len(form.sheet(run)) == 4
    assert Blob.objects.filter(references=None, used_at__lt=timezone.now() - timedelta(hours=1)).count() == 0


def test_a_double_click_starts_one_run_and_a_person_has_only_a_few_going(form_of, member):
    form = form_of(REPLY)
    entries, other = form.entries(MINE), form.entries(MINE + "Cy,again\n")
    first = form.start(entries, "click").json()
    assert form.start(entries, "click").json()["id"] == first["id"]
    assert form.start(other, "click").status_code == 422
    assert [form.start(form.entries(f"{MINE}Cy,{n}\n")).status_code for n in range(3)] == [202, 202, 429]
    assert form.start(entries).json()["id"] == first["id"]
    assert form.start(entries, "click").json()["id"] == first["id"]
    assert form.act(first, "cancel").json()["status"] == "cancelled"
    assert form.start(other).status_code == 202

    form.runner = member("runner")
    theirs = form.start(form.entries(MINE), "click")
    assert theirs.status_code == 202 and theirs.json()["id"] != first["id"]


def test_the_same_entries_open_the_unfinished_run_whatever_the_key_or_the_files_name(form_of, model):
    inputs = {"rows": "list", "tone": {"type": "text", "default": "warm"}}
    form = form_of(flow(loop("each", "{{ rows }}", SAY), inputs=inputs), max_tokens=10)
    first = form.start(form.entries(MINE), "one tab").json()["id"]
    again = form.entries(MINE, "mine (1).csv", tone="warm")
    assert form.start(again, "another tab").json()["id"] == first
    form.finish()
    earlier, opened = form.check(again)["earlier"], form.start(again, "a third").json()
    assert (earlier["id"], earlier["has_ended"], opened["id"], opened["status"]) == (first, False, first, "paused")

    assert form.editor.post(f"/api/runs/{first}/retry/", {"max_tokens": 1000}).status_code == 202
    assert form.start(again).json()["id"] == first
    form.finish()
    assert len(model.requests) == 2 and form.check(again)["earlier"] is None
    assert len({first, *(form.start(each).json()["id"] for each in (again, form.entries(MINE, tone="cold")))}) == 3


@pytest.mark.parametrize("in_child", [False, True])
def test_entries_that_have_sent_something_start_again_only_once_the_person_knows(form_of, commands, smtp, in_child):
    smtp.store()
    mail = step("email", "send", to="{{ item.to }}", subject="Hi", body="Hello")
    commands.publish("Child", flow(mail, inputs={"item": "object"}))
    form = form_of(each(subflow("call", "Child", item="{{ item }}") if in_child else mail))
    entries = form.entries("to,n\na@example.com,1\n")
    assert form.check(entries)["earlier"] is None
    first = form.run(entries)["id"]
    earlier = form.check(entries)["earlier"]
    assert (earlier["id"], earlier["has_ended"]) == (first, True)
    assert form.start(entries | {"earlier": None}).status_code == 409
    assert form.run(entries | {"earlier": first})["id"] != first and len(smtp.received) == 2


@pytest.mark.parametrize("during_the_start", [False, True])
def test_a_version_that_was_published_after_the_check_starts_nothing(form_of, monkeypatch, during_the_start):
    form = form_of(REPLY)
    entries = form.entries(MINE)
    entries["version"] = form.check(entries)["version"]
    form.edit(each(llm("say", "{{ item.name }}")))

    def publishing_first(*arguments, record=starting.record, **options):
        form.editor.post(f"{form.flow}publish/")
        return record(*arguments, **options)

    if during_the_start:
        monkeypatch.setattr(starting, "record", publishing_first)
    else:
        form.editor.post(f"{form.flow}publish/")
    refused = form.start(entries)
    assert (refused.status_code, refused.json()["error"]) == (409, starting.CHANGED) and not Run.objects.exists()


def test_a_closed_form_starts_nothing_and_keeps_earlier_runs(form_of, member):
    form, newcomer = form_of(REPLY), member("runner")
    entries = form.entries(MINE)
    run = form.run(entries)
    form.editor.patch(form.trigger, {"enabled": False})
    closed = "This form is switched off. Ask user0 about it."
    assert [each["closed"] for each in form.runner.get("/api/forms/").json()] == [closed]
    assert newcomer.get("/api/forms/").json() == []
    assert [(each.status_code, each.json()["error"]) for each in (form.start(entries), form.send(MINE))] == [
        (403, closed)
    ] * 2
    assert len(form.sheet(run)) == 3

    form.editor.patch(form.trigger, {"enabled": True})
    Flow.objects.update(published=None)
    assert "not ready" in form.page()["closed"] and form.start(entries).status_code == 403
    form.editor.delete(form.flow)
    assert form.runner.get("/api/forms/").json() == [] and form.runner.get(form.address).status_code == 404


def test_what_is_wrong_with_the_flow_is_told_to_its_editors_and_not_to_the_runner(form_of):
    form = form_of(REPLY)
    form.edit(each(step("http", "call", url="https://crm.invalid/", headers={"Key": "{{ secrets.CRM_KEY }}"})))
    form.editor.post(f"{form.flow}publish/", {"force": True})
    assert "CRM_KEY" in form.editor.post(f"{form.flow}triggers/", {"kind": "form"}).json()["error"]
    entries = form.entries(MINE)
    said = "This form cannot run just now, because of how it is set up. Tell user0."
    assert form.start(entries).json()["error"] == form.check(entries)["problems"][0]["message"] == said
    assert "CRM_KEY" in form.editor.get(f"{form.flow}triggers/").json()["triggers"][0]["fault"]


def test_the_estimate_warns_of_what_is_sent_and_of_the_cap_without_naming_a_service(form_of):
    form = form_of(REPLY, max_tokens=40)
    form.run(form.entries(MINE))
    short, long = (form.check(form.entries(content))["estimate"] for content in (MINE, MINE + "Cy,more\n"))
    assert (short["tokens"], short["cap_warning"], short["sends"], short["reused"]) == (30, None, [], 0)
    assert long["rows"] == 3 and "probably reach the form's spending limit" in long["cap_warning"]
    assert form.start(form.entries(MINE) | {"max_tokens": 10**6}).status_code == 400

    posting = form_of(each(step("http", "call", method="POST", url="https://crm.invalid/{{ item.name }}")))
    checked = posting.check(posting.entries(MINE))
    assert "another service" in checked["estimate"]["sends"][0] and "crm" not in json.dumps(checked)


def test_a_file_that_is_empty_or_too_long_for_the_loop_is_refused_before_it_starts(form_of):
    form = form_of(each(SAY, max_iterations=1))
    assert "2 rows, and this form takes 1 at most" in form.start(form.entries(MINE)).json()["error"]
    assert form.start(form.entries("[]", "none.json")).json()["error"] == "none.json has no rows."


def test_clicks_that_arrive_together_start_one_run(server):
    address = f"/api/flows/{server.add_flow(REPLY)}/"
    server.post(f"{address}publish/")
    form = f"/api/forms/{server.post(f'{address}triggers/', json={'kind': 'form'}).json()['id']}/"
    key = server.post(f"{form}files/", files={"file": ("mine.csv", MINE)}).json()["key"]
    click = partial(server.post, json={"files": {"rows": {"key": key}}}, headers={"Idempotency-Key": "click"})
    with ThreadPoolExecutor(6) as clicks:
        answers = list(clicks.map(click, [f"{form}runs/"] * 6))
    [run] = server.get("/api/runs/").json()["results"]
    assert [(each.status_code, each.json()["id"]) for each in answers] == [(202, run["id"])] * 6
