"""A real SMTP server on loopback, with TLS and a login, that can be told to refuse, hold and hang up."""

import asyncio
import atexit
import email
import email.policy
import logging
import ssl
import tempfile
import threading
from collections import defaultdict, deque
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import trustme
from aiosmtpd.smtp import MISSING, SMTP, AuthResult

from runtime.mail.connection import MailConnection
from tests.product import PATIENCE, eventually

USER, PASSWORD, SENDER = "studio@example.com", "the mail password", "Loop Studio <studio@example.com>"
# In a script, in place of a reply.
HANG_UP, KEEP_AND_HANG_UP, SAY_NOTHING = "hang up", "keep and hang up", "say nothing"

# aiosmtpd logs every command, a warning about itself at each login, and a traceback for a refused certificate.
logging.getLogger("mail.log").disabled = True


@cache
def _authority():
    authority, folder = trustme.CA(), tempfile.TemporaryDirectory(prefix="loopstudio-authority-")
    atexit.register(folder.cleanup)
    authority.cert_pem.write_to_path(path := str(Path(folder.name, "authority.pem")))
    return authority, path


def certified(*names, authority=None, **options):
    """A server's TLS context, by the authority that the tests trust unless another is given."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    (authority or _authority()[0]).issue_cert(*names, **options).configure_cert(context)
    return context


@dataclass(frozen=True)
class Received:
    sender: str
    recipients: list[str]
    content: bytes
    options: list[str]

    @property
    def message(self):
        return email.message_from_string(self.content.decode(), policy=email.policy.default)


class _Session(SMTP):
    async def smtp_DATA(self, arg):
        """aiosmtpd has no hook before a mail's end."""
        server = self.event_handler
        if reply := await server.scripted("BEGIN", self):
            return await self.push(reply)
        if not server.scripts["UPLOAD"]:
            return await super().smtp_DATA(arg)
        await self.push("354 Go on")
        await self._reader.readline()
        await self.push(await server.scripted("UPLOAD", self))
        await asyncio.Future()


