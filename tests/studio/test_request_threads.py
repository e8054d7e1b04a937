"""Requests share a few threads, and what is slow or idle keeps nobody else waiting."""

import asyncio
from itertools import repeat
from threading import Event

import pytest
from asgiref.sync import sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from runtime.tables import File, read_files
from studio.api.streams import streamed
from studio.api.threads import DOWNLOAD_THREADS, VIEW_THREADS, download_threads, file_threads, view_threads
from studio.asgi import application
from studio.flows.attachments.attaching import attach, read_for
from studio.flows.attachments.uploads import Upload
from studio.flows.models import Flow
from studio.runs.models import Run
from studio.triggers.models import Trigger
from studio.workspaces.models import Token, Workspace
from tests.flows import flow
from tests.product import PATIENCE


async def send(method, path, query=b"", headers=(), body=b""):
    scope = {"type": "http", "method": method, "path": path, "query_string": query, "server": ("localhost", 80)}
    request = ApplicationCommunicator(application, {**scope, "headers": list(headers)})
    await request.send_input({"type": "http.request", "body": body})
    return request


async def status_of(request):
    status = (await request.receive_output(PATIENCE))["status"]
    await request.wait(PATIENCE)
    return status


async def a_page_is_answered():
    return await status_of(await send("GET", "/api/session/")) == 200


async def download(pieces):
    return b"".join([chunk async for chunk in streamed(pieces, "text/plain")])


async def test_a_request_is_answered_beside_slow_views_and_slow_downloads(transactional_db):
    done = Event()
    threads = [view_threads] * (VIEW_THREADS - 1) + [download_threads] * VIEW_THREADS
    slow = asyncio.gather(*(each.run(done.wait) for each in threads))
    try:
        assert await a_page_is_answered()
    finally:
        done.set()
        await slow


async def test_the_health_check_is_answered_while_every_other_thread_is_busy(transactional_db):
    done = Event()
    slow = asyncio.gather(*(each.run(done.wait) for each in [view_threads, file_threads] * VIEW_THREADS))
    try:
        assert await status_of(await send("GET", "/healthz")) == 200
    finally:
        done.set()
        await slow


@pytest.mark.parametrize("route", ["files/preview/", "flows/{}/attachments/rows/preview/"])
async def test_files_that_wait_to_be_read_hold_up_no_other_request(transactional_db, monkeypatch, route):
    def make():
        made = Flow.begin(Workspace.default(), flow())
        attach(made, "rows", read_for(made, "rows", Upload.of([File("a.csv", b"name\nAnn")]), {}))
        return made.pk, Token.issue(User.objects.create_superuser("uploader"))

    def read_slowly(*arguments):
        reading.set()
        done.wait()
        return read_files(*arguments)

    (flow_id, token), reading, done = await sync_to_async(make)(), Event(), Event()
    monkeypatch.setattr("studio.routes.flows.attachments.read_files", read_slowly)
    form = MULTIPART_CONTENT, encode_multipart(BOUNDARY, {"file": SimpleUploadedFile("a.csv", b"name\nAnn")})
    kind, body = ("application/json", b"{}") if "attachments" in route else form
    headers = [(b"authorization", f"Token {token}".encode()), (b"content-type", kind.encode())]
    try:
        path = f"/api/{route.format(flow_id)}"
        uploads = [await send("POST", path, headers=headers, body=body) for _ in range(2 * VIEW_THREADS)]
        assert await asyncio.to_thread(reading.wait, PATIENCE)
        assert await a_page_is_answered()
    finally:
        done.set()
    assert {await status_of(upload) for upload in uploads} == {200}


async def test_downloads_that_have_nothing_to_send_yet_let_another_pass(transactional_db):
    endless = [asyncio.create_task(download(repeat(b""))) for _ in range(DOWNLOAD_THREADS + 1)]
    try:
        assert await asyncio.wait_for(download([b"", b"one", b"", b"two"]), PATIENCE) == b"onetwo"
    finally:
        for each in endless:
            each.cancel()
        await asyncio.wait(endless)


async def test_callers_who_wait_for_a_webhooks_run_hold_no_thread(transactional_db):
    def make():
        published = Flow.begin(Workspace.default(), flow())
        published.publish()
        return Trigger(workspace=published.workspace, flow=published, kind="webhook").issue_key()

    path = f"/api/hooks/{await sync_to_async(make)()}/"
    callers = [await send("POST", path, b"wait=300") for _ in range(VIEW_THREADS + 1)]
    async with asyncio.timeout(PATIENCE):
        while await Run.objects.acount() < len(callers):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    assert await a_page_is_answered()
    await Run.objects.aupdate(status="cancelled")
    for caller in callers:
        assert (await caller.receive_output(PATIENCE))["status"] == 200
        await caller.wait(PATIENCE)
