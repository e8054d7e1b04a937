"""One attempt's call to a service: fill in the secrets, wait for a turn, send, follow, read."""

import asyncio
import os
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from runtime.context import Attempt
from runtime.errors import StepError
from runtime.network.addresses import ALLOW_VARIABLE, AddressRule
from runtime.network.clients import shared_client
from runtime.network.masking import Masks
from runtime.network.pace import PATIENCE, Limits
from runtime.network.pacer import Pacer
from runtime.tables import Reading
from runtime.web.disclosure import Disclosure
from runtime.web.downloads import Download
from runtime.web.output import ReadAs, as_page, output_of, rows_output, stored_reply
from runtime.web.redirects import redirected
from runtime.web.reply import Reply, said
from runtime.web.request import Parts, Request, build_request, query_in, url_in
from runtime.web.uploads import Contents, check_for_references, contents_of

if TYPE_CHECKING:
    from runtime.web.client import Client

MOST_REDIRECTS = 10

# By run as well as service, since another run may have another account there. Weak, since a list may name
# a million services.
_pacers: WeakValueDictionary[tuple[str, str], Pacer] = WeakValueDictionary()


@dataclass(frozen=True, repr=False)
class Call:
    """A step's settings with their secrets filled in, from which its request, or that of each page, is made."""

    attempt: Attempt
    method: str
    recorded: Parts
    parts: Parts
    masks: Masks
    encoded: Collection[str]
    """The parameters that need no encoding."""
    contents: Contents
    read_as: ReadAs
    reading: Reading

    @classmethod
    async def of(
        cls, attempt: Attempt, method: str, recorded: Parts, encoded: Collection[str], read_as: ReadAs, reading: Reading
    ) -> "Call":
        check_for_references(recorded)
        contents = await contents_of(recorded, attempt.files)
        parts, masks = await _disclosed(attempt, recorded)
        return cls(attempt, method, recorded, parts, masks, encoded, contents, read_as, reading)

    @property
    def added_query(self) -> str:
        """What the setting `query` adds to the URL."""
        return query_in(self.parts, self.encoded)

    def request(self, change: Callable[[Parts], Parts] = lambda parts: parts) -> Request:
        parts, recorded, key = change(self.parts), change(self.recorded), self.attempt.idempotency_key
        return build_request(self.method, parts, recorded, self.masks, key, self.encoded, self.contents)

    async def send(self, request: Request, *, is_last: bool) -> tuple[Request, dict[str, Any]]:
        """Gives the request that was answered, after redirects, and the output. Raises StepError or Halt.

        `is_last` says that no further attempt follows a failure.
        """
        attempt, masks = self.attempt, self.masks
        with closing(Download(is_file=self.read_as in ("file", "rows"))) as download:
            last, reply = await _send_until_admitted(attempt, request, masks, download)
            # A redirect that turns the request into a GET says that it has had its effect, whatever that GET gives.
            attempt.was_refused = last.method == request.method and reply.is_refusal(of_repeat=attempt.is_repeat)
            if reply.may_change and not is_last and (seconds := reply.retry_after):
                await attempt.wait(min(seconds, PATIENCE))
            address = masks.text(last.url.encoded)
            if self.read_as != "rows":
                return last, await output_of(reply, address, self.read_as, attempt.files, masks)
            output, notes = await rows_output(reply, address, self.reading, masks)
            attempt.printed = attempt.printed or "".join(f"{note}\n" for note in notes)
            return last, output


async def read_stored(
    attempt: Attempt, recorded: Parts, output: dict[str, Any], read_as: ReadAs, reading: Reading
) -> dict[str, Any]:
    """The output of an earlier call, with its body read as a page or as rows."""
    parts, masks = await _disclosed(attempt, recorded)
    address = masks.text(url_in(parts, recorded).encoded)
    if read_as == "rows":
        return (await rows_output(await stored_reply(output, attempt.files), address, reading, masks))[0]
    return await as_page(output, address, attempt.files, masks)


async def _disclosed(attempt: Attempt, recorded: Parts) -> tuple[Parts, Masks]:
    disclosure = Disclosure(attempt, recorded)
    parts = await disclosure.parts()
    return parts, disclosure.masks(parts)


async def _send_until_admitted(
    attempt: Attempt, request: Request, masks: Masks, download: Download
) -> tuple[Request, Reply]:
    client, run = await web_client(), attempt.run_id
    pacer = _pacers.setdefault((run, request.url.origin), Pacer())
    began = pacer.clock()
    while True:
        sent = await pacer.turn(run, Limits(), 0, attempt.wait)
        attempt.control.check()
        async with attempt.timed():
            # After a wait it goes on from the last redirect, since the requests before that have had their effect.
            request, reply = await _follow(client, request, masks, download)
        if not reply.is_rate_limit:
            pacer.answered(sent, None)
            return request, reply
        pacer.refused(sent, reply.retry_after)
        if pacer.is_hopeless(began):
            message = f"For ten minutes the service has only asked to wait, with {reply.status_line}."
            cause = f"nothing but {reply.status} for ten minutes"
            raise StepError(message + said(reply, masks), cause=cause, retry=False)


async def _follow(client: "Client", request: Request, masks: Masks, download: Download) -> tuple[Request, Reply]:
    for _ in range(MOST_REDIRECTS + 1):
        reply = await client.send(request, masks, download)
        following = redirected(request, reply, masks)
        if following is None:
            return request, reply
        request = following
    raise StepError(f"The service redirected more than {MOST_REDIRECTS} times.", retry=False)


async def web_client() -> "Client":
    allowed = os.environ.get(ALLOW_VARIABLE, "")

    async def build() -> "Client":
        await asyncio.to_thread(import_module, "runtime.web.client")
        from runtime.web.client import Client

        return Client(AddressRule(allowed))

    return await shared_client((ALLOW_VARIABLE, allowed), build)
