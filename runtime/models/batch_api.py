"""A client of OpenAI's Files and Batch routes. It keeps no state and repeats no change: that is its caller's part."""

import asyncio
import os
from collections.abc import AsyncGenerator, Awaitable, Iterable
from contextlib import aclosing, suppress
from typing import IO, TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from runtime.connections.connection import Connection
from runtime.errors import Halt, NotConnected, StepError
from runtime.models.batch_forms import (
    ENDPOINT,
    MB,
    QUEUE_FULL,
    TOGETHER_HOSTS,
    Batch,
    Outcome,
    fields_of,
    read_batch,
    read_outcome,
    unanswered,
)
from runtime.models.clients import client_for
from runtime.models.refusals import RETRIED, check_status, said
from runtime.models.replies import Reply

if TYPE_CHECKING:
    from runtime.models.transport import Client

TIMEOUT = 60
SLOWEST_UPLOAD = 50_000
"""Bytes a second."""
LONGEST_LINE = 100 * MB
PAGE_SIZE, MOST_PAGES = 100, 1000
TOKEN_FIELD = "loopstudio"
# By so much the provider's clock may be behind ours. Times before 2020 are placeholders, and say nothing.
CLOCK_MARGIN, EARLIEST = 24 * 3600, 1_577_836_800


class BatchFault(Exception):
    """Its text is a sentence for the user, and holds no secret.

    `may_have_happened` is false only where the provider has surely not acted on the request.
    `is_lasting` is true where the same request will fare no better until someone has changed something.
    """

    def __init__(
        self, message: str, reply: Reply | None = None, *, may_have_happened: bool = True, is_lasting: bool = False
    ) -> None:
        super().__init__(message)
        self.reply, self.may_have_happened, self.is_lasting = reply, may_have_happened, is_lasting

    @property
    def retry_after(self) -> float | None:
        return self.reply.retry_after if self.reply else None

    @property
    def is_queue_full(self) -> bool:
        return self.reply is not None and _is_queue_full(self.reply)


class Gone(BatchFault):
    """The provider does not know that batch or file, or that route."""


async def batch_api(connection: Connection) -> "BatchApi":
    try:
        return BatchApi(await client_for(connection), connection)
    except StepError as error:
        raise BatchFault(str(error), may_have_happened=False, is_lasting=True) from None


