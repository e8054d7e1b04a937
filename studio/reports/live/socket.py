"""One viewer's live stream of a run."""

import asyncio
import json
import uuid
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings
from django.contrib.auth import get_user
from django.db import DatabaseError
from django.http import HttpRequest
from rest_framework.exceptions import NotFound

from runtime.activity import leads_to
from studio.api.threads import view_threads
from studio.reports.live.progress import MOST_CHANGES, Message, publishers, read_progress
from studio.reports.live.watchers import HOW_TO_WATCH, Watcher, WatchForm
from studio.runs.models import ENDED, Run
from studio.security import is_known_host
from studio.workspaces.access import fetch
from studio.workspaces.models import Token

# How long a socket outlasts its person's access.
CHECK_SECONDS = 5


class RunSocket(AsyncJsonWebsocketConsumer):
    # The run's publisher is in its group, once for all the sockets. So they need no channel, nor Redis to open.
    channel_layer_alias = "none"
    run_id: uuid.UUID
    sending: "asyncio.Task[None] | None" = None

    async def connect(self) -> None:
        try:
            run_id = await view_threads.run(permitted_run, self.scope)
            if run_id is None:
                return await self.close()
            snapshot = await view_threads.run(read_progress, run_id, None)
        except (Run.DoesNotExist, DatabaseError):
            return await self.close()
        assert snapshot
        await self.accept()
        self.run_id, self.latest = run_id, snapshot
        self.watcher = Watcher(run_id)
        self.outbox: asyncio.Queue[Message] = asyncio.Queue()
        self.outbox.put_nowait(snapshot)
        self.sending = asyncio.create_task(self._send_all())
        self.checking = asyncio.create_task(self._keep_checking())
        publishers.join(run_id, self, snapshot["seq"])

    async def disconnect(self, code: int) -> None:
        if self.sending:
            self.sending.cancel()
            self.checking.cancel()
            publishers.leave(self.run_id, self)
            await self.watcher.leave()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **more: Any) -> None:
        """A viewer can only say what it has on screen. The answer also tells it that the socket still works."""
        said = None
        with suppress(ValueError, RecursionError):
            said = json.loads(text_data or "")
        if not (isinstance(said, dict) and "watch" in said):
            return
        form = WatchForm(data=said)
        if not form.is_valid():
            return await self._end(1008, HOW_TO_WATCH)
        self.watcher.follow(form.validated_data["watch"])
        self._post({**self.latest, "iterations": [], "overflow": False})

    def hear(self, since: int, message: Message) -> None:
        if message["seq"] > (seen := self.latest["seq"]):
            self._post({**message, "overflow": message["overflow"] or since > seen})

    def hear_of_deletion(self) -> None:
        self.ending = asyncio.create_task(self._end(1000, "The run has been deleted."))

    async def _end(self, code: int, reason: str) -> None:
        """Nothing may be sent after a close, not even another."""
        if self.sending and not self.sending.cancelling() and self.sending.cancel():
            with suppress(OSError):
                await self.close(code, reason)

    def _post(self, message: Message) -> None:
        """Takes the place of the one that is still unsent, and carries its changes too."""
        iterations, overflow = message["iterations"], message["overflow"]
        if not self.outbox.empty():
            unsent = self.outbox.get_nowait()
            iterations = unsent["iterations"] + iterations
            overflow = overflow or unsent["overflow"] or len(iterations) > MOST_CHANGES
        self.latest = message
        self.outbox.put_nowait({**message, "iterations": iterations[-MOST_CHANGES:], "overflow": overflow})

    async def _send_all(self) -> None:
        try:
            while True:
                message = await self.outbox.get()
                followed = self.watcher.followed or ()
                steps = [step for step in message["in_flight"] if leads_to(tuple(step["iteration"]), followed)]
                await self.send_json({**message, "in_flight": steps})
                if message["status"] in ENDED:
                    return await self.close(1000)
        except OSError:
            # The viewer has gone, and `disconnect` follows.
            return

    async def _keep_checking(self) -> None:
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            with suppress(DatabaseError):
                if not await view_threads.run(permitted_run, self.scope):
                    return await self._end(1008, "You may no longer see this run.")


def permitted_run(scope: Mapping[str, Any]) -> uuid.UUID | None:
    """Reads the token or the session anew each time, so that it can be asked again while the socket is open."""
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    if "host" in headers and not is_known_host(headers["host"]):
        return None
    scheme, _, token = headers.get("authorization", "").partition(" ")
    user: Any = None
    if scheme.lower() == "token":
        user = Token.holder(token.strip())
    elif is_our_page(headers.get("origin", ""), headers.get("host")):
        request = HttpRequest()
        key = scope["cookies"].get(settings.SESSION_COOKIE_NAME)
        request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
        user = get_user(request)
    try:
        wanted = scope["url_route"]["kwargs"].get("run_id")
        return fetch(user, "view", Run.objects.only("pk"), wanted).pk if user else None
    except NotFound:
        return None


def is_our_page(origin: str, host: str | None) -> bool:
    """A browser sends its cookie along whichever site opens the socket. A proxy may have rewritten the host."""
    public, (scheme, _, address) = urlsplit(settings.PUBLIC_URL or ""), origin.partition("://")
    if public.scheme == "https" and scheme != "https":
        return False
    return bool(address) and (address == host or (scheme, address) == (public.scheme, public.netloc))
