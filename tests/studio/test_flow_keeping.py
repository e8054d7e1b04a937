"""Finding, duplicating, deleting and restoring flows, and their versions."""

import uuid
from contextlib import closing

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse

from studio.flows.models import Flow
from studio.operations.deletion import delete
from studio.runs.models import Run
from studio.workspaces.models import Workspace
from tests.flows import ask, each, flow, llm, output, subflow, text

DOCUMENT = each(text("say", "{{ item }}")) | {"name": "Leads"}


def add(editor, document=DOCUMENT):
    return f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/"


def save(editor, address, document):
    return editor.put(address, {"document": document, "revision": editor.get(address).json()["revision"]}).json()


def start(editor, address, **options):
    headers = {"Idempotency-Key": uuid.uuid4().hex}
    return editor.post(f"{address}runs/", {"inputs": {"rows": []}, **options}, headers=headers).json()


def names(editor, query=""):
    return [each["name"] for each in editor.get(f"/api/flows/{query}").json()["results"]]


def test_a_search_finds_the_names_that_hold_every_word(editor):
    for name in "Score new leads", "Leads, 100% old", "Tickets":
        add(editor, flow(name=name))
    assert names(editor, "?search=LEADS+score") == ["Score new leads"]
    assert names(editor, "?search=%25") == ["Leads, 100% old"]
    assert len(names(editor, "?search=")) == 3


def test_lists_keep_to_the_workspace_and_the_times_asked_for(editor):
    first, second = (start(editor, add(editor)) for _ in range(2))
    other = Workspace.objects.create(name="Other", slug="other").pk
    assert (len(names(editor, f"?workspace={Workspace.default().pk}")), names(editor, f"?workspace={other}")) == (2, [])

    def runs(**query):
        return [run["id"] for run in editor.get("/api/runs/", query).json()["results"]]

    assert (runs(since=second["created_at"]), runs(before=second["created_at"])) == ([second["id"]], [first["id"]])
    assert runs(workspace=other) == runs(trial="true") == []
    Run.objects.filter(pk=first["id"]).update(target={"node": "say", "item": [0]}, trial=1)
    assert runs() == [second["id"]]


def test_a_trial_stands_for_a_flow_only_until_it_has_a_full_run(editor):
    address = add(editor)
    shown = []
    for options in {"trial": 3}, {}, {"trial": 3}:
        start(editor, address, **options)
        shown.append(editor.get("/api/flows/").json()["results"][0]["last_run"]["number"])
    assert shown == [1, 2, 2]


def test_a_duplicate_has_a_free_name_and_the_attached_rows_and_goes_its_own_way(editor):
    address = add(editor)
    editor.put(f"{address}attachments/rows/", {"file": SimpleUploadedFile("a.csv", b"n\n1\n2\n")}, format="multipart")
    editor.post(f"{address}publish/")
    first = editor.post(f"{address}duplicate/", {}).json()
    second = editor.post(f"/api/flows/{first['id']}/duplicate/", {}).json()
    assert (first["document"], second["name"]) == (DOCUMENT | {"name": "Leads (copy)"}, "Leads (copy 2)")
    assert first["published_version"] is None

    editor.delete(f"{address}attachments/rows/")
    assert editor.post(f"/api/flows/{first['id']}/runs/", {}).json()["sources"] == ["a.csv"]


def test_the_copy_of_a_flow_with_the_longest_name_can_be_stored(editor):
    copy = editor.post(f"{add(editor, flow(name='n' * 200))}duplicate/", {}).json()
    assert copy["name"] == "n" * 193 + " (copy)"


def test_a_deleted_flow_is_out_of_reach_with_all_that_is_its_and_comes_back_whole(commands, editor, client):
    document = flow(ask("check", "Fine?"), name="Leads")
    run = commands.answer(commands.run(document), "yes")
    address = f"/api/flows/{Flow.objects.get().pk}/"
    editor.post(f"{address}publish/")
    client.force_login(User.objects.create_superuser("root"), "django.contrib.auth.backends.ModelBackend")
    pages = [address, f"{address}versions/", *(f"/api/runs/{run['id']}/{part}" for part in ("", "steps/", "output/"))]
    lists = ["/api/flows/", "/api/runs/", "/api/asks/?status=answered"]
    admin = [reverse(f"admin:{name}_changelist") for name in ("runs_run", "asks_ask")]

    def seen():
        counts = [editor.get(path).json()["count"] for path in lists]
        counts += [client.get(path).context["cl"].result_count for path in admin]
        return {editor.get(path).status_code for path in pages}, set(counts)

    before = editor.get(address).json()
    assert editor.delete(address).status_code == 204
    assert seen() == ({404}, {0})
    assert editor.put(address, {"document": document, "revision": 1}).status_code == 404
    assert editor.post(f"/api/runs/{run['id']}/retry/", {}).status_code == 404
    assert "no published flow" in commands.run(flow(subflow("call", "Leads")))["error"]
    assert "There is no run" in commands.json("retry", run["id"])["error"]
    assert names(editor, "?deleted=true") == ["Leads"]

    assert editor.post(f"{address}restore/").json() == before
    assert seen() == ({200}, {1})


