import subprocess
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from studio.runs.models import Run
from tests.flows import each, flow, step, text

SIMPLE = each(text("say", "{{ item.name }}"))
FRONTEND = Path(__file__).parents[2] / "frontend"


@pytest.fixture
def address(editor):
    return f"/api/flows/{editor.post('/api/flows/', {'document': SIMPLE}).json()['id']}/"


def attach(client, address, content, name="people.csv"):
    return client.put(f"{address}attachments/rows/", {"file": SimpleUploadedFile(name, content)}, format="multipart")


def test_a_draft_with_errors_is_saved_whole_and_refused_only_to_run(editor):
    document = flow(step("teleport", "a", z="\0\ud800", a=1)) | {"remarks": ["kept"]}
    saved = editor.post("/api/flows/", {"document": document})
    address = f"/api/flows/{saved.json()['id']}/"
    assert (saved.status_code, repr(editor.get(address).json()["document"])) == (201, repr(document))
    for action in "runs/", "publish/":
        refusal = editor.post(address + action)
        assert (refusal.status_code, refusal.json()["problems"]) == (400, saved.json()["problems"])


def test_a_stale_save_changes_nothing_and_gives_the_current_revision(editor, address):
    assert editor.put(address, {"document": flow(name="Mine"), "revision": 1}).json()["revision"] == 2
    stale = editor.put(address, {"document": flow(name="Theirs"), "revision": 1})
    assert (stale.status_code, stale.json()["revision"], editor.get(address).json()["name"]) == (409, 2, "Mine")


def test_a_run_keeps_the_version_that_it_started_with(editor, address):
    def start(*rows):
        return editor.post(f"{address}runs/", {"inputs": {"rows": rows}}).json()

    first, same = start(), start("a")
    editor.put(address, {"document": each(text("other", "x")), "revision": 1})
    assert [(run["number"], run["version"]) for run in (first, same, start())] == [(1, 1), (2, 1), (3, 2)]
    assert editor.get(f"/api/runs/{first['id']}/").json()["outline"][-1]["id"] == "say"
    assert editor.get("/api/flows/?search=test").json()["results"][0]["last_run"]["number"] == 3


def test_an_attached_file_feeds_the_pickers_and_the_run(editor, address):
    attached = attach(editor, address, b"name,zip\nAda,01234\n").json()
    assert (attached["rows"], attached["preview"]) == (1, [{"name": "Ada", "zip": "01234"}])
    names = editor.post(f"{address}scope/", {"document": SIMPLE, "node": "say"}).json()["names"]
    assert [name["expression"] for name in names[:3]] == ["item", "item.name", "item.zip"]
    run = editor.post(f"{address}runs/").json()
    assert (run["sources"], Run.objects.get().inputs) == (["people.csv"], {"rows": {"value": attached["preview"]}})


def test_a_file_that_cannot_be_read_leaves_the_one_before_in_place(editor, address):
    attach(editor, address, b"a,b\n1,2\n")
    broken = attach(editor, address, b"a,b\n1,2\n3,4\n5,6,7\n", "broken.csv")
    assert broken.status_code == 400 and "4" in broken.json()["error"]
    assert [each["name"] for each in editor.get(address).json()["attachments"]] == ["people.csv"]
    assert editor.delete(f"{address}attachments/rows/").status_code == 204
    assert '"rows" is missing' in editor.post(f"{address}runs/").json()["error"]


@pytest.mark.parametrize(
    "route, body, cause",
    [
        ("/api/flows/", "{", "not valid JSON"),
        ("/api/flows/", "[]", "must be a JSON object"),
        ("/api/flows/", b"\xff", "cannot be read"),
        ("/api/flows/", "[" * 100_000, "nested"),
        ("/api/flows/", "{}", "document"),
        ("/api/flows/", '{"document": 5}', "the number 5"),
        ("/api/flows/", '{"document": {"format": 2}}', "Upgrade"),
        ("/api/flows/", '{"document": {"format": 1, "nodes": [7]}}', "nodes.0"),
        ("/api/flows/", '{"document": {"format": 1, "nodes": [], "x": "' + "x" * 5_000_000 + '"}}', "5 MB"),
        ("runs/", '{"inputs": []}', "inputs"),
        ("runs/", '{"inputs": {"rows": [1e999]}}', "too large"),
        ("runs/", '{"inputs": {"rows": [], "\\ud800": 1}}', "no input"),
        ("runs/", '{"inputs": {"rows": []}, "max_token": 5}', 'Did you mean "max_tokens"?'),
        ("runs/", '{"inputs": {"rows": []}, "trial": 1e30}', "trial"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_refused_with_its_cause(editor, address, route, body, cause):
    response = editor.post(route if route.startswith("/") else address + route, body, content_type="application/json")
    assert (response.status_code, response.json()["status"]) == (400, "refused") and cause in response.json()["error"]
    assert not Run.objects.exists()


@pytest.mark.parametrize(
    "query",
    ["iterations/?loop=nope", "iterations/?status=odd", "map/?parent=x", "steps/?node=nope", "export/?loop=%00"],
)
def test_a_bad_query_is_refused(editor, address, query):
    run_id = editor.post(f"{address}runs/", {"inputs": {"rows": []}}).json()["id"]
    assert editor.get(f"/api/runs/{run_id}/{query}").status_code == 400


def test_a_queued_run_is_paused_and_cancelled_at_once(editor, address):
    run_id = editor.post(f"{address}runs/", {"inputs": {"rows": []}}).json()["id"]
    statuses = [
        editor.post(f"/api/runs/{run_id}/{act}/").json()["status"] for act in ("pause", "resume", "cancel", "pause")
    ]
    assert statuses == ["paused", "queued", "cancelled", "refused"]


def test_the_front_ends_types_are_those_of_the_current_schema(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    generate = [
        FRONTEND / "node_modules/.bin/openapi-typescript",
        tmp_path / "schema.yaml",
        "--default-non-nullable=false",
    ]
    generated = subprocess.run(generate, capture_output=True, text=True, check=True).stdout
    assert generated == (FRONTEND / "src/api/schema.d.ts").read_text(), "run `npm --prefix frontend run api-types`"


def test_the_migrations_are_those_of_the_current_models(db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes detected" in capsys.readouterr().out
