"""Requests share a few threads, and what is slow or idle keeps nobody else waiting."""

import asyncio
from itertools import repeat
from threading import Event

from asgiref.sync import sync_to_async
from asgiref.testing import ApplicationCommunicator

from studio.api.streams import streamed
from studio.api.threads import DOWNLOAD_THREADS, VIEW_THREADS, download_threads, view_threads
from studio.asgi import application
from studio.flows.models import Flow
from studio.runs.models import Run
from studio.triggers.models import Trigger
from studio.workspaces.models import Workspace
from tests.flows import flow
from tests.product import PATIENCE


async def send(method, path, query=b""):
    scope = {"type": "http", "method": method, "path": path, "query_string": query, "server": ("localhost", 80)}
    request = ApplicationCommunicator(application, {**scope, "headers": []})
    await request.send_input({"type": "http.request"})
    return request


async def health():
    request = await send("GET", "/healthz")
    status = (await request.receive_output(PATIENCE))["status"]
    await request.wait(PATIENCE)
    return status


async def download(pieces):
    return b"".join([chunk async for chunk in streamed(pieces, "text/plain")])


async def test_a_request_is_answered_beside_slow_views_and_slow_downloads(transactional_db):
    done = Event()
    threads = [view_threads] * (VIEW_THREADS - 1) + [download_threads] * VIEW_THREADS
    slow = asyncio.gather(*(each.run(done.wait) for each in threads))
    try:
        assert await health() == 200
    finally:
        done.set()
        await slow


async def test_downloads_that_have_nothing_to_send_yet_let_another_pass():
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
    assert await health() == 200
    await Run.objects.aupdate(status="cancelled")
    for caller in callers:
        assert (await caller.receive_output(PATIENCE))["status"] == 200
        await caller.wait(PATIENCE)
