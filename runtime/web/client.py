"""The one client of `http` steps. It checks each address as it connects, when no name can resolve differently."""

import errno
import os
import socket
import ssl

import aiohttp
from bs4 import UnicodeDammit
from yarl import URL

from graph.values import quote
from runtime.errors import StepError
from runtime.network.masking import Masks
from runtime.network.sockets import allow_many_sockets
from runtime.web.addresses import ALLOW_VARIABLE, AddressRule
from runtime.web.reply import Reply
from runtime.web.request import Request

LARGEST_REPLY_MB = 20
# The default of 8 KB is less than some sites' Content-Security-Policy.
LONGEST_HEADER = 2**16
# Gunicorn closes an idle socket after 2 s. A POST that crossed the closing could not safely be sent again.
KEEP_ALIVE = 1


class _PrivateAddress(OSError):
    """All read the same, so that aiohappyeyeballs passes one on where a name has several addresses."""

    def __init__(self) -> None:
        super().__init__(errno.EACCES, "private address")


class Client:
    def __init__(self, rule: AddressRule) -> None:
        allow_many_sockets()
        self._rule = rule
        # A socket factory is not told the name, so the names that are allowed have a pool of their own.
        self._checked, self._trusted = _session(self._checked_socket), _session(None)

    def _checked_socket(self, address: aiohttp.AddrInfoType) -> socket.socket:
        family, kind, protocol, _, (resolved, port, *_) = address
        if not self._rule.admits(resolved, port):
            raise _PrivateAddress
        return socket.socket(family, kind, protocol)

    async def send(self, request: Request, masks: Masks) -> Reply:
        """Gives the reply whatever its status, or raises StepError if there is none."""
        url = request.url
        session = self._trusted if self._rule.trusts(url.host, url.port) else self._checked
        try:
            async with session.request(
                request.method,
                URL(url.encoded, encoded=True),
                headers=request.headers,
                data=request.body,
                allow_redirects=False,
            ) as response:
                return Reply(response.status, _headers(response, masks), await _read(response))
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            cause = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else error
            if isinstance(cause, _PrivateAddress):
                raise StepError(
                    f"The host {quote(masks.text(url.host))} has a private address, which steps may not call. "
                    f"To allow it, add it to {ALLOW_VARIABLE} where the studio starts.",
                    cause=f"a private address that is not in {ALLOW_VARIABLE}",
                    retry=False,
                ) from None
            reason = _reason(cause)
            raise StepError(f"The request to {masks.text(url.origin)} failed: {reason}.", cause=reason) from None

    async def close(self) -> None:
        await self._checked.close()
        await self._trusted.close()


def _session(socket_factory: aiohttp.SocketFactoryType | None) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=KEEP_ALIVE, socket_factory=socket_factory),
        # Every item, run and workspace shares the session.
        cookie_jar=aiohttp.DummyCookieJar(),
        # Through a proxy, only the proxy's address would be checked.
        trust_env=False,
        # The step times the whole attempt.
        timeout=aiohttp.ClientTimeout(total=None),
        skip_auto_headers=["Content-Type"],
        max_line_size=LONGEST_HEADER,
        max_field_size=LONGEST_HEADER,
    )


def _headers(response: aiohttp.ClientResponse, masks: Masks) -> dict[str, str]:
    headers: dict[str, str] = {}
    for raw_name, raw_value in response.raw_headers:
        # Masked here, because in lower case a secret would no longer be recognised.
        name = masks.text(raw_name.decode("latin-1")).lower()
        value = (raw_value and UnicodeDammit(raw_value, ["utf-8", "latin-1"]).unicode_markup) or ""
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


async def _read(response: aiohttp.ClientResponse) -> bytes:
    """aiohttp decompresses piece by piece, so a small reply that unpacks to gigabytes is stopped here too."""
    body = bytearray()
    async for piece in response.content.iter_any():
        body += piece
        if len(body) > LARGEST_REPLY_MB * 2**20:
            cause = f"larger than {LARGEST_REPLY_MB} MB"
            message = f"The reply is {cause}. Ask the service for less at a time."
            raise StepError(message, cause=f"the reply is {cause}", retry=False)
    return bytes(body)


def _reason(error: BaseException) -> str:
    """In our own words, since the library's may quote part of a URL or a reply."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return "its certificate is not trusted, has expired, or is for another host"
    if isinstance(error, ssl.SSLError):
        return "no secure connection could be made"
    if isinstance(error, socket.gaierror):
        return "the host's name was not found"
    if isinstance(error, OSError):
        return os.strerror(error.errno).lower() if error.errno else "no connection could be made"
    return "it gave no complete HTTP answer"
