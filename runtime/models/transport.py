"""The only module that imports the OpenAI library. It carries bytes, and leaves their meaning to `replies`."""

import os

import aiohttp
import httpx2
import openai

from runtime.errors import ConnectionFault
from runtime.models.connection import Connection
from runtime.models.replies import Reply, excerpt
from runtime.sockets import KEEP_ALIVE, allow_many_sockets

CONNECT_TIMEOUT = 10
# The library refuses an empty key, and servers that need none ignore it.
NO_KEY = "none"


class Client:
    def __init__(self, connection: Connection) -> None:
        allow_many_sockets()
        self._connection = connection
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

    async def send(self, path: str, body: bytes | None = None) -> Reply:
        """Gives the reply whatever its status, or raises ConnectionFault if there is none."""
        # Whole, because the library's joining of a path to its base is a tenth of a call's work.
        url = self._connection.base_url.rstrip("/") + path
        options: openai.RequestOptions = {"security": {"bearer_auth": True}}
        try:
            if body is None:
                response = await self._openai.get(url, cast_to=httpx2.Response, options=options)
            else:
                response = await self._openai.post(url, cast_to=httpx2.Response, content=body, options=options)
        except openai.APIStatusError as error:
            response = error.response
        except (openai.APIConnectionError, aiohttp.ClientError, httpx2.HTTPError, OSError, UnicodeError) as error:
            connection = self._connection
            raise ConnectionFault(
                f"The model server at {connection.base_url} cannot be reached: "
                f"{excerpt(_root_cause(error), connection)}. Check that it is running, and the address of "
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


def _root_cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    if isinstance(error, ConnectionError) and error.errno:
        return os.strerror(error.errno).lower()
    if isinstance(error, aiohttp.ServerDisconnectedError | aiohttp.http.HttpProcessingError):
        return "it gave no complete HTTP answer"
    return (isinstance(error, OSError) and error.strerror) or str(error) or "it did not answer in time"
