"""Sends mail over a connection that stays open between mails, since providers limit logins."""

import asyncio
from collections.abc import Sequence
from email.headerregistry import Address
from email.message import EmailMessage

from runtime.mail.connection import MailConnection
from runtime.mail.errors import MailError, Refused, ServerDown, Unusable
from runtime.mail.session import BeforeData, Session
from runtime.mail.wire import Outgoing, outgoing
from runtime.network.clients import shared_client

# Longer than the gap at the slowest pace, and shorter than the five minutes for which RFC 5321 has a server wait.
IDLE_SECONDS = 90
# For each reply, while a person waits.
CHECK_SECONDS = 10


async def send(
    connection: MailConnection,
    message: EmailMessage,
    recipients: Sequence[Address],
    before_data: BeforeData | None = None,
) -> str:
    """Sends to all of the recipients or to none, and gives the server's reply. Raises MailError.

    `before_data` is awaited at most once, when only the final dot is left to send. If it raises, nothing is sent.
    """
    _require_usable(connection)
    if not recipients:
        raise Refused("The mail has no recipient.", "no recipient")

    async def build() -> _Line:
        return _Line(connection)

    return await (await shared_client(connection, build)).send(message, recipients, before_data)


async def check(connection: MailConnection, message: EmailMessage | None = None) -> None:
    """Logs in afresh and names the sender, or sends the message to those whom it is addressed to. Raises MailError."""
    _require_usable(connection)
    session, sender = Session(connection, CHECK_SECONDS), connection.sender_address
    try:
        await session.open()
        if message:
            await session.hand_over(outgoing(message, sender, message["To"].addresses), None)
        else:
            await session.name_sender(sender.addr_spec, *([] if sender.addr_spec.isascii() else ["SMTPUTF8"]))
        await session.close()
    finally:
        session.drop()


def _require_usable(connection: MailConnection) -> None:
    if fault := connection.fault():
        raise Unusable(fault, "the mail connection cannot be used")


class _Line:
    """One mail at a time: providers allow few connections, and a crash then leaves at most one mail in doubt."""

    def __init__(self, connection: MailConnection) -> None:
        self._connection, self._turn = connection, asyncio.Lock()
        self._session: Session | None = None
        self._closing: asyncio.Task[None] | None = None
        self._last_failure: MailError | None = None

    async def send(self, message: EmailMessage, recipients: Sequence[Address], before_data: BeforeData | None) -> str:
        known = self._last_failure
        async with self._turn:
            # Mails that waited behind a refused login share its fate, since repeating it could lock the account.
            if (failure := self._last_failure) and failure is not known:
                raise type(failure)(str(failure), failure.cause)
            # Encoded only in its turn, so that memory does not grow with the mails that wait.
            mail = await asyncio.to_thread(outgoing, message, self._connection.sender_address, recipients)
            if self._closing:
                self._closing.cancel()
            try:
                return await self._hand_over(mail, before_data)
            except BaseException as error:
                if isinstance(error, Unusable | ServerDown):
                    self._last_failure = type(error)(str(error), error.cause)
                if self._session and not isinstance(error, Refused):
                    self._session.drop()
                raise
            finally:
                self._closing = asyncio.create_task(self._close_when_idle())

    async def _hand_over(self, mail: Outgoing, before_data: BeforeData | None) -> str:
        if used := self._session:
            try:
                return await used.hand_over(mail, before_data)
            except (ServerDown, Unusable):
                # It may have gone stale, outlived its login or carried as many mails as the server allows for one.
                if used.has_uploaded:
                    raise
            used.drop()
        self._session = Session(self._connection)
        await self._session.open()
        return await self._session.hand_over(mail, before_data)

    async def _close_when_idle(self) -> None:
        await asyncio.sleep(IDLE_SECONDS)
        await self._hang_up()

    async def _hang_up(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def close(self) -> None:
        if self._closing:
            self._closing.cancel()
        await self._hang_up()
