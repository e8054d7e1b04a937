"""A write that fails or is stopped leaves what was there, and takes no room."""

import os
import random
import resource
import stat
import subprocess
import tempfile
from contextlib import contextmanager

import psutil
import pytest

from runtime.tables.writing_xlsx import write_xlsx
from studio import whole_files
from studio.storage.blobs import read_blob, save_blob
from studio.storage.folders import files_in
from studio.whole_files import whole_file
from tests.flows import each, text
from tests.product import MANAGE, PATIENCE


@pytest.fixture(params=["nameless", "named"])
def target(request, tmp_path, monkeypatch):
    if request.param == "named":
        monkeypatch.setattr(whole_files, "OWN_FILES", tmp_path / "no such folder")
    return tmp_path / "results.csv"


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_write_that_does_not_fit_leaves_the_earlier_file_and_no_part(target):
    target.write_text("earlier")
    with pytest.raises(OSError, match="too large"), room_for(2**20), whole_file(target) as file:
        file.write(bytes(2**21))
    assert (target.read_text(), list(target.parent.iterdir())) == ("earlier", [target])


def test_a_file_that_is_replaced_keeps_its_permissions_and_the_links_to_it(target):
    with whole_file(target, 0o600) as file:
        file.write(b"earlier")
    link = target.with_name("latest.csv")
    link.symlink_to(target)
    with whole_file(link) as file:
        file.write(b"later")
        assert target.read_text() == "earlier"
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode), link.is_symlink()) == ("later", 0o600, True)


def test_a_pipe_is_written_to_and_not_replaced(target):
    os.mkfifo(target)
    with os.fdopen(os.open(target, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with whole_file(target) as file:
            file.write(b"rows")
        assert (reader.read(), target.is_fifo()) == (b"rows", True)


def test_an_error_names_the_file_that_was_asked_for(target):
    with pytest.raises(FileNotFoundError, match=r"missing/a\.csv"), whole_file(target.parent / "missing" / "a.csv"):
        pass


def test_a_large_value_that_does_not_fit_takes_no_room_however_often_it_is_tried(db, settings, tmp_path):
    settings.MEDIA_ROOT, value = tmp_path, bytes(2**23)
    for _ in range(3):
        with pytest.raises(OSError, match="too large"), room_for(2**22):
            save_blob(1, value)
    assert list(files_in("")) == []
    name = save_blob(1, value)
    assert (list(files_in("")), read_blob(name) == value) == ([name], True)


def test_the_parts_of_killed_processes_go_with_the_next_backup_and_pruning(product):
    folders = product.home / "files" / "values" / "1", product.folder / "backups"
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
        for name in "loopstudio-old.part", "theirs.part":
            (folder / name).touch()
            os.utime(folder / name, (0, 0))
        (folder / "loopstudio-new.part").touch()
    assert product.command("prune", "--keep-days", 1).returncode == 0
    assert product.command("backup", folders[1] / "a.zip").returncode == 0
    for folder in folders:
        assert sorted(path.name for path in folder.glob("*.part")) == ["loopstudio-new.part", "theirs.part"]


def test_a_workbook_whose_export_is_stopped_leaves_no_temporary_file(product):
    run = product.run(
        each(text("say", "{{ item }}")), {"rows": [random.Random(n).randbytes(9000).hex() for n in range(40)]}
    )
    (temporary := product.folder / "tmp").mkdir()
    with subprocess.Popen(
        [*MANAGE, "export", run["id"], "--format", "xlsx"],
        env=product.env | {"TMPDIR": str(temporary)},
        stdout=subprocess.PIPE,
    ) as exporting:
        # The rest does not fit in the pipe, so the export is still going.
        assert exporting.stdout.read(2) == b"PK" and any(temporary.iterdir())
        exporting.terminate()
        exporting.communicate(timeout=PATIENCE)
    assert list(temporary.iterdir()) == []


def test_a_workbook_that_cannot_be_packed_is_a_plain_error_of_the_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(OSError, match="too large"), room_for(2000):
        list(write_xlsx(["a"], [["b"]], print))
    assert list(tmp_path.iterdir()) == []


def test_an_upload_that_does_not_fit_is_answered_with_the_reason(product):
    with product.serving() as server:
        psutil.Process(server.process.pid).rlimit(resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))
        answer = server.post("/api/files/preview/", files={"file": ("a.csv", b"a\n" * 1_550_000)})
    assert (answer.status_code, "File too large" in answer.json()["error"]) == (503, True)