def test_a_name_goes_to_a_new_flow_once_its_own_is_deleted_and_stays_there(commands, editor):
    commands.publish("Rate", flow(output("old")))
    address = f"/api/flows/{Flow.objects.get().pk}/"
    editor.delete(address)
    commands.publish("Rate", flow(output("new")))
    assert editor.post(f"{address}restore/").json()["name"] == "Rate (restored)"
    assert commands.run(flow(subflow("call", "Rate"), output("{{ call }}")))["output"] == "new"


def test_a_run_that_is_under_way_starts_no_child_of_a_flow_deleted_meanwhile(commands, model):
    def delete_it(prompt):
        with closing(connection):
            delete(Flow.objects.get(name="Rate"), force=True)
        return "deleted"

    commands.publish("Rate", flow(output("rated")))
    model.answer = delete_it
    run = commands.run(flow(llm("first", "Go"), subflow("call", "Rate")))
    assert 'The flow "Rate" has been deleted' in run["reason"] and Run.objects.count() == 1


def test_a_flow_in_use_is_deleted_only_by_force_which_cancels_its_runs(editor):
    address = add(editor)
    editor.post(f"{address}publish/")
    caller = add(editor, flow(subflow("call", "Leads"), name="By name, published"))
    editor.post(f"{caller}publish/")
    save(editor, caller, flow(name="By name, published"))
    add(editor, flow(subflow("call", address.split("/")[3]), name="By id"))
    add(editor, flow(subflow("call", "Another"), name="Unrelated"))
    start(editor, address)

    refused = editor.delete(address)
    assert (refused.status_code, Run.objects.get().status) == (409, "queued")
    assert refused.json()["error"] == (
        'Run 1 has not ended, and would be cancelled. It is run by a step of "By id" and "By name, published".'
    )
    assert editor.delete(f"{address}?force=true").status_code == 204
    assert Run.objects.get().status == "cancelled"


def test_versions_say_what_used_them_and_those_only_tried_are_folded_away(editor):
    address = add(editor)
    editor.post(f"{address}publish/")
    start(editor, address, trial=3)
    assert not save(editor, address, DOCUMENT | {"name": "Tried"})["draft_is_published"]
    start(editor, address, trial=3)
    save(editor, address, DOCUMENT | {"name": "Run"})
    for options in {"trial": 3}, {}, {}:
        start(editor, address, **options)

    def listed(query=""):
        versions = editor.get(f"{address}versions/{query}").json()["results"]
        return [(each["number"], bool(each["published_at"]), each["full_runs"], each["trials"]) for each in versions]

    assert listed("?trials=true") == [(3, False, 2, 1), (2, False, 0, 1), (1, True, 0, 1)]
    assert [version[0] for version in listed()] == [3, 1]
    assert editor.get(f"{address}versions/2/").json()["document"]["name"] == "Tried"
    assert editor.get(f"{address}versions/4/").status_code == 404
    assert save(editor, address, DOCUMENT)["draft_is_published"]
    assert [editor.post(f"{address}versions/").json()["number"] for _ in range(2)] == [4, 4]


def test_a_versions_differences_name_a_wire_only_if_it_did_not_come_or_go_with_a_step(editor):
    before = flow(llm("ask", "Hello", temperature=0), text("note", "a"), edges=["start -> ask"], name="Leads")
    after = flow(text("note", "b", max_retries=2), output("{{ note }}"), name="Old leads")
    address = add(editor, after)
    editor.post(f"{address}versions/", {})

    def differences(**body):
        return editor.post(f"{address}versions/1/differences/", body)

    found = differences(document=before).json()
    assert found["name"] == {"title": "Name of the flow", "before": "Leads", "after": "Old leads"}
    assert [(step["node"], step["change"], step["settings"]) for step in found["steps"]] == [
        ("note", "changed", [{"title": "Text", "before": "a", "after": "b"}, {"title": "Retries", "after": 2}]),
        ("result", "added", []),
        ("ask", "removed", []),
    ]
    assert (found["wires_added"], found["wires_removed"]) == (["Start → Note"], [])
    assert [step["change"] for step in differences().json()["steps"]] == ["added"] * 3
    assert differences(document=[]).status_code == 400
