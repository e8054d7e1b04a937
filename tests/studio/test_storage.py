"""Lists and files are stored once, passed by reference, and kept for as long as something refers to them."""

import hashlib
import json
import sys
from datetime import timedelta
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db.models import F

from runtime.catalogue import catalogue
from studio.flows.models import Attachment
from studio.results.models import Result
from studio.runs.models import Run
from studio.sdk import run_flow
from studio.storage.blobs import blob_name, read_blob, save_blob
from studio.storage.folders import files_in
from studio.storage.models import Blob, BlobReference
from studio.storage.references import files_named
from studio.storage.values import BlobDataset
from studio.workspaces.models import Workspace
from tests.distributions import NUMBERED, READ_FILE, SAVE_FILE, install
from tests.flows import ask, each, flow, loop, output, step, subflow, text

ROWS = [{"name": f"row {number}", "note": "é" * 20} for number in range(300)]
SHEET = "name,note\n" + "".join(f"{row['name']},{row['note']}\n" for row in ROWS)
NAMES = each(text("say", "{{ item.name }}"), collect="last")
READ = flow(step("read_file", "read", file="{{ file }}"), inputs={"file": "object"})


@pytest.fixture(autouse=True)
def own_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


@pytest.fixture
def kinds(tmp_path, monkeypatch):
    packages = {"saving": SAVE_FILE, "reading": READ_FILE, "numbering": NUMBERED}
    for package, source in packages.items():
        install(tmp_path / "packages", package, source, "Kind")
    monkeypatch.syspath_prepend(tmp_path / "packages")
    catalogue.cache_clear()
    yield
    catalogue.cache_clear()
    for package in packages:
        sys.modules.pop(package, None)


def file_value(content):
    return {
        "$file": hashlib.sha256(content).hexdigest(),
        "name": "note.txt",
        "type": "text/plain",
        "size": len(content),
    }


def grow_old(*old_runs):
    """Those runs, and every blob."""
    long_ago = timedelta(days=40)
    Blob.objects.update(used_at=F("used_at") - long_ago)
    times = {name: F(name) - long_ago for name in ("created_at", "started_at", "finished_at")}
    Run.objects.filter(pk__in=[run["id"] for run in old_runs]).update(**times)


def prune(commands, *old_runs):
    """A dry run must say the same."""
    grow_old(*old_runs)
    foreseen = commands.json("prune", "--keep-days", 30, "--dry-run")
    assert commands.json("prune", "--keep-days", 30) == foreseen | {"dry_run": False}


def stored():
    return {read_blob(name) for name in files_in("values")}


def test_equal_rows_are_one_dataset_however_they_came(commands, editor, tmp_path):
    (path := tmp_path / "rows.csv").write_text(SHEET)
    by_option = commands.run(NAMES, None, "--file", f"rows={path}")
    assert by_option["output"] == [row["name"] for row in ROWS]
    commands.retry(by_option)
    commands.run(NAMES, {"rows": ROWS})
    commands.json("batch", commands.file(flow(text("say", "{{ name }}"), inputs={"name": "text"})), path)
    commands.publish("Child", NAMES)
    commands.run(flow(subflow("call", "Child", rows="{{ rows }}"), inputs={"rows": "list"}), {"rows": ROWS})
    for route in "attachments/rows/", "runs/":
        address = f"/api/flows/{editor.post('/api/flows/', {'document': NAMES}).json()['id']}/"
        upload = SimpleUploadedFile("rows.csv", SHEET.encode())
        if route == "runs/":
            editor.post(address + route, {"rows": upload}, format="multipart")
        else:
            editor.put(address + route, {"file": upload}, format="multipart")
            editor.post(f"{address}trials/", {})
    reference = Attachment.objects.get().dataset.reference
    assert [run.inputs for run in Run.objects.all()] == [{"rows": reference}] * 8
    assert json.loads(read_blob(reference["blob"])) == ROWS


