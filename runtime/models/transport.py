"""The only module that imports the OpenAI library. It carries bytes, and leaves their meaning to `replies`."""

import math
import os
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing
from http.cookiejar import CookieJar
from time import monotonic
from typing import IO, Any

import aiohttp
import httpx2
import openai

from runtime.connections.connection import Connection
from runtime.errors import ConnectionFault, HangUp, NotConnected, StepError
from runtime.models.chunks import BrokenOff, assemble
from runtime.models.dialect import Dialect
from runtime.models.replies import Reply, is_stream
from runtime.models.request import Body
from runtime.models.streaming import Streaming
from runtime.network.sockets import allow_many_sockets

CONNECT_TIMEOUT = 10
# A stream takes some 300 bytes for each token.
LARGEST_REPLY_MB = 100
# llama.cpp and uvicorn close an idle socket after 5 s, and a request that crosses the closing is lost.
KEEP_ALIVE = 4
# A request that meets a socket which the server has just closed fails within one round trip.
STALE_SECONDS, MOST_RESENDS = 1, 2
# The library refuses an empty key, and servers that need none ignore it.
NO_KEY = "none"
# Of a download, which may rightly take long as a whole.
STALLED_SECONDS = 60
NO_REPLY = (openai.APIConnectionError, aiohttp.ClientError, httpx2.HTTPError, OSError, UnicodeError, BrokenOff)


class Client:
    def __init__(self, connection: Connection) -> None:
        allow_many_sockets()
        self._connection = connection
        self._has_kept_sockets = False
        self.streaming = Streaming(connection)
        self.dialects: dict[str, Dialect] = defaultdict(lambda: Dialect(connection))
        try:
            base_url = httpx2.URL(connection.base_url)
        except (httpx2.InvalidURL, UnicodeError) as error:
            message = f"The address of {connection.label} is wrong: {error}."
            raise ConnectionFault(message, cause="wrong address") from None
        http = openai.DefaultAioHttpClient(
            # To aiohttp 0 is no limit, whereas None would leave its default of 100.
            limits=httpx2.Limits(max_connections=0, keepalive_expiry=KEEP_ALIVE),
            follow_redirects=False,
            # None is the library's word for no proxy. Distrusting the environment would also drop its certificates.
            mounts={f"all://{base_url.netloc.decode()}": None} if connection.is_local else None,
            cookies=_NoCookies(),
            event_hooks={"response": [_prepare]},
        )
        self._openai = (openai.AsyncOpenAI if connection.from_environment else _WithoutEnvironment)(
            base_url=base_url,
            api_key=connection.api_key or NO_KEY,
            max_retries=0,
            # The library's timeout is per read, so the caller times the whole call.
            timeout=httpx2.Timeout(None, connect=CONNECT_TIMEOUT),
            http_client=http,
        )

    async def get(self, url: str, headers: Mapping[str, str], key_header: str | None = None) -> Reply:
        """With `key_header`, the key goes there and not as a bearer token."""
        sent: dict[str, str | openai.Omit] = dict(headers)
        if key_header:
            sent |= {key_header: self._connection.api_key, "Authorization": openai.Omit()}
        options: openai.RequestOptions = {"security": {"bearer_auth": True}, "headers": sent}
        return await self._reply(self._openai.get(url, cast_to=httpx2.Response, options=options), None)

    async def send(self, path: str, body: Body, on_token: Callable[[str], None] | None = None) -> Reply:
        """If the body asks for a stream, `on_token` gets each piece of text as it comes. The reply is whole."""
        return await self._reply(self._post(path, body, stream=bool(on_token)), on_token)

    async def post(self, url: str, body: Mapping[str, object] | None = None) -> Reply:
        """Unlike `send`, it never sends the request a second time."""
        options: openai.RequestOptions = {"security": {"bearer_auth": True}}
        return await self._reply(self._openai.post(url, cast_to=httpx2.Response, body=body, options=options), None)

    async def delete(self, url: str) -> Reply:
        options: openai.RequestOptions = {"security": {"bearer_auth": True}}
        return await self._reply(self._openai.delete(url, cast_to=httpx2.Response, options=options), None)

    async def upload(self, url: str, fields: Mapping[str, str], name: str, file: IO[bytes]) -> Reply:
        """The library reads the file from its start, a piece at a time."""
        options: openai.RequestOptions = {
            "security": {"bearer_auth": True},
            "headers": {"Content-Type": "multipart/form-data"},
        }
        files = [("file", (name, file, "application/jsonl"))]
        posting = self._openai.post(url, cast_to=httpx2.Response, body=fields, files=files, options=options)
        return await self._reply(posting, None)

    async def download(self, url: str) -> AsyncGenerator[bytes | Reply]:
        """The pieces of a file of any size, or else the one reply that refuses it. Raises ConnectionFault."""
        options: openai.RequestOptions = {
            "security": {"bearer_auth": True},
            "headers": {"Accept": "application/binary"},
            "timeout": httpx2.Timeout(None, connect=CONNECT_TIMEOUT, read=STALLED_SECONDS),
        }
        get: Callable[..., Awaitable[httpx2.Response]] = self._openai.get
        try:
            async with aclosing(await get(url, cast_to=httpx2.Response, options=options, stream=True)) as response:
                _lift_limit(response)
                async for piece in response.aiter_bytes():
                    yield piece
        except openai.APIStatusError as error:
            yield Reply(error.response.status_code, error.response.headers, error.response.content)
        except NO_REPLY as error:
            raise self._no_reply(error) from None

    async def _reply(self, responding: Awaitable[httpx2.Response], on_token: Callable[[str], None] | None) -> Reply:
        """Gives the reply whatever its status, or raises ConnectionFault if there is none."""
        try:
            response = await responding
            self._has_kept_sockets = True
            if on_token:
                return await _read_stream(response, on_token)
        except openai.APIStatusError as error:
            response = error.response
        except NO_REPLY as error:
            raise self._no_reply(error) from None
        return Reply(response.status_code, response.headers, response.content)

    def _no_reply(self, error: BaseException) -> ConnectionFault:
        connection = self._connection
        kind = HangUp if _was_reached(error) else NotConnected if _never_connected(error) else ConnectionFault
        return kind(
            f"The model server at {connection.base_url} cannot be reached: "
            f"{connection.excerpt(_in_words(_root_of(error)))}. Check that it is running, and the address of "
            f"{connection.label}.",
            cause="model server unreachable",
        )

    async def _post(self, path: str, body: Body, stream: bool) -> httpx2.Response:
        # Whole, because the library's joining of a path to its base is a tenth of a call's work.
        url = self._connection.base_url.rstrip("/") + path
        options: openai.RequestOptions = {"security": {"bearer_auth": True}}
        content: bytes | Body = body.around_pictures[0]
        if body.attachments.drawn_size:
            # Without its length it would go in chunks, which some servers and proxies refuse.
            content, options["headers"] = body, {"Content-Length": str(body.size)}
        # The library's types do not say that a bare response may be streamed.
        post: Callable[..., Awaitable[httpx2.Response]] = self._openai.post
        resends = MOST_RESENDS if self._has_kept_sockets else 0
        while True:
            began = monotonic()
            try:
                return await post(url, cast_to=httpx2.Response, content=content, options=options, stream=stream)
            except openai.APIConnectionError as error:
                # aiohttp does this itself for a GET, but never for a POST.
                if not (resends and _is_hang_up(error) and monotonic() - began < STALE_SECONDS):
                    raise
                resends -= 1

    async def close(self) -> None:
        await self._openai.close()


