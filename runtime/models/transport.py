"""The only module that imports the OpenAI library. It carries bytes, and leaves their meaning to `replies`."""

import os
from collections.abc import Callable
from contextlib import aclosing
from typing import Any

import aiohttp
import httpx2
import openai

from runtime.errors import ConnectionFault
from runtime.models.chunks import BrokenOff, assemble
from runtime.models.connection import Connection
from runtime.models.replies import Reply, is_stream
from runtime.models.streaming import Streaming
from runtime.network.sockets import KEEP_ALIVE, allow_many_sockets

CONNECT_TIMEOUT = 10
# The library refuses an empty key, and servers that need none ignore it.
NO_KEY = "none"
NO_REPLY = (openai.APIConnectionError, aiohttp.ClientError, httpx2.HTTPError, OSError, UnicodeError, BrokenOff)


class Client:
    def __init__(self, connection: Connection) -> None:
        allow_many_sockets()
        self._connection = connection
        self.streaming = Streaming(connection)
        try:
            base_url = httpx2.URL(connection.base_url)
        except (httpx2.InvalidURL, UnicodeError) as error:
            message = f"The address of {connection.label} is wrong: {error}."
            raise ConnectionFault(message, cause="wrong address") from None
        http = openai.DefaultAioHttpClient(
            # To aiohttp 0 is no limit, whereas None would leave its default of 100.
            limits=httpx2.Limits(max_connections=0, keepalive_expiry=KEEP_ALIVE),
            follow_redirects=False,
        )
        self._openai = (openai.AsyncOpenAI if connection.from_environment else _WithoutEnvironment)(
            base_url=base_url,
            api_key=connection.api_key or NO_KEY,
            max_retries=0,
            # The library's timeout is per read, so the caller times the whole call.
            timeout=httpx2.Timeout(None, connect=CONNECT_TIMEOUT),
            http_client=http,
        )

    async def send(self, path: str, body: bytes | None = None, hear: Callable[[str], None] | None = None) -> Reply:
        """Gives the reply whatever its status, or raises ConnectionFault if there is none.

        If the body asks for a stream, `hear` gets each piece of text as it comes, and the reply is still whole.
        """
        # Whole, because the library's joining of a path to its base is a tenth of a call's work.
        url = self._connection.base_url.rstrip("/") + path
        options: openai.RequestOptions = {"security": {"bearer_auth": True}}
        try:
            if body is None:
                response = await self._openai.get(url, cast_to=httpx2.Response, options=options)
            else:
                # The library's types do not say that a bare response may be streamed.
                post: Any = self._openai.post
                response = await post(url, cast_to=httpx2.Response, content=body, options=options, stream=bool(hear))
            if hear:
                return await _read_stream(response, hear)
        except openai.APIStatusError as error:
            response = error.response
        except NO_REPLY as error:
            connection = self._connection
            raise ConnectionFault(
                f"The model server at {connection.base_url} cannot be reached: "
                f"{connection.excerpt(_root_cause(error))}. Check that it is running, and the address of "
                f"{connection.label}.",
                cause="model server unreachable",
            ) from None
        return Reply(response.status_code, response.headers, response.content)

    async def close(self) -> None:
        await self._openai.close()


class _WithoutEnvironment(openai.AsyncOpenAI):
    """The library sends OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS to whatever address it has."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": self.user_agent}


async def _read_stream(response: httpx2.Response, hear: Callable[[str], None]) -> Reply:
    async with aclosing(response):
        if is_stream(response.headers):
            body = await assemble((event.data async for event in httpx2.EventSource(response, None)), hear)
        else:
            body = await response.aread()
    return Reply(response.status_code, response.headers, body)


def _root_cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    if isinstance(error, ConnectionError) and error.errno:
        return os.strerror(error.errno).lower()
    if isinstance(error, aiohttp.ServerDisconnectedError | aiohttp.http.HttpProcessingError):
        return "it gave no complete HTTP answer"
    return (isinstance(error, OSError) and error.strerror) or str(error) or "it did not answer in time"
