"""One connection to a mail server: opening it safely, and handing it a mail.

aiosmtplib's own `sendmail` goes on when only some recipients are refused, and its `data` does not tell a connection
that was lost before the final dot from one lost after it. So the commands are given here one by one.
"""

import asyncio
import os
import re
import socket
import ssl
from base64 import b64encode
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address

from aiosmtplib import SMTP, SMTPException, SMTPHeloError, SMTPResponse, SMTPResponseException, SMTPStatus

from graph.text import excerpt
from graph.values import quote
from runtime.mail.connection import MailConnection
from runtime.mail.errors import MailError, OutcomeUnknown, Refused, ServerDown, Stage, TryLater, Unusable, refusal
from runtime.mail.wire import Outgoing
from runtime.network.addresses import ALLOW_VARIABLE, AddressRule
from runtime.network.masking import Mask, Masks

BeforeData = Callable[[], Awaitable[object]]

# Seconds for finding the name and for reaching each of its addresses, of which only the first few are tried.
CONNECT_SECONDS, MOST_ADDRESSES = 10, 4
REPLY_SECONDS = 30
# For the reply to the final dot, as RFC 5321 (4.5.3.2.6) asks: giving up sooner only makes the outcome unknown.
FINAL_SECONDS = 600
GOODBYE_SECONDS = 1
PIECE, PIECE_SECONDS = 2**16, 30
STAND_IN = "[password]"
_PORTS = "Port 587 usually goes with STARTTLS, and 465 with TLS."


