"""A file that an HTTP step has fetched: saved, sent on, reused, and kept for as long as anything names it."""

import io
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.conf import settings

from runtime.calls.reuse import request_key
from studio.flows.models import Flow
from studio.results.models import Result
from studio.runs.models import Run, ValueDelta
from studio.sdk import run_flow
from studio.storage.blobs import save_blob
from studio.storage.folders import files_in, saved_folder
from studio.workspaces.models import Workspace
from tests.flows import ask, assign, each, flow, loop, output, subflow, text
from tests.runtime.web.test_files import HTML, PDF, SCAN
from tests.runtime.web_runs import http
from tests.studio.operations.test_backups import new_studio
from tests.studio.test_storage import prune, stored
from tests.web_service import Answer, WebService


def content(name):
    return f"%PDF-1.4 {name}".encode()


def value(name):
    return {"$file": sha256(content(name)).hexdigest(), "name": f"{name}.pdf"}


@pytest.fixture(autouse=True)
def service(monkeypatch, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    monkeypatch.setenv("LOOPSTUDIO_HTTP_ALLOW", "127.0.0.1")
    with WebService() as service:
        service.answer = lambda request: Answer(content(request.path[1:]))
        yield service


def downloaded(client, address):
    return b"".join(client.get(address))


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
def test_a_saved_file_has_its_bytes_in_downloads_on_the_command_line_and_in_python(
    commands, editor, service, tmp_path, monkeypatch
):
    get = http(service.url + "/{{ item }}", "get", output_file="{{ item }}.pdf")
    document = each(get, then=[output("{{ each[0].body }}") | {"output_file": "first.pdf"}])
    wanted = {"a.pdf": content("a"), "b.pdf": content("b"), "first.pdf": content("a")}
    run = commands.retry(commands.run(document, {"rows": ["a", "b"]}))
    assert len(service.requests) == 2 and len(list(files_in(saved_folder(run["id"])))) == 3
    archive = ZipFile(io.BytesIO(downloaded(editor, f"/api/runs/{run['id']}/zip/")))
    assert {name: archive.read(name) for name in archive.namelist()} == wanted
    assert downloaded(editor, f"/api/runs/{run['id']}/files/b.pdf") == content("b")
    assert {path.name: path.read_bytes() for path in Path(settings.MEDIA_ROOT, "runs", run["id"]).iterdir()} == wanted
    (folder := tmp_path / "script").mkdir()
    monkeypatch.chdir(folder)
    run_flow(document, {"rows": ["a", "b"]})
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == wanted


def test_a_request_is_found_by_its_files_hash_and_a_plain_one_by_the_key_that_it_always_had(commands, service):
    document = flow(http(service.url + "/a", "get"), http(service.url + "/b", form={"doc": "{{ get.body }}"}))
    run = commands.retry(commands.run(document))
    assert (run["status"], len(service.requests)) == ("succeeded", 2)
    plain = ["GET", service.url + "/a", None, None, None, None]
    assert Result.objects.filter(key=request_key(Run.objects.first().owner, "http", plain)).exists()


def test_a_post_is_not_sent_again_for_a_reply_without_words_or_another_way_of_reading(commands, service):
    service.script(Answer(SCAN), Answer(PDF), Answer(b"<p>Thanks", headers=HTML))

    def sending(read_as):
        post = http(service.url, json="{{ item }}", read_as=read_as, max_retries=2)
        return each(post, text("say", "{{ call.body.type | default(call.body) }}"), collect="last", on_error="continue")

    run = commands.retry(commands.run(sending("page"), {"rows": [1, 2, 3]}))
    assert run["output"] == [None, "Total 12.50\n\nPage two", "Thanks"]
    assert commands.retry(run, sending("auto"))["output"] == ["application/pdf", "application/pdf", "<p>Thanks"]
    assert len(service.requests) == 3


def test_a_get_is_asked_again_for_a_reply_without_words_or_another_way_of_reading(commands, service):
    service.script(Answer(b"<script></script>", headers=HTML), *[Answer(b"<p>Here", headers=HTML)] * 2)
    run = commands.retry(commands.run(flow(http(service.url, read_as="page"))))
    assert run["output"]["body"] == "Here"
    assert commands.retry(run, flow(http(service.url)))["output"]["body"] == "<p>Here"


def test_a_file_of_another_workspace_is_neither_sent_nor_saved(commands, service):
    save_blob(Workspace.objects.create(name="Others").pk, content("theirs"))
    saving = output("{{ doc }}") | {"output_file": "a.pdf"}
    for step in http(service.url, file="{{ doc }}"), http(service.url, form={"a": ["{{ doc }}"]}), saving:
        run = commands.run(flow(step, inputs={"doc": "object"}), {"doc": value("theirs")})
        assert "is not in this workspace" in run["error"]
    assert not service.requests


@pytest.mark.one_machine
def test_whatever_names_a_file_keeps_it_through_retention_a_backup_and_a_restore(
    commands, editor, service, migrated, tmp_path
):
    def get(name):
        return http(f"{service.url}/{name}", "get")

    def add_flow(document):
        return f"/api/flows/{editor.post('/api/flows/', {'document': document}).json()['id']}/"

    done, any_doc = text("done", "done"), {"doc": {"type": "any", "default": None}}
    given = ["input", "large", "dataset", "edit", "trial", "trigger", "draft", "version", "unnamed"]
    old = [commands.run(each(get("{{ item }}")), {"rows": given})]

    commands.run(flow(loop("each", 1, get("step"), done, collect="last")))
    old.append(commands.run(flow(get("reused"), done)))
    commands.retry(old[-1])
    commands.publish("Child", flow(get("child"), done))
    commands.run(flow(subflow("call", "Child")))
    commands.run(flow(loop("each", 1, get("question"), ask("check", "Well?"))))
    carry = assign("carry", seen="{{ seen | default([0] * 50) + [get.body] }}")
    commands.run(flow(loop("each", 3, get("carried{{ loop_index }}"), carry, done, collect="last")))
    assert ValueDelta.objects.exists()
    for doc in value("input"), {"pad": "x" * 50_000, "file": value("large")}, [*range(9000), value("dataset")]:
        commands.run(flow(done, inputs=any_doc), {"doc": doc})
    edited = commands.run(each(done), {"rows": [{}]})
    editor.put(f"/api/runs/{edited['id']}/edit/?loop=each&index=0", {"item": {"file": value("edit")}})
    address = add_flow(flow(done, inputs=any_doc))
    editor.post(address + "trials/", {"inputs": {"doc": value("trial")}})
    editor.post(address + "publish/")
    editor.post(address + "triggers/", {"kind": "webhook", "inputs": {"doc": value("trigger")}})
    address = add_flow(flow(output(value("version"))))
    editor.post(address + "publish/")
    editor.put(address, {"document": flow(output(value("draft"))), "revision": 1})

    prune(commands, *old)
    kept = [*given[:-1], "step", "reused", "child", "question", "carried0", "carried1", "carried2"]
    assert {each for each in stored() if each.startswith(b"%PDF")} == set(map(content, kept))

    commands.json("backup", tmp_path / "backup.zip")
    restored = new_studio(tmp_path / "restored")
    restored.copy(migrated)
    restored.env["LOOPSTUDIO_HTTP_ALLOW"] = "127.0.0.1"
    restored.json("restore", tmp_path / "backup.zip")
    assert restored.json("prune", "--keep-days", 30)["files"] == 0
    service.requests.clear()
    restored.run(each(http(service.url, file="{{ item }}")), {"rows": list(map(value, kept))})
    assert [request.body for request in service.requests] == list(map(content, kept))

    Flow.objects.get(pk=address.split("/")[-2]).save_draft(flow(done), 2)
    prune(commands)
    assert content("draft") not in stored()
