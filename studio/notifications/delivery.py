"""One attempt to deliver a notice. No fault's text holds more of a URL than its host."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial

from runtime.errors import StepError
from runtime.mail import smtp
from runtime.mail.addresses import AddressError, one_address
from runtime.mail.connection import NO_CONNECTION, MailConnection
from runtime.mail.errors import MailError, Refused, Unusable
from runtime.network.masking import Masks
from runtime.web.call import web_client
from runtime.web.downloads import Download
from runtime.web.request import USER_AGENT, Request, basic_token
from runtime.web.urls import Url, parse_url
from studio.encryption import KeyFileError, decrypt
from studio.mail.models import mail_for
from studio.notifications.content import Content
from studio.notifications.digests import digest_for, settings_of
from studio.notifications.formats import Message, as_json, as_mail
from studio.notifications.links import studio_address
from studio.notifications.models import Format, Notice

# A mail server may scan a message before it answers, and giving up on it then would deliver the mail twice.
POST_SECONDS, MAIL_SECONDS = 15, 45
# Repeating a refused login quickly could lock the account.
AFTER_REFUSED_LOGIN = 300

Attempt = Callable[[], Awaitable[None]]
"""Raises Undelivered."""


class Undelivered(Exception):
    """Its text is a sentence for the user. `retry_after`, in seconds, holds for all that goes to that receiver."""

    def __init__(self, fault: str, *, is_final: bool = False, retry_after: float | None = None) -> None:
        super().__init__(fault)
        self.is_final, self.retry_after = is_final, retry_after


class _Unkept(Download):
    """A reply's body can repeat the address, so nothing reads it."""

    async def add(self, piece: bytes, content_type: str) -> None:
        pass


def prepare(notice: Notice) -> Attempt:
    """Reads all that the attempt needs of the database. Raises Undelivered."""
    notification = notice.notification
    if notification is None:
        assert notice.person
        content = digest_for(notice.person, notice.workspace)
        if content is None:
            raise Undelivered("It was no longer needed.", is_final=True)
        address, format, reached_at = notice.person.email, Format.MAIL, settings_of(notice.person).reached_at
    elif notification.flow.deleted_at:
        raise Undelivered("The flow was deleted first.", is_final=True)
    else:
        content, format, reached_at = Content(**notice.content), Format(notification.format), notification.reached_at
        try:
            address = decrypt(notice.address)
        except KeyFileError as error:
            raise Undelivered(f"The address cannot be decrypted. {error} Enter it again.") from None
    message = Message(notice.event, notice.created_at, content, studio_address(reached_at) + content.path)
    if format != Format.MAIL:
        return partial(_post, parse_url(address), message, format)
    connection = mail_for(notice.workspace)
    if fault := connection.fault() if connection else NO_CONNECTION:
        raise Undelivered(fault)
    assert connection
    return partial(_mail, connection, address, message, f"{notice.event}.{notice.pk}")


@asynccontextmanager
async def _within(seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise Undelivered(f"There was no answer within {seconds} s.") from None


async def _post(url: Url, message: Message, format: Format) -> None:
    headers = {"Content-Type": "application/json", "User-Agent": USER_AGENT, "Idempotency-Key": str(message.id)}
    if url.login:
        headers["Authorization"] = f"Basic {basic_token(url.login)}"
    if format == Format.DISCORD and "wait=" not in url.query:
        # Or Discord answers before it knows whether it could save the message.
        url = replace(url, query="&".join(filter(None, [url.query, "wait=true"])))
    request = Request("POST", url, headers, (json.dumps(as_json(message, format)).encode(),))
    client = await web_client()
    try:
        async with _within(POST_SECONDS):
            reply = await client.send(request, Masks([]), _Unkept(is_file=True))
    except StepError as error:
        # Even a private address is tried again: the next process may have been started with leave to call it.
        raise Undelivered(str(error).replace("which steps may not call", "which notices may not go to")) from None
    if not 200 <= reply.status < 300:
        advice = " Redirects are not followed: enter the address that it leads to." * (300 <= reply.status < 400)
        is_final = not (reply.may_change or reply.is_rate_limit)
        fault = f"{url.host} answered {reply.status_line}.{advice}"
        raise Undelivered(fault, is_final=is_final, retry_after=reply.retry_after)


async def _mail(connection: MailConnection, address: str, message: Message, name: str) -> None:
    try:
        to = one_address(address)
    except AddressError:
        raise Undelivered("It is not a mail address.", is_final=True) from None
    mail = as_mail(message, to, f"<{name}@{connection.sender_address.domain}>")
    try:
        async with _within(MAIL_SECONDS):
            await smtp.send(connection, mail, [to])
    except MailError as error:
        # Not the server's own words, which name the recipient.
        fault, wait = f"The mail failed: {error.cause}.", AFTER_REFUSED_LOGIN if isinstance(error, Unusable) else None
        raise Undelivered(fault, is_final=isinstance(error, Refused), retry_after=wait) from None
