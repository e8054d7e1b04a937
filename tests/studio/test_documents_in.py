"""Zips, folders and scans, by upload and on the command line."""

import hashlib
import socket
from pathlib import Path

import psutil
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from studio.flows.models import Attachment
from studio.storage.blobs import blob_name
from studio.storage.models import BlobReference
from studio.workspaces.models import Workspace
from tests.flows import each, llm, output, text
from tests.invoices import Invoice
from tests.sample_files import pdf, zipped

SCAN = Invoice.numbered(1).scan()
FILES = {"a.pdf": pdf("One", "Two"), "locked.pdf": pdf("x", password="pw"), "jan/scan.pdf": SCAN}


def preview(client, **form):
    return client.post("/api/files/preview/", form, format="multipart")


def archive():
    return SimpleUploadedFile("all.zip", zipped(FILES))


@pytest.fixture
def address(editor):
    document = each(text("words", "{{ item.text }}"))
    return f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/"


def test_previewed_documents_are_attached_without_a_second_upload_and_some_left_out(editor, address):
    shown = preview(editor, file=archive()).json()
    listed = [(each["path"], each["state"], each["pages"]) for each in shown["documents"]]
    assert listed == [("a.pdf", "text", 2), ("locked.pdf", "unreadable", None), ("jan/scan.pdf", "scan", 1)]
    assert preview(editor, upload=shown["upload"], format="pages").json()["rows"] == 4

    form = {"upload": shown["upload"], "leave_out": ["locked.pdf"]}
    attached = editor.put(f"{address}attachments/rows/", form, format="multipart").json()
    assert (attached["name"], [row["name"] for row in attached["preview"]]) == ("all.zip", ["a.pdf", "scan.pdf"])
    scan = blob_name(Workspace.default().pk, hashlib.sha256(SCAN).hexdigest())
    assert Path(default_storage.path(scan)).read_bytes() == SCAN
    assert BlobReference.objects.filter(blob=scan, holder_id=Attachment.objects.get().value).exists()

    again = editor.post(f"{address}attachments/rows/", {}).json()
    assert (again["name"], [row.get("folder") for row in again["preview"]]) == ("all.zip", [None, None, "jan"])


def test_a_left_out_file_is_remembered_while_it_is_missing_and_forgotten_once_it_is_taken_in(editor, address):
    def replace(paths, *, takes_all=False):
        """As the editor does. Gives the paths that are left out."""
        shown = preview(editor, file=SimpleUploadedFile("a.zip", zipped(dict.fromkeys(paths.split(), b"x")))).json()
        earlier = set(editor.get(address).json()["attachments"][0]["left_out"])
        out = [each["path"] for each in shown["documents"] if earlier & set(each["known_as"]) and not takes_all]
        editor.put(f"{address}attachments/rows/", {"upload": shown["upload"], "leave_out": out}, format="multipart")
        return out

    first = {"file": SimpleUploadedFile("a.zip", zipped({"may/a": b"x", "may/pay": b"x"})), "leave_out": ["pay"]}
    editor.put(f"{address}attachments/rows/", first, format="multipart")
    assert replace("may/a may/b") == []
    assert replace("may/pay june/pay") == ["may/pay"]
    assert replace("may/a may/pay", takes_all=True) == replace("may/a may/pay") == []


def test_only_the_person_who_uploaded_documents_can_use_their_ticket(editor, django_user_model):
    ticket = preview(editor, file=archive()).json()["upload"]
    assert "no longer kept" in preview(editor, upload=ticket.replace("values/", "values/1")).json()["error"]
    editor.force_authenticate(django_user_model.objects.create_superuser("another"))
    assert "no longer kept" in preview(editor, upload=ticket).json()["error"]


def test_an_uploaded_folder_gives_the_items_of_its_zip(editor):
    files = [SimpleUploadedFile(Path(path).name, data) for path, data in FILES.items()]
    shown = preview(editor, file=files, folder=["all", "all", "all/jan"]).json()
    assert (shown["name"], shown["preview"]) == ("all", preview(editor, file=archive()).json()["preview"])


def test_the_editor_warns_if_a_step_reads_the_text_and_no_document_has_one(editor, address):
    def attach(*files):
        uploads = [SimpleUploadedFile(f"{number}.pdf", data) for number, data in enumerate(files)]
        editor.put(f"{address}attachments/rows/", {"file": uploads}, format="multipart")
        return editor.get(address).json()

    assert attach(SCAN, pdf("One"))["problems"] == []
    [problem] = attach(SCAN)["problems"]
    assert problem["severity"] == "warning" and "Attachments" in problem["message"]


