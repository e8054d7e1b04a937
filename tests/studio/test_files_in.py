import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from studio.flows.models import Attachment
from studio.runs import slots
from studio.runs.models import Run
from tests.flows import flow, output
from tests.sample_files import pdf, workbook

ECHO = flow(output("{{ rows }}"), inputs={"rows": "list", "sheet": {"type": "text", "default": ""}})
TITLED = b"Title\nname\nAda\nBo\n"


def upload(data, name="people.csv"):
    return SimpleUploadedFile(name, data)


def two_sheets():
    return workbook(["a"], [1], change=lambda book, _: book.add_worksheet("Other").write_column(0, 0, ["b", 2]))


@pytest.fixture
def address(editor):
    return f"/api/flows/{editor.post('/api/flows/', {'document': ECHO}).json()['id']}/"


def preview(client, **form):
    return client.post("/api/files/preview/", form, format="multipart")


def test_a_preview_says_how_the_file_was_read_and_keeps_nothing(editor):
    shown = preview(editor, file=upload(b"a;b\n" + b"1;" + b"x" * 600 + b"\n2;y" * 30)).json()
    assert (shown["rows"], shown["columns"], len(shown["preview"])) == (31, ["a", "b"], 20)
    assert shown["preview"][0]["b"] == "x" * 500 + "…"
    assert (shown["reading"]["separator"], shown["reading"]["header"]) == (";", True)
    assert not Attachment.objects.exists()


def test_a_refused_preview_names_the_cause(editor, settings):
    refusal = preview(editor, file=upload(two_sheets()), sheet="Nope").json()
    assert (refusal["status"], refusal["sheets"]) == ("refused", ["Data", "Other"])
    assert "seperator" in preview(editor, file=upload(TITLED), seperator=";").json()["error"]
    assert "file" in preview(editor, skip=1).json()["fields"]
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 2
    assert "At most 2 files" in preview(editor, file=[upload(b"x", "a.txt") for _ in range(3)]).json()["error"]


def test_an_attached_file_is_read_again_without_another_upload(editor, address):
    attachment = f"{address}attachments/rows/"
    assert editor.post(attachment, {}).status_code == 404
    assert editor.put(attachment, {"file": upload(TITLED), "header": False}, format="multipart").json()["rows"] == 4
    assert editor.post(f"{attachment}preview/", {"skip": 1}).json()["columns"] == ["name"]
    assert editor.post(attachment, {"encoding": "klingon"}).status_code == 400
    assert editor.get(address).json()["attachments"][0]["options"] == {"header": False}
    assert editor.post(attachment, {"skip": 1}).json()["options"] == {"skip": 1}
    editor.post(f"{address}runs/")
    assert slots.stored_inputs(Run.objects.get()) == {"rows": [{"name": "Ada"}, {"name": "Bo"}]}


def test_any_rows_of_an_attachment_or_of_its_copy_are_read_alone(editor, address):
    rows = [{"n": "é" * n} for n in range(5)]
    editor.put(f"{address}attachments/rows/", {"file": upload(json.dumps(rows).encode(), "r.json")}, format="multipart")
    assert editor.post(f"{address}attachments/rows/copy/", {"to": "not a name"}).status_code == 400
    assert editor.post(f"{address}attachments/rows/copy/", {"to": "people"}).json()["rows"] == 5
    for attachment in (Attachment.objects.get(input=name) for name in ("rows", "people")):
        for start in range(7):
            assert attachment.dataset.read(start, start + 2) == rows[start : start + 2]


def test_a_script_starts_a_run_with_a_file(editor, address):
    def start(**form):
        return editor.post(f"{address}runs/", form, format="multipart").json()

    editor.put(f"{address}attachments/rows/", {"file": upload(TITLED)}, format="multipart")
    run = start(rows=upload(two_sheets(), "book.xlsx"), sheet="Other", inputs='{"sheet": "mine"}', trial=3)
    assert (run["sources"], run["trial"]) == (["book.xlsx"], 3)
    assert run["notes"] == ['book.xlsx: Read the sheet "Other", and not "Data".']
    assert slots.stored_inputs(Run.objects.get()) == {"rows": [{"b": "2"}], "sheet": "mine"}
    assert start(rows=[upload(b"x", "a.md"), upload(b"y", "b.txt")])["sources"] == ["2 documents"]
    assert "people.csv: Row 2 has 3 cells" in start(rows=upload(b"a,b\n1,2,3\n"))["error"]
    assert "both a value and a file" in start(rows=upload(TITLED), inputs='{"rows": []}')["error"]
    assert '"rowz"' in start(rowz=upload(TITLED))["error"]
    assert Run.objects.count() == 2


def test_a_batch_started_with_a_file_says_how_it_was_read(editor, address):
    started = editor.post(f"{address}batches/", {"file": upload(TITLED), "skip": 1}, format="multipart").json()
    assert started["notes"] == ['people.csv: Skipped 1 row above the header: "Title".']


def test_the_command_line_reads_files_as_it_is_told(commands):
    def run(*paths_and_options):
        return commands.json("run", commands.file(ECHO), "--file", *paths_and_options)

    book, titled = f"rows={commands.file(two_sheets(), '.xlsx')}", f"rows={commands.file(TITLED, '.txt')}"
    assert run(book, "--sheet", "2")["output"] == [{"b": "2"}]
    assert run(titled, "--read-as", "csv", "--skip", 1, "--skip-last", 1)["output"] == [{"name": "Ada"}]
    documents = run(titled, "--file", f"rows={commands.file(pdf('Hello'), '.pdf')}")["output"]
    assert {each["name"]: each["text"] for each in documents} == {"file-1.txt": TITLED.decode(), "file-4.pdf": "Hello"}
    assert run(titled, "--skip", "some")["error"] == "--skip: A valid integer is required."