def test_starting_a_run_reads_only_the_first_page_of_its_list(commands, editor, monkeypatch):
    address = f"/api/flows/{editor.post('/api/flows/', {'document': NAMES | {'name': 'Long'}}).json()['id']}/"
    sheet = SimpleUploadedFile("rows.csv", b"name\n" + b"someone\n" * 5000)
    editor.put(f"{address}attachments/rows/", {"file": sheet}, format="multipart")
    read, load = [], BlobDataset.load
    monkeypatch.setattr(BlobDataset, "load", lambda self, start, stop: read.append(stop) or load(self, start, stop))
    for route, body in ("run-all/", {"dry_run": True}), ("trials/", {}), ("run-all/", {"afresh": True}):
        assert editor.post(address + route, body).status_code < 300
    assert max(read) <= BlobDataset.page_size


@pytest.mark.parametrize("said", ["missing", "damaged"])
def test_a_run_whose_list_is_harmed_pauses_and_goes_on_once_it_is_restored(commands, said):
    rows = [f"a long row {number}" for number in range(700)]
    document = flow(ask("check", "Well?"), loop("each", "{{ rows }}", text("say", "x")), inputs={"rows": "list"})
    waiting = commands.run(document, {"rows": rows})
    path = Path(default_storage.path(Run.objects.get().inputs["rows"]["blob"]))
    whole = path.read_bytes()
    path.unlink() if said == "missing" else path.write_bytes(whole[: whole.index(b',"a long row 600"')])
    with pytest.raises(SystemExit):
        call_command("answer", waiting["id"], "yes")
    assert (Run.objects.get().status, f"files is {said}" in Run.objects.get().reason) == ("paused", True)
    path.write_bytes(whole)
    assert len(commands.json("resume", waiting["id"])["output"]) == len(rows)


def test_a_large_output_of_a_step_is_a_dataset_that_another_run_refers_to(commands):
    made = commands.run(flow(output("{{ rows[:250] }}"), inputs={"rows": "list"}), {"rows": ROWS})
    given = commands.run(NAMES, {"rows": ROWS[:250]})
    assert made["output"] == ROWS[:250]
    assert Run.objects.get(pk=made["id"]).output == Run.objects.get(pk=given["id"]).inputs["rows"]


def test_a_file_that_only_an_items_step_names_is_kept_and_backed_up_until_its_run_goes(commands, kinds, tmp_path):
    saving = loop(
        "each", 2, step("save_file", "save", text="file {{ loop_index }}"), text("last", "done"), collect="last"
    )
    run = commands.run(flow(saving))
    assert run["output"] == ["done", "done"]
    prune(commands)
    assert commands.run(READ, {"file": file_value(b"file 1")})["output"] == "file 1"
    commands.json("backup", tmp_path / "backup.zip")
    with ZipFile(tmp_path / "backup.zip") as archive:
        assert {archive.read(name) for name in archive.namelist() if "/values/" in name} == {b"file 0", b"file 1"}
    prune(commands, run)
    assert stored() == {b"file 1"}


def test_a_file_of_another_workspace_is_not_found_and_not_kept(commands, kinds):
    save_blob(Workspace.objects.create(name="Others").pk, b"theirs")
    run = commands.run(READ, {"file": file_value(b"theirs")})
    assert (run["status"], BlobReference.objects.count()) == ("failed", 0)
    assert 'The file "note.txt" is not in this workspace' in run["error"]


@pytest.mark.parametrize("value", [{"$file": "../1/" + "0" * 59}, {"$file": 1}, {"name": "a.txt"}])
def test_a_value_that_is_no_file_fails_the_step_that_opens_it(commands, kinds, value):
    assert "A file was expected, but the value is an object" in commands.run(READ, {"file": value})["error"]