class MailServer:
    """Use it as a context manager. `options` are aiosmtpd's."""

    def __init__(self, security="starttls", tls=None, **options):
        self.security, self._tls = security, tls or certified("127.0.0.1", "localhost")
        self.user, self.password = ("", "") if security == "none" else (USER, PASSWORD)
        self.received, self.logins, self.failed_logins = [], 0, 0
        self.refuse = {}
        """The reply for each sender or recipient that is not taken."""
        self._options = {"enable_SMTPUTF8": True, "hostname": "mail.test", **options}
        self.scripts, self._sessions = defaultdict(deque), []
        self._hold_after, self._is_holding = None, False

    def __enter__(self):
        ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(ready)), daemon=True)
        self._thread.start()
        assert ready.wait(PATIENCE)
        self._terms = {"host": "127.0.0.1", "port": self.port, "security": self.security, "sender": SENDER}
        self._terms |= {"user": self.user, "password": self.password, "messages_per_minute": 60_000}
        return self

    def __exit__(self, *error):
        self._loop.call_soon_threadsafe(self._stopped.set)
        self._thread.join(PATIENCE)

    async def _serve(self, ready):
        self._loop, self._stopped, self._released = asyncio.get_running_loop(), asyncio.Event(), asyncio.Event()
        tls = self._tls if self.security == "tls" else None
        listener = await self._loop.create_server(self._session, "127.0.0.1", 0, ssl=tls)
        self.port = listener.sockets[0].getsockname()[1]
        ready.set()
        await self._stopped.wait()
        listener.close()
        await self._hang_up()

    def _session(self):
        options = {"authenticator": self._authenticate, "auth_require_tls": self.security != "tls", **self._options}
        if self.security == "starttls":
            options |= {"tls_context": self._tls, "require_starttls": True}
        self._sessions.append(session := _Session(self, loop=self._loop, **options))
        return session

    @property
    def settings(self):
        """As the API takes them, with the password that the server began with."""
        return dict(self._terms)

    def connection(self, **changes):
        return MailConnection(**self._terms | changes)

    def store(self, workspace=None, **changes):
        """Makes it the connection of that workspace, or of the default one, in this process's database."""
        from studio.mail.models import StoredMailConnection, stored_mail
        from studio.workspaces.models import Workspace

        workspace, terms = workspace or Workspace.default(), self._terms | changes
        stored = stored_mail(workspace) or StoredMailConnection(workspace=workspace)
        stored.set_password(terms.pop("password"))
        vars(stored).update(terms)
        stored.save()
        return stored

    @property
    def trust(self):
        """The variables with which a studio can use the server as a stored connection."""
        return {"SSL_CERT_FILE": _authority()[1], "LOOPSTUDIO_HTTP_ALLOW": "127.0.0.1"}

    @property
    def environment(self):
        """Those, and the variables that make it the default workspace's connection."""
        return self.trust | {f"LOOPSTUDIO_SMTP_{name.upper()}": str(value) for name, value in self._terms.items()}

    @property
    def open_connections(self):
        return sum(session.transport is not None for session in self._sessions)

    def script(self, command, *replies):
        """The next replies to "AUTH", "MAIL" or "RCPT", or at a mail's "BEGIN", in its "UPLOAD" or after its "DATA"."""
        self.scripts[command].extend(replies)

    def hold(self, after=0):
        """Once that many mails have been received, keeps each further one and withholds the reply."""
        self._hold_after, self._is_holding, self._released = after, False, asyncio.Event()

    def wait_until_held(self):
        eventually(lambda: self._is_holding)

    def release(self):
        self._hold_after = None
        self._loop.call_soon_threadsafe(self._released.set)

    def hang_up(self):
        """On every open connection."""
        asyncio.run_coroutine_threadsafe(self._hang_up(), self._loop).result(PATIENCE)

    async def _hang_up(self):
        for session in self._sessions:
            if session.transport:
                session.transport.abort()
        await asyncio.sleep(0)

    def _authenticate(self, server, session, envelope, mechanism, given):
        is_right = (given.login.decode(), given.password.decode()) == (self.user, self.password)
        self.logins += is_right
        self.failed_logins += not is_right
        return AuthResult(success=is_right, handled=False)

    async def scripted(self, command, server, envelope=None):
        reply = self.scripts[command].popleft() if self.scripts[command] else None
        if reply == KEEP_AND_HANG_UP:
            self._keep(envelope)
        if reply in (HANG_UP, KEEP_AND_HANG_UP):
            server.transport.abort()
        if reply in (HANG_UP, KEEP_AND_HANG_UP, SAY_NOTHING):
            self._is_holding |= reply == SAY_NOTHING
            # aiosmtpd cancels this when the connection ends.
            await asyncio.Future()
        return reply

    def _keep(self, envelope):
        self.received.append(Received(envelope.mail_from, envelope.rcpt_tos, envelope.content, envelope.mail_options))

    async def handle_AUTH(self, server, session, envelope, arguments):
        return await self.scripted("AUTH", server, envelope) or MISSING

    async def handle_MAIL(self, server, session, envelope, address, options):
        if self.user and not session.authenticated:
            return "530 5.7.0 Authentication required"
        return await self.scripted("MAIL", server, envelope) or self.refuse.get(address, MISSING)

    async def handle_RCPT(self, server, session, envelope, address, options):
        return await self.scripted("RCPT", server, envelope) or self.refuse.get(address, MISSING)

    async def handle_DATA(self, server, session, envelope):
        if reply := await self.scripted("DATA", server, envelope):
            return reply
        self._keep(envelope)
        if self._hold_after is not None and len(self.received) > self._hold_after:
            self._is_holding = True
            await self._released.wait()
        return f"250 2.0.0 Queued as {len(self.received)}"