def test_a_loop_over_documents_is_refused_if_its_model_is_not_given_them(commands):
    def run(**settings):
        document = commands.file(each(llm("read", "Who is the seller?", **settings)))
        return commands.json("run", document, "--file", f"rows={commands.file(SCAN, '.pdf')}")

    assert '"read" is not given the document' in run()["error"]
    assert run(attachments="{{ item.file }}")["status"] == "succeeded"


def test_a_command_takes_a_folder_and_only_the_step_that_reads_a_missing_text_fails(commands, tmp_path):
    for path, data in (FILES | {".git/HEAD": b"x", "skip.txt": b"x"}).items():
        (file := tmp_path / "all" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
    (tmp_path / "all" / "jan" / "up").symlink_to("..")
    document = commands.file(
        each(text("words", "{{ item.text }}"), on_error="continue", then=[output("{{ loop_errors }}")])
    )
    run = commands.json("run", document, "--file", f"rows={tmp_path / 'all'}", "--leave-out", "skip.txt")
    locked, scan = (each["error"] for each in run["output"])
    assert "has no text. It is protected by a password. Save a copy" in locked
    assert "It is a scan or a photo. Give its file to a Model step under Attachments" in scan


@pytest.mark.parametrize("from_editor", [False, True])
def test_a_retry_reads_newer_documents_as_the_run_read_its_own(commands, editor, model, tmp_path, from_editor):
    def given(files):
        (path := tmp_path / f"{len(files)}.zip").write_bytes(zipped(files))
        return "--file", f"rows={path}"

    document = each(llm("ask", "{{ item.text }}"))
    march = {"march/a.pdf": pdf("One", "Two"), "march/pay.txt": b"Private", "march/gone.txt": b"Private"}
    if from_editor:
        address = f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/"
        form = {"file": SimpleUploadedFile("a.zip", zipped(march)), "leave_out": ["pay.txt", "gone.txt"]}
        editor.put(f"{address}attachments/rows/", form | {"format": "pages"}, format="multipart")
        run = commands.json("resume", editor.post(f"{address}runs/", {}).json()["id"])
    else:
        options = "--read-as", "pages", "--leave-out", "pay.txt", "--leave-out", "gone.txt"
        run = commands.json("run", commands.file(document), *given(march), *options)
    fewer = {path: data for path, data in march.items() if path != "march/gone.txt"}
    for files in fewer | {"april/b.txt": b"Three"}, march | {"march/c.txt": b"Four"}:
        run = commands.json("retry", run["id"], *given(files))
    assert [request["messages"][-1]["content"] for request in model.requests] == ["One", "Two", "Three", "Four"]


def test_a_retry_reads_one_text_file_as_the_document_that_it_was(commands, model, tmp_path):
    (path := tmp_path / "a.txt").write_text("One\nTwo")
    document = commands.file(each(llm("ask", "{{ item.text }}")))
    run = commands.json("run", document, "--file", f"rows={path}", "--read-as", "documents")
    assert commands.json("retry", run["id"], "--file", f"rows={path}")["status"] == "succeeded"
    assert len(model.requests) == 1


def test_uploaded_files_are_not_held_open_and_leave_nothing_behind(editor, settings, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 0
    opened = []
    monkeypatch.setattr(
        "studio.routes.flows.attachments.ticket_for", lambda *_: opened.extend(psutil.Process().open_files()) or ""
    )
    assert (
        preview(editor, file=[SimpleUploadedFile(f"{number}.txt", b"x") for number in range(20)]).json()["rows"] == 20
    )
    assert not [each for each in opened if each.path.startswith(str(tmp_path))] and not list(
        tmp_path.glob("loopstudio-*")
    )


def test_only_someone_who_has_logged_in_may_send_a_form_of_over_100_mb(server):
    def first_answer(size, headers):
        lines = {"Host": "127.0.0.1", "Content-Type": "multipart/form-data; boundary=x", "Expect": "100-continue"}
        lines |= {"Content-Length": size, **headers}
        head = "".join(f"{name}: {value}\r\n" for name, value in lines.items())
        with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2]))) as connection:
            connection.sendall(f"POST /api/files/preview/ HTTP/1.1\r\n{head}\r\n".encode())
            return int(connection.recv(100).split()[1])

    assert first_answer(2**30, server.login) == 100
    assert first_answer(2**30, {"Authorization": "Token wrong"}) == first_answer(3 * 2**30, server.login) == 413
