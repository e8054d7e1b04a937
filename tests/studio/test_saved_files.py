"""Every file that `output_file` saves is kept, and only the run's owner changes them."""

import asyncio
import io
import random
from dataclasses import replace
from zipfile import ZipFile

import pytest
from django.db import OperationalError

from runtime.errors import JournalError
from runtime.output_files import OutputFile
from studio.execution.leases import Lease, LeaseLost
from studio.execution.recording import files
from studio.runs.models import Run, RunFile
from studio.sdk.folder import Folder
from studio.storage.blobs import read_blob
from studio.storage.folders import files_in, run_folder, saved_folder
from tests.flows import ask, each, flow, llm, loop, text
from tests.model_server import Reply

LEE = OutputFile("Lee.txt", (1, 0, 0), "item 1")


def saved(run_id):
    """Each name and its text. Nothing else takes room in the run's folder."""
    rows = RunFile.objects.filter(run=run_id)
    assert sorted(files_in(saved_folder(run_id))) == sorted(row.stored_as for row in rows)
    return {row.name: read_blob(row.stored_as).decode() for row in rows}


@pytest.fixture
def lease(commands):
    run = Run.objects.get(pk=commands.run(flow(text("say", "x")))["id"])
    return Lease(run.pk, run.lease_token, resuming=False, supervised=False, is_child=False, deaths=0)


def test_files_of_one_name_are_all_kept_and_the_last_has_the_name(commands):
    rows = [{"name": name, "n": n} for n, name in enumerate(["Lee", "Ada", "Lee", "Lee"], 1)]
    run = commands.run(each(text("say", "{{ item.n }}", output_file="to/{{ item.name }}.txt")), {"rows": rows})
    expected = {"to/Lee (item 1).txt": "1", "to/Ada.txt": "2", "to/Lee (item 3).txt": "3", "to/Lee.txt": "4"}
    assert (run["files"], saved(run["id"])) == (list(expected), expected)


def test_the_names_say_which_step_and_inner_item_saved_each(commands):
    inner = loop("inner", 2, text("draft", "{{ loop_index }}", output_file="a"))
    run = commands.run(each(inner, then=[text("last", "end", output_file="a")]), {"rows": [1]})
    assert saved(run["id"]) == {"a (draft item 1-1)": "0", "a (draft item 1-2)": "1", "a": "end"}


def test_a_step_that_is_replayed_keeps_its_one_file(commands):
    run = commands.run(each(text("say", "{{ item }}", output_file="a"), ask("gate", "Go?")), {"rows": ["x"]})
    before = RunFile.objects.get().stored_as
    assert commands.answer(run, "yes")["status"] == "succeeded"
    assert (saved(run["id"]), RunFile.objects.get().stored_as) == ({"a": "x"}, before)


@pytest.mark.parametrize("of_first_release", [False, True])
def test_a_command_shows_the_files_under_their_names_whenever_it_stops(commands, settings, of_first_release):
    def shown():
        return {path.name: path.read_text() for path in (settings.MEDIA_ROOT / run_folder(run["id"])).iterdir()}

    run = commands.run(each(llm("say", "{{ item }}", output_file="a")), {"rows": [1, 2]}, "--max-tokens", 1)
    assert shown() == {"a": "re: 1"}
    if of_first_release:
        RunFile.objects.update(stored_as=f"{run_folder(run['id'])}/a")
    commands.json("resume", run["id"], "--max-tokens", 100)
    stored = {row.name: read_blob(row.stored_as).decode() for row in RunFile.objects.all()}
    assert shown() == stored == {"a (item 1)": "re: 1", "a": "re: 2"}


def test_a_loops_next_attempt_drops_the_files_of_the_one_before(commands, model, monkeypatch):
    monkeypatch.setattr("runtime.backoff.FIRST_BACKOFF", 0.001)
    replies = iter(["x", Reply(400), "y"])
    model.answer = lambda prompt: next(replies)
    body = llm("ask", "{{ item }}"), text("say", "{{ ask }}", output_file="a")
    run = commands.run(each(*body, max_retries=1), {"rows": [1, 2]})
    assert saved(run["id"]) == {"a (item 1)": "x", "a": "y"}


def test_the_names_do_not_depend_on_which_file_came_first(lease, tmp_path, monkeypatch):
    long, chance = "é" * 118 + ".txt", random.Random(1)
    wanted = ["a.txt", "a (item 1).txt", "a.txt", "a (item 3).txt", "a.txt", long, long]
    all_files = [OutputFile(name, (1, n, 0), f"item {n + 1}") for n, name in enumerate(wanted)]

    async def save_all(folder):
        await files.forget_run_files(lease, (1,))
        for file in chance.sample(all_files, len(all_files)):
            await files.save_run_file(lease, file, file.mark.encode())
            await folder.save(file, file.mark.encode())

    outcomes = []
    for turn in range(6):
        (place := tmp_path / str(turn)).mkdir()
        monkeypatch.chdir(place)
        asyncio.run(save_all(Folder()))
        outcomes += saved(lease.run_id), {path.name: path.read_text() for path in place.iterdir()}
    assert len(outcomes[0]) == len(wanted) and outcomes == outcomes[:1] * len(outcomes)


def test_a_name_that_is_set_free_goes_to_the_last_that_wants_it(lease):
    for file in LEE, replace(LEE, order=(1, 1, 0), mark="item 2"):
        asyncio.run(files.save_run_file(lease, file, file.mark.encode()))
    asyncio.run(files.forget_run_files(lease, (1, 1)))
    assert saved(lease.run_id) == {"Lee.txt": "item 1"}


def test_no_file_of_the_zip_replaces_another_when_it_is_unpacked(commands):
    rows = ["a", "a/b", "Lee", "lee"]
    run = commands.run(each(text("say", "{{ item }}", output_file="{{ item }}")), {"rows": rows})
    archive = ZipFile(io.BytesIO(b"".join(files.zipped_files(Run.objects.get(pk=run["id"])))))
    unpacked = {name: archive.read(name).decode() for name in archive.namelist()}
    assert unpacked == {"a (item 1)": "a", "a/b": "a/b", "Lee": "Lee", "lee (item 4)": "lee"}


def test_an_owner_that_lost_its_lease_changes_no_file(lease):
    asyncio.run(files.save_run_file(lease, LEE, b"of the new owner"))
    lost = replace(lease, token=lease.token - 1)
    for change in files.save_run_file(lost, LEE, b"stale"), files.forget_run_files(lost, (1,)):
        with pytest.raises(LeaseLost):
            asyncio.run(change)
    assert saved(lease.run_id) == {"Lee.txt": "of the new owner"}


@pytest.mark.one_machine
def test_a_file_whose_row_does_not_fit_takes_no_room(lease, monkeypatch):
    def full(*arguments):
        raise OperationalError("database or disk is full")

    asyncio.run(files.save_run_file(lease, LEE, b"earlier"))
    monkeypatch.setattr(files, "_rename", full)
    with pytest.raises(JournalError, match="disk is full"):
        asyncio.run(files.save_run_file(lease, LEE, b"later"))
    assert saved(lease.run_id) == {"Lee.txt": "earlier"}
