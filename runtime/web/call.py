"""One attempt's call to a service: fill in the secrets, wait for a turn, send, follow, read."""

import asyncio
import os
from collections.abc import Collection
from contextlib import closing
from importlib import import_module
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from runtime.context import Attempt
from runtime.errors import StepError
from runtime.network.clients import shared_client
from runtime.network.masking import Masks
from runtime.network.pace import PATIENCE, Limits
from runtime.network.pacer import Pacer
from runtime.web.addresses import ALLOW_VARIABLE, AddressRule
from runtime.web.disclosure import Disclosure
from runtime.web.downloads import Download
from runtime.web.output import ReadAs, as_page, output_of
from runtime.web.redirects import redirected
from runtime.web.reply import Reply, said
from runtime.web.request import Parts, Request, build_request, url_in
from runtime.web.uploads import check_for_references, contents_of

if TYPE_CHECKING:
    from runtime.web.client import Client

MOST_REDIRECTS = 10

# By run as well as service, since another run may have another account there. Weak, since a list may name
# a million services.
_pacers: WeakValueDictionary[tuple[str, str], Pacer] = WeakValueDictionary()


async def call(
    attempt: Attempt, method: str, recorded: Parts, encoded: Collection[str], read_as: ReadAs
) -> dict[str, Any]:
    """Gives the step's output, or raises StepError or Halt. `encoded` names the parameters that need no encoding."""
    check_for_references(recorded)
    contents = await contents_of(recorded, attempt.files)
    disclosure = Disclosure(attempt, recorded)
    parts = await disclosure.parts()
    masks = disclosure.masks(parts)
    request = build_request(method, parts, recorded, masks, attempt.idempotency_key, encoded, contents)
    with closing(Download(is_file=read_as == "file")) as download:
        last, reply = await _send_until_admitted(attempt, request, masks, download)
        # A redirect that turns the request into a GET says that it has had its effect, whatever that GET then gives.
        attempt.was_refused = last.method == request.method and reply.is_refusal(of_repeat=attempt.is_repeat)
        is_last = attempt.number >= (attempt.node.policies.max_retries or 0)
        if reply.may_change and not is_last and (seconds := reply.retry_after):
            await attempt.wait(min(seconds, PATIENCE))
        return await output_of(reply, masks.text(last.url.encoded), read_as, attempt.files, masks)


async def read_stored(attempt: Attempt, recorded: Parts, output: dict[str, Any]) -> dict[str, Any]:
    """The output of an earlier `call`, with its body read as a page."""
    disclosure = Disclosure(attempt, recorded)
    parts = await disclosure.parts()
    masks = disclosure.masks(parts)
    return await as_page(output, masks.text(url_in(parts, recorded).encoded), attempt.files, masks)


async def _send_until_admitted(
    attempt: Attempt, request: Request, masks: Masks, download: Download
) -> tuple[Request, Reply]:
    client, run = await _client(), attempt.run_id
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


async def _client() -> "Client":
    allowed = os.environ.get(ALLOW_VARIABLE, "")

    async def build() -> "Client":
        await asyncio.to_thread(import_module, "runtime.web.client")
        from runtime.web.client import Client

        return Client(AddressRule(allowed))

    return await shared_client((ALLOW_VARIABLE, allowed), build)
