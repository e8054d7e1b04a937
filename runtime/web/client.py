"""The one client of `http` steps. It checks each address as it connects, when no name can resolve differently."""

import asyncio
import errno
import os
import socket
import ssl

import aiohttp
from aiohttp.abc import AbstractStreamWriter
from bs4 import UnicodeDammit
from yarl import URL

from graph.values import quote
from runtime.documents.file import File
from runtime.errors import StepError
from runtime.network.addresses import ALLOW_VARIABLE, AddressRule
from runtime.network.masking import Masks
from runtime.network.sockets import allow_many_sockets
from runtime.web.downloads import Download, check_size
from runtime.web.reply import Reply
from runtime.web.request import Request
from runtime.web.uploads import Body

# The default of 8 KB is less than some sites' Content-Security-Policy.
LONGEST_HEADER = 2**16
# Gunicorn closes an idle socket after 2 s. A POST that crossed the closing could not safely be sent again.
KEEP_ALIVE = 1
# For each request in flight, several pieces of this size are in memory.
PIECE = 2**16


class _PrivateAddress(OSError):
    """All read the same, so that aiohappyeyeballs passes one on where a name has several addresses."""

    def __init__(self) -> None:
        super().__init__(errno.EACCES, "private address")


class _Pieces(aiohttp.Payload):
    """aiohttp's own payloads hold a file open, and a stream of theirs cannot be sent again after a hang-up."""

    _autoclose = True

    def __init__(self, body: Body) -> None:
        super().__init__(body)
        self._files = [File("", piece) for piece in body]
        self._size = sum(file.size for file in self._files)

    async def write(self, writer: AbstractStreamWriter) -> None:
        for file in self._files:
            with file.open() as content:
                while piece := await asyncio.to_thread(content.read, PIECE):
                    await writer.write(piece)

    def decode(self, encoding: str = "utf-8", errors: str = "strict") -> str:
        return b"".join(file.read() for file in self._files).decode(encoding, errors)


def _data(body: Body | None) -> bytes | _Pieces | None:
    if body is None:
        return None
    held = [piece for piece in body if isinstance(piece, bytes)]
    return b"".join(held) if len(held) == len(body) else _Pieces(body)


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

    async def send(self, request: Request, masks: Masks, download: Download) -> Reply:
        """Gives the reply whatever its status, or raises StepError if there is none."""
        url = request.url
        session = self._trusted if self._rule.trusts(url.host, url.port) else self._checked
        try:
            async with session.request(
                request.method,
                URL(url.encoded, encoded=True),
                headers=request.headers,
                data=_data(request.body),
                allow_redirects=False,
            ) as response:
                return Reply(response.status, _headers(response, masks), await _read(response, download))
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
        read_bufsize=PIECE,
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


async def _read(response: aiohttp.ClientResponse, download: Download) -> File:
    """aiohttp decompresses piece by piece, so a small reply that unpacks to gigabytes is stopped here too."""
    download.close()
    if response.method != "HEAD":
        check_size(response.content_length or 0)
    async for piece in response.content.iter_any():
        await download.add(piece, response.headers.get("Content-Type", ""))
    return File("", download.content)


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
