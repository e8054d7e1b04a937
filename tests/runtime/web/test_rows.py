"""A fetched file that is read as rows."""

import io
from zipfile import ZipFile

import pytest

from runtime.filling import loaded
from runtime.secrets import Secret
from runtime.tables import read_list
from tests.runtime.web.test_files import PDF
from tests.runtime.web_runs import call
from tests.sample_files import workbook
from tests.web_service import Answer, redirect

SHEET = "Staff\n\nid;name\n1;Zoë\n2;Bo\n"
BOOK = workbook(["id", "name"], [1, "Zoë"], change=lambda book, _: book.add_worksheet("Two").write_column(0, 0, "ab"))


def zipped(name, text):
    with ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return file.getvalue()


def served(data, content_type):
    return Answer(data, headers={"Content-Type": content_type})


FILES = [
    ("a.csv", SHEET.encode(), "/pub?output=csv", "text/csv"),
    ("a.csv", SHEET.encode("cp1252"), "/export.php", "text/html; charset=utf-8"),
    ("a.csv", SHEET.encode("utf-16"), "/a.xls", "application/vnd.ms-excel"),
    ("a.csv", SHEET.encode(), "/a", "text/plain; charset=iso-8859-1"),
    ("a.csv", b"[id],[name]\n1,Bo\n", "/a", "application/octet-stream"),
    ("a.tsv", b"name\nBo, Jr.\nCy, Sr.\n", "/a", "text/tab-separated-values"),
    ("a.json", b'{"data": {"rows": [{"id": 1}]}}', "/a", "text/csv"),
    ("a.json", b'[\n"a",\n"b"]', "/a", "text/plain"),
    ("a.jsonl", b'{"id": 1}\n{"id": 2}\n', "/a", "application/json"),
    ("a.xlsx", BOOK, "/a.csv", "application/zip"),
    ("a.zip", zipped("a.csv", SHEET), "/a", "application/octet-stream"),
]


@pytest.mark.parametrize("name, data, path, content_type", FILES, ids=range(len(FILES)))
async def test_a_file_gives_the_rows_of_its_upload_whatever_it_is_called(
    service, other, name, data, path, content_type
):
    service.script(redirect(other.url + path, 307))
    other.script(served(data, content_type))
    rows = (await call(service.url, read_as="rows")).output["body"]
    assert rows and rows == await loaded(read_list(name, data).rows)


async def test_what_was_skipped_is_said_and_an_uploads_options_hold(service):
    service.script(
        served(SHEET.encode(), "text/csv"),
        Answer(BOOK),
        served("a\nŁódź\n".encode("cp1250"), "text/csv; charset=cp1250"),
    )
    assert "Staff" in (await call(service.url, read_as="rows")).attempts[0].printed
    assert (await call(service.url, 2, read_as="rows", reading={"sheet": "{{ value }}"})).output["body"] == [{"a": "b"}]
    assert (await call(service.url, read_as="rows")).output["body"] == [{"a": "Łódź"}]


@pytest.mark.parametrize(
    "answer, said",
    [
        (served(b"\n<!DOCTYPE html><title>Sign in</title>", "text/csv"), "login page"),
        (served(b"<center>Sign in, please</center>", "text/html"), "login page"),
        (Answer(PDF), "is a document"),
        (Answer({"a": [{}], "b": [{}]}), 'Options go in "reading"'),
        (Answer({"error": "Sign in"}), "must hold a JSON list"),
        (Answer(b"id\n1\n", 403), "answered 403"),
    ],
)
async def test_a_reply_that_is_no_list_fails(service, answer, said):
    service.script(answer)
    assert said in (await call(f"{service.url}/a.csv", read_as="rows")).error


async def test_rows_hold_no_secret_and_name_no_file(service):
    service.script(Answer([{"key": "tangerine-4f9c", "file": {"$file": "0" * 64}}]))
    record = await call(service.url, secrets=[Secret("KEY", "tangerine-4f9c")], read_as="rows")
    assert record.output["body"] == [{"key": "~secret.KEY~", "file": {"$$file": "0" * 64}}]


async def test_sheets_can_come_in_pages(service):
    service.script(Answer(b"id,name\n1,Bo\n", headers={"Link": "</2>; rel=next"}), Answer(b"id,name\n2,Cy\n"))
    record = await call(service.url, read_as="rows", page_items="{{ page.body }}")
    assert [row["name"] for row in record.output["body"]] == ["Bo", "Cy"]