class BatchApi:
    """Every method raises BatchFault. A `token` is the caller's own name for one batch."""

    def __init__(self, client: "Client", connection: Connection) -> None:
        self._client, self._connection = client, connection

    async def upload(self, file: IO[bytes], token: str) -> str:
        """Gives the id of the whole file at the provider."""
        seconds = TIMEOUT + file.seek(0, os.SEEK_END) / SLOWEST_UPLOAD
        file.seek(0)
        url, name, fields = self._url("files"), _file_name(token), {"purpose": "batch"}
        if self._connection.host in TOGETHER_HOSTS:
            url, fields = f"{url}/upload", {"purpose": "batch-api", "file_name": name}
        reply = await self._ask("take the batch's file", self._client.upload(url, fields, name, file), seconds)
        if not (isinstance(file_id := reply.at("id"), str) and file_id):
            raise self._unreadable("a file", reply)
        return file_id

    async def create(self, file_id: str, token: str) -> Batch:
        """After a fault that `may_have_happened`, only `find` can tell whether there is a batch."""
        body = {
            "input_file_id": file_id,
            "endpoint": ENDPOINT,
            "completion_window": "24h",
            "metadata": {TOKEN_FIELD: token},
        }
        return self._batch(await self._ask("create the batch", self._client.post(self._url("batches"), body)))

    async def find(self, token: str, file_id: str | None, since: float = 0) -> Batch | None:
        """The batch that was created with either, at the earliest at `since`. A list may lack the very newest."""
        async with aclosing(self._pages("batches")) as pages:
            async for page in pages:
                times = []
                for entry in page:
                    batch = read_batch(entry, self._connection)
                    has_token = fields_of(entry.get("metadata")).get(TOKEN_FIELD) == token
                    # Together keeps no metadata.
                    if has_token or (file_id and entry.get("input_file_id") == file_id):
                        return batch or await self.get(str(entry.get("id")))
                    times.append((batch.created_at if batch else None) or 0)
                if times and times[0] > times[-1] and EARLIEST < times[-1] < since - CLOCK_MARGIN:
                    break
        return None

    async def get(self, batch_id: str) -> Batch:
        return self._batch(await self._get("report on the batch", self._url("batches", batch_id)))

    async def cancel(self, batch_id: str) -> Batch:
        cancelling = self._client.post(self._url("batches", batch_id, "cancel"))
        try:
            reply = await self._ask("cancel the batch", cancelling)
        except BatchFault as fault:
            # Cancelling is refused once a batch has ended.
            if fault.reply and ((batch := await self.get(batch_id)).has_ended or batch.state == "cancelling"):
                return batch
            raise
        return read_batch(reply.json, self._connection) or await self.get(batch_id)

    async def results(self, batch: Batch, custom_ids: Iterable[str]) -> AsyncGenerator[Outcome]:
        """One outcome for each id, of a batch that has ended.

        Answers come as they arrive. The rest follow once both files are known to be whole, since a line that counts
        as unanswered is paid for again.
        """
        if not batch.has_ended or (batch.state == "completed" and batch.completed and not batch.output_file):
            raise BatchFault("The provider has not handed over the batch's results yet.")
        remaining: dict[str, Outcome | None] = dict.fromkeys(custom_ids)
        for file_id, expected in (batch.output_file, batch.completed), (batch.error_file, batch.failed):
            if not (file_id and remaining):
                continue
            async with aclosing(self._outcomes(file_id, expected)) as outcomes:
                async for outcome in outcomes:
                    if outcome.custom_id not in remaining:
                        continue
                    if outcome.reply and outcome.reply.is_completion:
                        del remaining[outcome.custom_id]
                        yield outcome
                    elif remaining[outcome.custom_id] is None:
                        remaining[outcome.custom_id] = outcome
        for custom_id, failure in remaining.items():
            yield failure or unanswered(custom_id, batch)

    async def delete_files(self, *file_ids: str | None) -> None:
        """Tries them all before it raises."""
        faults = []
        for file_id in filter(None, file_ids):
            try:
                await self._ask("delete the batch's file", self._client.delete(self._url("files", file_id)))
            except Gone:
                pass
            except BatchFault as fault:
                faults.append(fault)
        if faults:
            raise faults[0]

    async def delete_uploads(self, token: str) -> None:
        """Those whose ids were lost. It raises nothing: not every server lists files, and inputs expire anyway."""
        with suppress(BatchFault):
            name = _file_name(token)
            found = [file async for page in self._pages("files") for file in page if file.get("filename") == name]
            await self.delete_files(*(str(file.get("id")) for file in found))

    async def check_listing(self) -> None:
        """Costs nothing, and raises unless the server answers with a list of batches."""
        self._entries("batches", await self._get("list its batches", f"{self._url('batches')}?limit=1"))

    async def _pages(self, noun: str) -> AsyncGenerator[list[dict[str, Any]]]:
        query: dict[str, object] = {"limit": PAGE_SIZE}
        for _ in range(MOST_PAGES):
            reply = await self._get(f"list its {noun}", f"{self._url(noun)}?{urlencode(query, errors='replace')}")
            yield (entries := self._entries(noun, reply))
            if reply.at("has_more") is not True:
                return
            if not entries or entries[-1].get("id") == query.get("after"):
                break
            query["after"] = entries[-1].get("id")
        raise BatchFault(f"The provider's list of {noun} could not be read to its end.")

    def _entries(self, noun: str, reply: Reply) -> list[dict[str, Any]]:
        # Together sends a bare list, and null for an empty one.
        if reply.body.strip() == b"null" or (reply.at("object") == "list" and reply.at("data") is None):
            return []
        if not isinstance(entries := reply.json if isinstance(reply.json, list) else reply.at("data"), list):
            raise self._unreadable(f"a list of {noun}", reply)
        return [entry for entry in entries if isinstance(entry, dict)]

    async def _outcomes(self, file_id: str, expected: int) -> AsyncGenerator[Outcome]:
        """Raises at the end unless the file was whole. `expected` is the provider's count of its lines, if any."""
        size = count = 0
        rest = bytearray()
        async with aclosing(self._download(file_id)) as pieces:
            async for piece in pieces:
                size += len(piece)
                *ends, start = piece.split(b"\n")
                for end in ends:
                    text, rest = bytes(rest) + end, bytearray()
                    if outcome := read_outcome(text, self._connection):
                        count += 1
                        yield outcome
                rest += start
                if len(rest) > LONGEST_LINE:
                    raise BatchFault(f"A line of the provider's results is longer than {LONGEST_LINE // MB} MB.")
        if last := read_outcome(bytes(rest), self._connection):
            count += 1
            yield last
        ends_mid_line = bool(rest.strip()) and not last
        if (ends_mid_line or not 0 < expected <= count) and not await self._is_whole(file_id, size, ends_mid_line):
            raise BatchFault("The provider's file of results was cut off. It will be fetched again.")
        if size and not count:
            raise BatchFault("The provider sent something else in place of the batch's results.")

    async def _is_whole(self, file_id: str, size: int, ends_mid_line: bool) -> bool:
        """HTTP does not show a cut where a proxy made it, or where a reply has no length."""
        with suppress(Gone):
            reply = await self._get("describe the batch's results", self._url("files", file_id))
            if type(stated := reply.at("bytes")) is int and stated > 0:
                return size >= stated
        return not ends_mid_line and size == sum([len(piece) async for piece in self._download(file_id)])

    async def _download(self, file_id: str) -> AsyncGenerator[bytes]:
        try:
            async with aclosing(self._client.download(self._url("files", file_id, "content"))) as pieces:
                async for piece in pieces:
                    if isinstance(piece, Reply):
                        raise self._refusal("hand over the batch's results", piece)
                    yield piece
        except StepError as error:
            raise BatchFault(str(error)) from None

    def _url(self, *path: str) -> str:
        parts = (quote(part, safe="", errors="replace") for part in path)
        return "/".join([self._connection.base_url.rstrip("/"), *parts])

    async def _get(self, action: str, url: str) -> Reply:
        return await self._ask(action, self._client.get(url, {}))

    async def _ask(self, action: str, asking: Awaitable[Reply], seconds: float | None = None) -> Reply:
        try:
            async with asyncio.timeout(seconds or TIMEOUT):
                reply = await asking
        except TimeoutError:
            raise BatchFault(f"The provider did not {action} within {seconds or TIMEOUT:.0f} s.") from None
        except StepError as error:
            raise BatchFault(str(error), may_have_happened=not isinstance(error, NotConnected)) from None
        if reply.outcome >= 300:
            raise self._refusal(action, reply)
        return reply

    def _refusal(self, action: str, reply: Reply) -> BatchFault:
        status = reply.outcome
        message = f"The provider did not {action} ({status}).{said(reply, self._connection)}"
        try:
            check_status(reply, self._connection)
        except Halt as halt:
            return BatchFault(str(halt), reply, may_have_happened=status >= 500, is_lasting=True)
        except StepError:
            pass
        if status >= 500 or status in RETRIED:
            return BatchFault(message, reply)
        is_lasting = not (status == 429 or reply.asks_to_wait or _is_queue_full(reply))
        # A redirect may point to what was made.
        kind = Gone if status in (404, 410) else BatchFault
        return kind(message, reply, may_have_happened=status < 400, is_lasting=is_lasting)

    def _batch(self, reply: Reply) -> Batch:
        if batch := read_batch(reply.json, self._connection):
            return batch
        raise self._unreadable("a batch", reply)

    def _unreadable(self, wanted: str, reply: Reply) -> BatchFault:
        return BatchFault(f"The provider's reply is not {wanted}.{said(reply, self._connection)}", reply)


def _file_name(token: str) -> str:
    return f"loopstudio-{token}.jsonl"


def _is_queue_full(reply: Reply) -> bool:
    return reply.outcome >= 400 and bool(QUEUE_FULL.search(f"{reply.code} {reply.complaint}"))
