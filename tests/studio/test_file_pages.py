"""Stored files, page by page and as downloads, and who may open them."""

import asyncio
import io
from concurrent.futures import Future
from urllib.parse import urlencode

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.contrib.auth.models import User
from httpx2 import Response
from PIL import Image
from pypdf import PdfReader

from graph.files import file_value
from studio.api.threads import VIEW_THREADS
from studio.routes.files import LONGEST_TEXT
from studio.storage.blobs import digest_in, save_blob
from studio.workspaces.models import Membership, Token, Workspace
from tests.product import PATIENCE
from tests.sample_files import pdf
from tests.studio.test_request_threads import a_page_is_answered, send, status_of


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

    def statuses():
        return {viewer.get(file, part).status_code for part in ("", "pages/", "pictures/1/")}

    assert statuses() == {404}
    Membership.objects.create(workspace=other, user=viewer.user, role="reviewer")
    assert statuses() == {404}
    viewer.user.memberships.update(role="viewer")
    assert statuses() == {200}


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
