"""A backup holds the whole studio, and restoring it either works or changes nothing."""

import hashlib
import json
import os
import random
import resource
import signal
import stat
from contextlib import suppress
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graph.problems import Refusal
from studio.operations.backups.archive import opened
from tests.flows import each, flow, llm, step, subflow
from tests.forking import ForkedProduct
from tests.product import PATIENCE, eventually
from tests.release.releases import MODEL_ADDRESS, RELEASES
from tests.web_service import WebService

ODD = "nul \0, lone \ud800, é"


def new_studio(folder, model=None, database=None):
    folder.mkdir()
    studio = ForkedProduct(folder, model and model.url)
    studio.env |= {"DATABASE_URL": database} if database else {}
    return studio


def empty_like(product, folder, model=None):
    return new_studio(folder, model, product.postgres and product.postgres.new_database())


@pytest.fixture
def unused(migrated, tmp_path):
    """A studio that has been started, and holds nothing."""
    studio = new_studio(tmp_path / "unused")
    studio.copy(migrated)
    return studio


def entries(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(path, target, change):
    parts = entries(path)
    change(parts)
    with ZipFile(target, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return target


def in_manifest(**changes):
    return lambda parts: parts.update({"manifest.json": json.dumps(json.loads(parts["manifest.json"]) | changes)})


@pytest.fixture(scope="module")
def backup(prepared, tmp_path_factory):
    """Of a studio with one run, which has a large input and a file."""
    product = ForkedProduct(tmp_path_factory.mktemp("backed-up"))
    product.copy(prepared)
    say = step("template", "say", text="{{ item }}", output_file="said/{{ loop_index }}.txt")
    assert product.run(each(say), {"rows": ["é" * 9000, "nul \0"]})["status"] == "succeeded"
    assert product.json("backup", "backup.zip")["files"] == 6
    return product.folder / "backup.zip"


def test_a_backup_made_mid_run_restores_secrets_corrections_and_a_paused_run_that_repeats_no_finished_call(
    product, model, gate, smtp, tmp_path
):
    product.env |= smtp.trust
    rows = ["a" * 9000, ODD, "hold", "d"]
    with WebService() as service:
        with product.serving() as server:
            server.post(
                "/api/secrets/", json={"name": "CRM", "value": "a stored secret", "hosts": ["*"]}
            ).raise_for_status()
            server.put("/api/workspaces/1/mail/", json=smtp.settings).raise_for_status()
            child = server.add_flow(flow(llm("say", "{{ v | tojson }}"), inputs={"v": "any"}, name="Child"))
            server.post(f"/api/flows/{child}/publish/").raise_for_status()
            hourly = {"kind": "schedule", "cron": "0 0 1 1 *", "inputs": {"v": 1}}
            server.post(f"/api/flows/{child}/triggers/", json=hourly).raise_for_status()
            send = step("http", "send", url=service.url, headers={"X-Key": "{{ secrets.CRM }}"})
            document = each(subflow("call", "Child", v="{{ item }}"), then=[send])
            path = f"/api/flows/{server.add_flow(document)}/runs/"
            body = json.dumps({"inputs": {"rows": rows}})
            run_id = server.post(path, content=body, headers={"Content-Type": "application/json"}).json()["id"]
            gate.wait_for(1)
            correction = {"index": 0, "node": "call", "value": "by hand"}
            eventually(lambda: server.post(f"/api/runs/{run_id}/corrections/", json=correction).status_code == 201)
            assert product.json("backup", "backup.zip")["runs"] == 4
        archive = product.folder / "backup.zip"
        assert stat.S_IMODE(archive.stat().st_mode) == 0o600
        gate.open()
        model.prompts.clear()

        restored = empty_like(product, tmp_path / "restored", model)
        restored.token, restored.env = product.token, restored.env | smtp.trust
        held = restored.json("restore", archive)
        assert (held["paused_runs"], held["schedules_switched_off"]) == (1, 1)
        assert {stat.S_IMODE(key.stat().st_mode) for key in restored.home.glob("*.key")} == {0o600}
        with restored.serving() as server:
            # The studio has taken up a later run, so it has passed the restored ones over.
            assert server.settled(server.begin(flow()))["status"] == "succeeded"
            assert ("backup" in server.run(run_id)["reason"], model.prompts) == (True, [])
            server.post(f"/api/runs/{run_id}/resume/").raise_for_status()
            assert (server.settled(run_id)["status"], model.prompts) == ("succeeded", ['"hold"', '"d"'])
            assert server.get(f"/api/runs/{run_id}/steps/each/output/").json()[0] == "by hand"
            assert (server.post("/api/workspaces/1/mail/test/").json()["error"], smtp.logins) == (None, 1)
        assert [request.headers["X-Key"] for request in service.requests] == ["a stored secret"]


def test_a_backup_of_an_earlier_schema_is_migrated_as_it_is_restored(product, unused):
    product.command("migrate", "axes", "0008")
    product.command("backup", "old.zip")
    assert b"session_hash" not in entries(product.folder / "old.zip")["tables/axes_accesslog.jsonl"]
    assert unused.command("restore", product.folder / "old.zip").returncode == 0
    assert unused.sql("SELECT username, session_hash FROM axes_accesslog") == [("admin", "")]


def test_a_studio_that_has_data_or_another_ones_keys_is_not_overwritten(product, backup, unused):
    assert "has data" in product.json("restore", backup)["error"]
    assert product.sql("SELECT count(*) FROM runs_run") == [(0,)]
    (unused.home / "encryption.key").write_text("of a database that was not named")
    assert "another studio's keys" in unused.json("restore", backup)["error"]
    assert (unused.home / "encryption.key").read_text() == "of a database that was not named"


def test_a_restore_that_fails_late_changes_nothing_and_the_next_one_works(backup, unused, tmp_path):
    def add_stray_file(parts):
        parts["files/../../stray"] = b"outside the storage"
        in_manifest(files=json.loads(parts["manifest.json"])["files"] + 1)(parts)

    def state():
        files = {
            path: path.read_bytes() for path in unused.home.rglob("*") if path.match("*.key") or path.match("saved/*/*")
        }
        return files, unused.sql("SELECT * FROM django_migrations"), unused.sql("SELECT * FROM auth_user")

    newer = rewritten(backup, tmp_path / "newer.zip", in_manifest(migrations=[["runs", "9999_later"]]))
    assert "newer release" in unused.json("restore", newer)["error"]
    before = state()
    # The tables are made anew for an earlier release's archive, and only filled for one of this release.
    for archive in RELEASES[0].paid_calls, backup:
        bad = rewritten(archive, tmp_path / "bad.zip", add_stray_file)
        assert "does not fit" in unused.json("restore", bad)["error"]
        assert (state(), (unused.folder / "stray").exists()) == (before, False)
    assert unused.json("restore", backup)["runs"] == 1
    assert {path.read_text() for path in unused.home.glob("files/saved/*/*")} == {"é" * 9000, "nul \0"}


@pytest.mark.parametrize(
    "change, said",
    [
        (in_manifest(format=2, rows="of another shape"), "newer release"),
        (in_manifest(product="another"), "not a backup"),
        (lambda parts: parts.pop("manifest.json"), "not a backup"),
        (lambda parts: parts.pop("keys/secret.key"), "a part is missing"),
        (lambda parts: parts.pop(max(name for name in parts if name.startswith("files/"))), "a part is missing"),
    ],
)
def test_an_archive_that_is_foreign_newer_or_incomplete_is_refused_with_the_cause(backup, tmp_path, change, said):
    with pytest.raises(Refusal, match=said), opened(rewritten(backup, tmp_path / "changed.zip", change)):
        pass


@pytest.mark.one_machine
@settings(max_examples=150)
@given(share=st.floats(0.001, 0.999), bit=st.integers(0, 7))
def test_an_archive_that_is_cut_short_is_refused_and_no_flipped_bit_changes_what_is_restored(backup, share, bit):
    data, harmed = bytearray(backup.read_bytes()), backup.with_name("harmed.zip")
    at = int(len(data) * share)
    harmed.write_bytes(data[:at])
    with pytest.raises(Refusal, match="cut short"), opened(harmed):
        pass
    data[at] ^= 1 << bit
    harmed.write_bytes(data)
    with suppress(Refusal), opened(harmed):
        assert entries(harmed) == entries(backup)


def test_a_backup_that_cannot_be_made_says_why_and_leaves_no_file(product, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))

    taken = product.file(b"precious")
    assert "exists already" in product.json("backup", taken)["error"]
    assert "holds no studio" in empty_like(product, tmp_path / "mistyped").json("backup", tmp_path / "a.zip")["error"]
    (product.home / "files").mkdir()
    (product.home / "files" / "large").write_bytes(random.Random(1).randbytes(2**21))
    assert "File too large" in product.command("backup", "a.zip", preexec_fn=small_disk).stderr
    assert not [*tmp_path.glob("*.zip"), *tmp_path.glob("*.part")]


@pytest.mark.one_machine
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_backup_that_is_stopped_leaves_no_file(product, tmp_path, stop):
    (product.home / "files").mkdir()
    os.mkfifo(slow := product.home / "files" / "slow")
    (folder := tmp_path / "backups").mkdir()
    # Opening the pipe returns once the backup has written its tables and begun to read the files.
    with product.start("backup", folder / "a.zip") as backing_up, slow.open("wb"):
        backing_up.send_signal(stop)
        assert backing_up.wait(PATIENCE) != 0
    assert list(folder.iterdir()) == []


@pytest.mark.end_to_end
def test_a_backup_of_the_first_release_gets_datasets_and_references_as_it_is_restored(unused, tmp_path):
    old, (release, *_) = new_studio(tmp_path / "old"), RELEASES
    release.unpack(old.home, MODEL_ADDRESS)
    # That release stored a long list in this way, and its frozen home has only short ones.
    rows = [{"n": 1, "odd": ODD}, {"n": 2, "odd": ["],", {}]}, {"n": 3}]
    data = json.dumps(rows, separators=(",", ":")).encode()
    name, batch = f"values/1/{hashlib.sha256(data).hexdigest()}", release.things["runs"]["batch"]
    (old.home / "files" / name).write_bytes(data)
    inputs = json.dumps({"rows": {"blob": name, "size": len(data)}})
    old.sql(f"UPDATE runs_run SET inputs = '{inputs}' WHERE id = '{batch.replace('-', '')}'")
    old.command("backup", "old.zip")

    assert unused.command("restore", old.folder / "old.zip").returncode == 0
    before = {path.name for path in unused.home.glob("files/values/1/*")}
    unused.sql("UPDATE storage_blob SET used_at = '2000-01-01 00:00:00'")
    unused.command("prune", "--keep-days", 10_000)
    (erased,) = before - {path.name for path in unused.home.glob("files/values/1/*")}
    assert erased in old.sql("SELECT offsets FROM flows_attachment")[0][0]
    again = unused.json("retry", batch)
    assert again["output"] == [2, 4, 6]
    (inputs,), *_ = unused.sql("SELECT inputs FROM runs_run WHERE inputs LIKE '%length%'")
    assert json.loads(inputs) == {"rows": {"blob": name, "size": len(data), "length": 3}}
