"""Stored files, page by page and as downloads, and who may open them."""

import asyncio
import io
import json
from concurrent.futures import Future
from urllib.parse import urlencode

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.contrib.auth.models import User
from httpx2 import Response
from PIL import Image
from pypdf import PdfReader
from rest_framework.test import APIClient

from graph.files import file_value
from studio.api.threads import VIEW_THREADS
from studio.asks.models import Ask
from studio.flows.models import Flow
from studio.routes.files import LONGEST_TEXT
from studio.storage.blobs import digest_in, save_blob
from studio.workspaces.models import Membership, Token, Workspace
from tests.flows import ask, assign, each, flow, loop, text
from tests.product import PATIENCE
from tests.sample_files import pdf
from tests.studio.test_request_threads import a_page_is_answered, send, status_of
from tests.studio.test_reuse import again


def stored(name, content, workspace=None):
    return file_value(digest_in(save_blob((workspace or Workspace.default()).pk, content)), name, "", len(content))


class Person:
    """Asks the whole application, since Django's test client cannot wait for a reader."""

    def __init__(self, name, role, workspace=None):
        self.user = User.objects.create_user(name)
        Membership.objects.create(workspace=workspace or Workspace.default(), user=self.user, role=role)
        self.login = [(b"authorization", f"Token {Token.issue(self.user)}".encode())]

    def send(self, file, part="", under="", **query):
        query = {key: file[key] for key in ("name", "type", "page") if key in file} | query
        return send("GET", f"/api/{under}files/{file['$file']}/{part}", urlencode(query).encode(), self.login)

    @async_to_sync
    async def get(self, *arguments, **query):
        request = await self.send(*arguments, **query)
        start, parts = await request.receive_output(PATIENCE), [await request.receive_output(PATIENCE)]
        while parts[-1].get("more_body"):
            parts.append(await request.receive_output(PATIENCE))
        await request.wait(PATIENCE)
        body = b"".join(part.get("body", b"") for part in parts)
        return Response(start["status"], headers=start["headers"], content=body)

    def statuses(self, file, question=None):
        under = f"asks/{question['id']}/" if question else ""
        return {self.get(file, part, under).status_code for part in ("", "pages/", "pictures/1/")}

    def inbox(self):
        client = APIClient()
        client.force_authenticate(self.user)
        return client.get("/api/asks/").json()["results"]


@pytest.fixture
def viewer(transactional_db):
    return Person("viewer", "viewer")


def picture_in(response):
    assert response.headers["Content-Type"] == "image/jpeg"
    return Image.open(io.BytesIO(response.content), formats=["JPEG"])


def test_a_pdf_is_shown_as_pictures_that_only_its_viewers_browser_keeps(viewer):
    file = stored("in/Invoice.pdf", content := pdf("one", "two"))
    assert viewer.get(file, "pages/").json()["pages"] == [{"width": 1600, "height": 1600}] * 2
    pictures = [viewer.get(file, "pictures/2/", size=size) for size in ("thumbnail", "full")]
    assert [picture_in(each).size for each in pictures] == [(200, 200), (1600, 1600)]
    assert pictures[0].headers["Cache-Control"].startswith("private, max-age=")
    assert viewer.get(file, "pictures/3/").json()["error"] == "It has no page 3."
    assert viewer.get(file).content == content

    page = viewer.get(file | {"page": 2})
    assert [each.extract_text() for each in PdfReader(io.BytesIO(page.content)).pages] == ["two"]
    assert page.headers["Content-Disposition"] == 'attachment; filename="Invoice page 2.pdf"'


