"""One viewer's live stream of a run."""

import asyncio
import uuid
from typing import Any

from asgiref.sync import sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from rest_framework.exceptions import NotFound

from studio.runs.models import ENDED, Run
from studio.runs.progress import MOST_CHANGES, Message, group_of, publishers, read_progress
from studio.workspaces.access import fetch
from studio.workspaces.models import Token


class RunSocket(AsyncJsonWebsocketConsumer):
    run_id: uuid.UUID
    sending: "asyncio.Task[None] | None" = None

    async def connect(self) -> None:
        run_id = await sync_to_async(self._permitted_run)()
        if run_id is None:
            return await self.close()
        # Subscribe first and read second, so that no change falls between the two.
        await self.channel_layer.group_add(group_of(run_id), self.channel_name)
        self.groups = [group_of(run_id)]
        snapshot = await sync_to_async(read_progress)(run_id, None)
        if snapshot is None:
            return await self.close()
        await self.accept()
        self.run_id, self.seq = run_id, snapshot["seq"]
        self.outbox: asyncio.Queue[Message] = asyncio.Queue()
        self.outbox.put_nowait(snapshot)
        self.sending = asyncio.create_task(self._send_all())
        publishers.join(run_id, self.seq)

    async def disconnect(self, code: int) -> None:
        if self.sending:
            self.sending.cancel()
            publishers.leave(self.run_id)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **more: Any) -> None:
        """Viewers have nothing to say."""

    async def run_progress(self, event: dict[str, Any]) -> None:
        """Never waits for the viewer: the channel layer drops what is left unread, even the last message."""
        message = event["message"]
        if message["seq"] <= self.seq:
            return
        iterations, overflow = message["iterations"], message["overflow"] or event["since"] > self.seq
        if not self.outbox.empty():
            unsent = self.outbox.get_nowait()
            iterations = unsent["iterations"] + iterations
            overflow = overflow or unsent["overflow"] or len(iterations) > MOST_CHANGES
        self.seq = message["seq"]
        self.outbox.put_nowait({**message, "iterations": iterations[-MOST_CHANGES:], "overflow": overflow})

    async def _send_all(self) -> None:
        try:
            while True:
                message = await self.outbox.get()
                await self.send_json(message)
                if message["status"] in ENDED:
                    return await self.close(1000)
        except OSError:
            # The viewer has gone, and `disconnect` follows.
            return

    def _permitted_run(self) -> uuid.UUID | None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in self.scope["headers"]}
        scheme, _, token = headers.get("authorization", "").partition(" ")
        user: Any = None
        if scheme.lower() == "token":
            user = Token.holder(token.strip())
        elif headers.get("origin", "").partition("://")[2] == headers.get("host"):
            # A browser sends its cookie along whichever site opens the socket.
            user = self.scope["user"]
        try:
            wanted = self.scope["url_route"]["kwargs"].get("run_id")
            return fetch(user, "view", Run.objects.only("pk"), wanted).pk if user else None
        except NotFound:
            return None
