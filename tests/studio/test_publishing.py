"""Renaming or publishing a flow never silently breaks the flows and the triggers that run it."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from studio.flows.callers import published_flows
from studio.flows.models import Flow
from studio.workspaces.models import Workspace
from tests.flows import flow, output, subflow, text
from tests.studio.test_flow_keeping import add, save

HOURLY = {"kind": "schedule", "cron": "0 * * * *"}
OPTIONAL = {"type": "text", "default": ""}


def published(editor, document):
    address = add(editor, document)
    assert editor.post(f"{address}publish/").status_code == 200
    return address


def rename(editor, address, *names):
    for name in names:
        save(editor, address, editor.get(address).json()["document"] | {"name": name})


def runs_by(name):
    """The address of the flow that a step runs by that name."""
    version = published_flows(Workspace.default()).get(name)
    return version and f"/api/flows/{Flow.objects.get(published=version).pk}/"


def test_a_renamed_flow_is_still_run_by_its_old_name(commands, editor):
    child = published(editor, flow(output("from the child"), name="Child"))
    rename(editor, child, "Chil", "Helper")
    parent = commands.file(flow(subflow("call", "Child"), name="Parent"))
    assert commands.json("run", parent)["output"] == "from the child"
    assert editor.post(f"{child}publish/").json()["kept_names"] == ["Child"]
    assert (runs_by("Child"), runs_by("Helper"), runs_by("Chil")) == (child, child, None)
    assert '"Parent"' in editor.delete(child).json()["error"]


def test_a_name_that_was_never_published_is_kept_once_a_step_uses_it(editor):
    child = published(editor, flow(name="First"))
    rename(editor, child, "Second")
    add(editor, flow(subflow("call", "Second")))
    rename(editor, child, "Third")
    assert runs_by("Second") == child


@pytest.mark.parametrize("holders_names", [[], ["Price, old"]])
def test_a_rename_takes_no_steps_from_another_flow_and_publishing_asks_before_it_does(editor, holders_names):
    older, holder = published(editor, flow(name="Other")), published(editor, flow(name="Price"))
    add(editor, flow(subflow("call", "Price"), name="Parent"))
    rename(editor, holder, *holders_names)
    rename(editor, older, "Price")
    asked = editor.post(f"{older}publish/")
    assert (asked.status_code, runs_by("Price")) == (409, holder)
    assert 'A step of "Parent" runs "Price", and would run this flow' in asked.json()["error"]
    assert editor.post(f"{older}publish/", {"force": True}).status_code == 200
    assert runs_by("Price") == older


def test_a_restored_flow_does_not_take_its_old_name_back(editor):
    first = published(editor, flow(name="Price"))
    rename(editor, first, "Price, old")
    editor.delete(first)
    second = published(editor, flow(name="Price"))
    editor.post(f"{first}restore/")
    assert (runs_by("Price"), runs_by("Price, old")) == (second, first)


@pytest.mark.parametrize("runner", ["schedule", "webhook", "step"])
@pytest.mark.parametrize(
    ("inputs", "said"),
    [
        ({"town": OPTIONAL}, '"city", which the flow would no longer take'),
        ({"city": "number"}, '"city", which would now have to be a number'),
        ({"city": "text", "land": "text"}, 'not give the input "land"'),
        ({"city": "any", "land": OPTIONAL}, None),
    ],
)
def test_publishing_asks_before_it_breaks_the_inputs_of_what_runs_the_flow(editor, runner, inputs, said):
    address = published(editor, flow(inputs={"city": "text"}, name="Weather"))
    if runner == "step":
        add(editor, flow(subflow("call", "Weather", city="Oslo")))
    else:
        settings = HOURLY | {"inputs": {"city": "Oslo"}} if runner == "schedule" else {"kind": "webhook"}
        assert editor.post(f"{address}triggers/", settings).status_code == 201
    save(editor, address, flow(inputs=inputs, name="Weather"))
    answer = editor.post(f"{address}publish/")
    if said:
        assert (answer.status_code, editor.get(address).json()["published_version"]) == (409, 1)
        assert [said in sentence and runner in sentence for sentence in answer.json()["breaks"]] == [True]
        answer = editor.post(f"{address}publish/", {"force": True})
    assert answer.json()["published_version"] == 2


def test_an_attached_file_gives_a_schedule_its_new_input_but_must_have_the_columns_read(editor):
    address = published(editor, flow())
    editor.post(f"{address}triggers/", HOURLY)
    table = SimpleUploadedFile("leads.csv", b"name,city\nAda,Oslo\n")
    editor.put(f"{address}attachments/rows/", {"file": table}, format="multipart")
    for column, status in ("town", 400), ("city", 200):
        save(editor, address, flow(text("say", "{{ rows[0]." + column + " }}"), inputs={"rows": "list"}))
        assert editor.post(f"{address}publish/").status_code == status


def test_importing_asks_too(commands):
    commands.publish("Weather", flow(inputs={"city": "text"}))
    commands.publish("Trip", flow(subflow("call", "Weather", city="Oslo")))
    changed = commands.file(flow(name="Weather"))
    assert "no longer take" in commands.json("importflow", changed)["error"]
    assert Flow.objects.get(name="Weather").draft_is_published
    assert commands.json("importflow", changed, "--force")["version"] == 2