class _WithoutEnvironment(openai.AsyncOpenAI):
    """The library sends OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS to whatever address it has."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": self.user_agent}


class _NoCookies(CookieJar):
    """aiohttp has a jar of its own."""

    def extract_cookies(self, response: Any, request: Any) -> None:
        pass


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.most: float = LARGEST_REPLY_MB * 2**20

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for piece in self._stream:
            if (size := size + len(piece)) > self.most:
                cause = f"reply is larger than {LARGEST_REPLY_MB} MB"
                raise StepError(f"The model server's {cause}. Check the address.", cause=cause, retry=False)
            yield piece

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _prepare(response: httpx2.Response) -> None:
    """The library would read a body to its end, however far off, and by any charset that its header names."""
    response.stream, response.encoding = _Limited(response.stream), "utf-8"


def _lift_limit(response: httpx2.Response) -> None:
    if isinstance(response.stream, _Limited):
        response.stream.most = math.inf


async def _read_stream(response: httpx2.Response, on_token: Callable[[str], None]) -> Reply:
    async with aclosing(response):
        if is_stream(response.headers):
            body = await assemble((event.data async for event in httpx2.EventSource(response, None)), on_token)
        else:
            body = await response.aread()
    return Reply(response.status_code, response.headers, body)


def _root_of(error: BaseException) -> BaseException:
    return _root_of(error.__cause__) if error.__cause__ else error


def _is_hang_up(error: BaseException) -> bool:
    """Before any answer. One in the middle of a body is a ClientPayloadError, whose root is aiohttp's parser."""
    return isinstance(_root_of(error), aiohttp.ServerDisconnectedError | ConnectionResetError | BrokenPipeError)


def _was_reached(error: BaseException) -> bool:
    """The server had the request, and closed the connection before the end of its reply."""
    mid_answer = BrokenOff | aiohttp.ClientPayloadError | aiohttp.http.HttpProcessingError
    return _is_hang_up(error) or isinstance(_root_of(error), mid_answer)


def _never_connected(error: BaseException) -> bool:
    if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
        return True
    return error.__cause__ is not None and _never_connected(error.__cause__)


def _in_words(error: BaseException) -> str:
    if isinstance(error, ConnectionError) and error.errno:
        return os.strerror(error.errno).lower()
    if isinstance(error, aiohttp.ServerDisconnectedError | aiohttp.http.HttpProcessingError):
        return "it gave no complete HTTP answer"
    return (isinstance(error, OSError) and error.strerror) or str(error) or "it did not answer in time"