def test_a_dataset_that_a_step_writes_is_looped_over_and_keeps_the_files_in_it(commands, kinds):
    last_two = loop("each", "{{ rows[-2:] }}", text("say", "{{ item.n }}"), collect="last")
    run = commands.run(flow(step("numbered", "rows", count=1200), output("{{ rows | length }}")))
    assert run["output"] == 1200
    (made,) = (each["output"] for each in Run.objects.get().steps if each["node"] == "rows")
    assert made["length"] == 1200
    prune(commands)
    assert commands.run(flow(step("numbered", "rows", count=1200), last_two))["output"] == ["1198", "1199"]
    prune(commands, *({"id": each.pk} for each in Run.objects.all()))
    assert (stored(), BlobReference.objects.count()) == (set(), 0)


def test_a_dataset_that_a_step_writes_is_reused_and_may_be_written_inside_a_loop(commands, kinds):
    inner = loop("each", 2, step("numbered", "inner", count=300))
    document = flow(step("numbered", "rows", count=1200), inner, output("{{ rows[-1].n }} {{ each[1][-1].n }}"))
    run = commands.run(document)
    assert run["output"] == commands.retry(run)["output"] == "1199 299"
    assert Result.objects.count() == 3


def test_a_file_that_a_child_made_is_kept_by_the_result_that_a_waiting_retry_has_yet_to_take(commands, kinds):
    commands.publish("Child", flow(step("save_file", "save", text="by the child")))
    rest = subflow("call", "Child"), step("read_file", "read", file="{{ call }}")
    first = commands.run(flow(*rest))
    waiting = commands.retry(first, flow(ask("check", "Well?"), *rest))
    grow_old(first)
    commands.json("prune", "--keep-days", 30)
    assert Run.objects.count() == 1
    assert (commands.answer(waiting, "yes")["output"], Run.objects.count()) == ("by the child", 1)


def test_a_child_is_handed_a_long_list_unread(commands, monkeypatch):
    commands.publish("Child", flow(output("{{ rows[-1] }}"), inputs={"rows": "list"}))
    read, load = [], BlobDataset.load
    monkeypatch.setattr(BlobDataset, "load", lambda self, start, stop: read.append(start) or load(self, start, stop))
    call = subflow("call", "Child", rows="{{ rows }}")
    for parent, last in (call, 4999), (loop("each", 2, call, collect="last"), [4999, 4999]):
        assert commands.run(flow(parent, inputs={"rows": "list"}), {"rows": list(range(5000))})["output"] == last
    assert (set(read), len(list(files_in("values")))) == ({4500}, 2)


def test_a_child_can_be_handed_a_long_loops_output(commands):
    commands.publish("Child", flow(output("{{ rows[-1] }}"), inputs={"rows": "list"}))
    numbers = loop("each", 600, text("say", "{{ loop_index }}"), collect="last")
    run = commands.run(flow(numbers, subflow("call", "Child", rows="{{ each }}")))
    assert (run["output"], commands.retry(run)["output"], Run.objects.count()) == ("599", "599", 3)


def test_a_file_in_a_large_input_is_kept_by_it(commands, kinds):
    maker = commands.run(flow(step("save_file", "save", text="kept")))
    commands.run(flow(output("{{ rows | length }}"), inputs={"rows": "list"}), {"rows": [*ROWS, maker["output"]]})
    prune(commands, maker)
    assert (Run.objects.count(), b"kept" in stored()) == (1, True)


def test_a_file_value_is_found_wherever_the_pieces_of_its_list_are_cut():
    data = json.dumps([1, value := file_value(b"")], separators=(",", ":")).encode()
    for cut in range(len(data)):
        assert files_named(7, [data[:cut], data[cut:]]) == {blob_name(7, value["$file"])}


def test_a_run_that_is_not_recorded_has_files_and_datasets_too(kinds):
    saved = run_flow(flow(step("save_file", "save", text="in passing")))["output"]
    assert (saved, run_flow(READ, {"file": saved})["output"]) == (file_value(b"in passing"), "in passing")
    rows = run_flow(flow(step("numbered", "rows", count=1200)))["output"]
    assert (type(rows), [row["n"] for row in rows], stored()) == (list, list(range(1200)), set())