def test_nothing_in_a_file_can_run_in_the_studio(viewer):
    file = stored('a"\r\n.html', b"<h1>Bill</h1><script>alert(1)</script><img src=//elsewhere.test/a.png>")
    assert viewer.get(file, "pages/").json() == {"pages": [{"text": "# Bill", "is_cut": False}], "is_markdown": True}
    headers = viewer.get(file, type="text/html").headers
    assert (headers["Content-Type"], headers["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")
    assert headers["Content-Disposition"] == "attachment; filename*=utf-8''a%22%0D%0A.html"
    assert headers["Content-Security-Policy"].startswith("sandbox;")


def test_a_file_that_cannot_be_shown_whole_says_why(viewer):
    locked = viewer.get(stored("locked.pdf", pdf("one", password="secret")), "pages/")
    assert (locked.status_code, "protected by a password" in locked.json()["error"]) == (400, True)
    [page] = viewer.get(stored("long.txt", b"word " * LONGEST_TEXT), "pages/").json()["pages"]
    assert (len(page["text"]), page["is_cut"]) == (LONGEST_TEXT, True)


def test_another_workspaces_file_is_found_only_by_those_who_may_view_it_there(viewer):
    other = Workspace.objects.create(name="Other", slug="other")
    file = stored("theirs.pdf", pdf("theirs"), other)
    assert viewer.statuses(file) == {404}
    Membership.objects.create(workspace=other, user=viewer.user, role="reviewer")
    assert viewer.statuses(file) == {404}
    viewer.user.memberships.update(role="viewer")
    assert viewer.statuses(file) == {200}


def test_a_reviewer_opens_only_the_files_that_their_own_questions_show(commands):
    ann, bob = Person("ann", "reviewer"), Person("bob", "reviewer")
    hers, his, fetched = (stored(f"{name}.pdf", pdf(name)) for name in ("hers", "his", "fetched"))
    foreign = stored("foreign.pdf", pdf("foreign"), Workspace.objects.create(name="Other", slug="other"))
    rows = [
        {"who": "ann", "text": "long " * 10_000, "file": hers, "more": [foreign], "note": json.dumps(his)},
        {"who": "bob", "file": his},
    ]
    body = assign("fetch", body=fetched), ask("gate", "Right?", assignee="{{ item.who }}")
    commands.run(each(*body, concurrency=2), {"rows": rows})
    [question] = ann.inbox()
    assert question["item"]["file"] == hers and question["item"]["text"].endswith("(cut, of 50,000 characters)")
    assert [ann.statuses(file, question) for file in (hers, fetched, his, foreign)] == [{200}, {200}, {404}, {404}]
    assert ann.statuses(hers) == bob.statuses(hers, question) == {404}

    Ask.objects.update(status="withdrawn")
    assert ann.statuses(hers, question) == {404}
    Ask.objects.update(status="answered")
    assert ann.statuses(hers, question) == {200}
    Flow.objects.update(deleted_at=question["created_at"])
    assert ann.statuses(hers, question) == {404}


def test_a_reviewer_who_is_shown_one_page_cannot_get_at_the_others(commands):
    ann, whole = Person("ann", "reviewer"), stored("pay.pdf", pdf("Bob's", "Ann's"))
    echo = loop("typed", "{{ gate }}", ask("again", "Sure?"))
    document = each(text("say", "{{ item }}"), ask("gate", "{{ item.file }}?"), echo)
    run = commands.run(document, {"rows": [{"file": whole | {"page": 2}}]})
    [question] = ann.inbox()
    assert whole["$file"] not in str(question) and ann.statuses(whole, question) == {404}

    unpaged, under = {"$file": question["item"]["file"]["$file"]}, f"asks/{question['id']}/"
    second = Person("viewer", "viewer").get(whole, "pictures/2/").content
    assert len(ann.get(unpaged, "pages/", under).json()["pages"]) == 1
    assert ann.get(unpaged, "pictures/1/", under, page=1).content == second
    assert ann.get(unpaged, "pictures/2/", under).status_code == 400
    download = ann.get(unpaged, "", under)
    assert "pay page 2.jpg" in download.headers["Content-Disposition"] and download.content.startswith(b"\xff\xd8")

    commands.answer(run, json.dumps([unpaged]))
    [echoed] = ann.inbox()
    assert (echoed["item"], ann.statuses(unpaged, echoed)) == (unpaged, {404})


def test_a_list_too_long_to_show_still_shows_its_first_files(commands):
    files = [stored("a.txt", b"a") | {"name": f"{number}.txt"} for number in range(300)]
    commands.run(flow(assign("all", files=files), ask("gate", "Right?")))
    [question] = Person("ann", "reviewer").inbox()
    assert question["drafts"][0]["output"]["files"] == files[:100]


def test_an_approval_does_not_hold_for_another_scan_under_the_same_key(commands):
    document = each(ask("gate", "Pay?"), key="{{ item.name }}")

    def scan(words, **more):
        return {"rows": [{"name": "a.pdf", "file": stored("a.pdf", pdf(words)), **more}]}

    commands.answer(commands.run(document, scan("10")), "yes")
    assert again(commands, document, scan("10", folder="May"))["status"] == "succeeded"
    assert again(commands, document, scan("10,000"))["status"] == "waiting"


def test_an_answer_does_not_hold_for_another_file_with_the_same_text(commands):
    document = each(ask("gate", "Is it signed? {{ item.text }}"))

    def contract(drawing):
        return {"rows": [{"name": "a.pdf", "text": "Terms", "file": stored("a.pdf", pdf(drawing))}]}

    commands.answer(commands.run(document, contract("")), "no")
    assert again(commands, document, contract(""))["status"] == "succeeded"
    assert again(commands, document, contract("A signature"))["status"] == "waiting"


async def test_pictures_that_wait_to_be_drawn_hold_no_thread_and_are_dropped_with_their_callers(viewer, monkeypatch):
    jobs = []
    monkeypatch.setattr("studio.routes.files.picture_of", lambda *_: jobs.append(Future()) or jobs[-1])
    file = await sync_to_async(stored)("a.pdf", pdf("one"))
    callers = [await viewer.send(file, "pictures/1/") for _ in range(VIEW_THREADS + 1)]
    async with asyncio.timeout(PATIENCE):
        while len(jobs) < len(callers):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    assert await a_page_is_answered()
    await (leaver := callers.pop()).send_input({"type": "http.disconnect"})
    await leaver.wait(PATIENCE)
    await asyncio.sleep(0)
    waiting = [job for job in jobs if not job.cancelled()]
    assert len(waiting) == len(callers)
    for job in waiting:
        job.set_result(b"")
    assert {await status_of(caller) for caller in callers} == {200}