class Session:
    """Every failure is a MailError. After any but `Refused`, and after a cancellation, the owner must `drop` it."""

    def __init__(self, connection: MailConnection, patience: float | None = None) -> None:
        self._connection, self._patience = connection, patience or REPLY_SECONDS
        self._final_patience = patience or FINAL_SECONDS
        self._server = f"mail server {quote(connection.host)} on port {connection.port}"
        self._smtp = SMTP(timeout=self._patience)
        self._socket: socket.socket | None = None
        self._is_in_transaction = False
        self.has_uploaded = False
        """Whether the last mail got as far as its content."""
        user, password = connection.user, connection.password
        self._encoded = [b64encode(text.encode()).decode() for text in (password, f"\0{user}\0{password}") if password]
        self._masks = Masks(Mask(secret, STAND_IN) for secret in (password, *self._encoded))

    @property
    def is_open(self) -> bool:
        return self._smtp.is_connected

    async def open(self) -> None:
        self._socket = await self._reach()
        with self._stage("connection"):
            await self._greet(self._socket)
        if self._connection.user:
            with self._stage("login"):
                await self._log_in()
        if not (self._smtp.transport and self._smtp.protocol):
            raise self._lost()
        transport, loop = self._smtp.transport, asyncio.get_running_loop()
        self._writer = asyncio.StreamWriter(transport, self._smtp.protocol, None, loop)  # type: ignore[arg-type]

    async def _reach(self) -> socket.socket:
        """Connects to the very address that it has checked, so that the name cannot resolve differently meanwhile."""
        loop, host, port = asyncio.get_running_loop(), self._connection.host, self._connection.port
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                found = await loop.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
        except OSError:
            raise ServerDown(f"The name {quote(host)} was not found.", "the mail server's name was not found") from None
        if not (found := [each for each in found if self._may_reach(str(each[4][0]))]):
            entry = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
            raise Unusable(
                f"The {self._server} has a private address. "
                f"To allow it, add {entry} to {ALLOW_VARIABLE} where the studio starts.",
                f"a private address that is not in {ALLOW_VARIABLE}",
            )
        reason = ""
        for family, kind, protocol, _, address in found[:MOST_ADDRESSES]:
            try:
                return await _connected(socket.socket(family, kind, protocol), address)
            except OSError as error:
                reason = os.strerror(error.errno).lower() if error.errno else "no answer in time"
        advice = "Check the name and the port, and that no firewall blocks it."
        raise ServerDown(
            f"The {self._server} cannot be reached: {reason}. {advice}", "the mail server cannot be reached"
        )

    def _may_reach(self, resolved: str) -> bool:
        connection, rule = self._connection, AddressRule(os.environ.get(ALLOW_VARIABLE, ""))
        if connection.security == "none" and not ip_address(resolved).is_loopback:
            return False
        is_trusted = connection.from_environment or rule.trusts(connection.host, connection.port)
        return is_trusted or rule.admits(resolved, connection.port)

    async def _greet(self, reached: socket.socket) -> None:
        smtp, security, own = self._smtp, self._connection.security, reached.getsockname()[0].partition("%")[0]
        try:
            await smtp.connect(
                sock=reached,
                hostname=self._connection.host,
                # RFC 5321 (4.1.4) asks for the address where a machine has no public name. Finding one can take long.
                local_hostname=f"[IPv6:{own}]" if ":" in own else f"[{own}]",
                # The same trust as the HTTP step's client has.
                tls_context=None if security == "none" else await asyncio.to_thread(ssl.create_default_context),
                use_tls=security == "tls",
                start_tls=False,
            )
        except TimeoutError:
            raise ServerDown(
                f"The {self._server} did not greet within {self._patience:g} s. Check the security: {_PORTS}",
                "the mail server did not answer",
            ) from None
        await self._hello()
        if security == "starttls":
            if not smtp.supports_extension("starttls"):
                raise Unusable(f"The {self._server} does not offer STARTTLS. {_PORTS}", "STARTTLS is not offered")
            await smtp.starttls()
            await self._hello()

    async def _hello(self) -> None:
        try:
            await self._smtp.ehlo()
        except SMTPHeloError:
            if self._connection.security != "none" or not self.is_open:
                raise
            await self._smtp.helo()

    async def _log_in(self) -> None:
        """By one method only. Trying each in turn would count as several failed logins towards a lockout."""
        smtp = self._smtp
        methods = {"plain": smtp.auth_plain, "login": smtp.auth_login, "cram-md5": smtp.auth_crammd5}
        for name, log_in in methods.items():
            if name in smtp.server_auth_methods:
                await log_in(self._connection.user, self._connection.password)
                return
        if not self.is_open:
            raise self._lost()
        advice = "It may need OAuth, which is not supported." if smtp.server_auth_methods else "Leave out the login."
        raise Unusable(f"The {self._server} takes no password. {advice}", "the mail server takes no password")

    async def name_sender(self, sender: str, *options: str) -> None:
        with self._stage("sender", sender):
            if self._is_in_transaction:
                await self._smtp.rset()
            self._is_in_transaction = True
            await self._smtp.mail(sender, options=options, encoding="utf-8")

    async def hand_over(self, mail: Outgoing, before_data: BeforeData | None) -> str:
        """To all of its recipients or to none. Gives the server's reply."""
        self.has_uploaded = False
        await self.name_sender(mail.sender, *self._options(mail))
        for recipient in mail.recipients:
            with self._stage("recipient", recipient):
                await self._smtp.rcpt(recipient, encoding="utf-8")
        with self._stage("message"):
            ready = await self._smtp.execute_command(b"DATA")
        if ready.code != SMTPStatus.start_input:
            raise refusal("message", ready.code, self._quoted(ready.message))
        if not self._smtp.protocol:
            raise self._lost()
        self.has_uploaded = True
        # Read from now on, since a server may refuse a mail before its end.
        reply = asyncio.create_task(self._smtp.protocol.read_response())
        try:
            await self._upload(mail.data, reply)
            if before_data:
                await before_data()
            self._check_listening(reply)
            return await self._end(reply)
        except BaseException:
            if self._is_in_transaction:
                self.drop()
            raise
        finally:
            if not reply.cancel() and not reply.cancelled():
                reply.exception()

    def _options(self, mail: Outgoing) -> Iterator[str]:
        if not self.is_open:
            raise self._lost()
        offered = self._smtp.esmtp_extensions
        if "size" in offered:
            # Without a number, or with 0, the server states no limit.
            if re.fullmatch("[0-9]{1,18}", offered["size"]) and 0 < int(offered["size"]) < mail.size:
                sizes = f"{mail.size:,} bytes once encoded, and the mail server takes {int(offered['size']):,}"
                raise Refused(f"The mail is too large: it has {sizes}.", "the mail is too large")
            yield f"SIZE={mail.size}"
        if mail.needs_utf8:
            if "smtputf8" not in offered:
                raise (Refused if mail.sender.isascii() else Unusable)(
                    "An address has letters beyond ASCII before its @, which the mail server does not take (SMTPUTF8).",
                    "an address that is not in ASCII",
                )
            yield "SMTPUTF8"
            if "8bitmime" in offered:
                yield "BODY=8BITMIME"

    async def _upload(self, data: bytes, reply: "asyncio.Task[SMTPResponse]") -> None:
        def stop(_: object) -> None:
            self.drop()

        # A server that has refused the mail may read no further, and the upload would wait out its time.
        reply.add_done_callback(stop)
        for start in range(0, len(data), PIECE):
            self._check_listening(reply)
            try:
                self._writer.write(data[start : start + PIECE])
                async with asyncio.timeout(PIECE_SECONDS):
                    await self._writer.drain()
            except OSError:
                self.drop()
            # Lets the reply be read, and other runs go on, while the server takes all that it is given.
            await asyncio.sleep(0)
        reply.remove_done_callback(stop)
        self._check_listening(reply)

    def _check_listening(self, reply: "asyncio.Task[SMTPResponse]") -> None:
        """A server discards a mail that lacks its final dot, so up to that dot every failure is a safe one."""
        if self.is_open and not reply.done():
            return
        self.drop()
        if reply.done() and not reply.exception() and (early := reply.result()).code >= 400:
            raise refusal("message", early.code, self._quoted(early.message))
        raise TryLater(f"The {self._server} stopped reading before the mail was whole.", "the mail server hung up")

    async def _end(self, reply: "asyncio.Task[SMTPResponse]") -> str:
        with suppress(SMTPException, OSError):
            self._writer.write(b".\r\n")
            async with asyncio.timeout(self._final_patience):
                code, words = (answer := await reply).code, self._quoted(answer.message)
            self._is_in_transaction = False
            if code // 100 == 2:
                return f"{code} {words}"
            if code // 100 in (4, 5):
                raise refusal("message", code, words)
        raise OutcomeUnknown(
            f"The {self._server} was given the whole mail and did not answer, so the mail may have been sent.",
            "the mail may have been sent",
        )

    @contextmanager
    def _stage(self, stage: Stage, address: str = "") -> Iterator[None]:
        """In our own words, since the library's may quote whatever the server sent."""
        try:
            yield
        except SMTPResponseException as error:
            if error.code != SMTPStatus.invalid_response:
                raise refusal(stage, error.code, self._quoted(error.message), address) from None
            fault = f"The {self._server} does not speak SMTP. Check the port: {_PORTS}"
            raise (Unusable if stage == "connection" else ServerDown)(fault, "no answer in SMTP") from None
        except TimeoutError:
            late = f"The {self._server} did not answer within {self._patience:g} s."
            raise ServerDown(late, "the mail server did not answer") from None
        except (SMTPException, OSError) as error:
            raise (stage == "connection" and self._insecure(error.__cause__)) or self._lost() from None

    def _insecure(self, error: BaseException | None) -> MailError | None:
        if isinstance(error, ssl.SSLCertVerificationError):
            return Unusable(
                f"The certificate of the {self._server} is not trusted: {error.verify_message.rstrip('.')}. "
                "Use the name that it is made out to. To trust a private authority, set SSL_CERT_FILE.",
                "the mail server's certificate is not trusted",
            )
        if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError | ssl.SSLZeroReturnError):
            return Unusable(f"No secure connection could be made to the {self._server}. {_PORTS}", "TLS failed")
        return None

    def _lost(self) -> ServerDown:
        return ServerDown(f"The {self._server} hung up.", "the mail server hung up")

    def _quoted(self, words: str) -> str:
        """A server may echo the login as it was sent, in Base64, and cut short."""

        def masked(found: re.Match[str]) -> str:
            return STAND_IN if any(found[0] in encoded for encoded in self._encoded) else found[0]

        return excerpt(re.sub(r"[A-Za-z0-9+/]{6,}", masked, self._masks.text(words)))

    async def close(self) -> None:
        try:
            with suppress(SMTPException, OSError):
                await self._smtp.quit(timeout=GOODBYE_SECONDS)
        finally:
            self.drop()

    def drop(self) -> None:
        """At once, where closing alone would wait for a server that has stopped reading."""
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
        self._smtp.close()


async def _connected(new: socket.socket, address: tuple[object, ...]) -> socket.socket:
    try:
        new.setblocking(False)
        async with asyncio.timeout(CONNECT_SECONDS):
            await asyncio.get_running_loop().sock_connect(new, address)
    except BaseException:
        new.close()
        raise
    return new
