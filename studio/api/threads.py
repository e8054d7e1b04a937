"""The threads on which requests use the database. They last, and so do their connections.

Django itself would open a connection for each request, however many there were, and cross to the request's thread and
back for each middleware. Those two cost more than most of our views.
"""

import re
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from channels.db import DatabaseSyncToAsync
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse

P = ParamSpec("P")
T = TypeVar("T")

# Enough that a few slow views, such as a comparison or the test of a connection, leave room for the rest.
VIEW_THREADS = 12
# Downloads take turns on their own threads. More of those would only take the interpreter from the views.
DOWNLOAD_THREADS = 2
# Reading a file can take minutes. Two workbooks are read at a time, and the other threads let CSV files pass them.
FILE_THREADS = 4
HEALTH_PATH = "/healthz"
_FORM_ENTRIES = re.compile("/api/forms/[^/]+/(check|runs)/")


class Threads:
    def __init__(self, most: int, name: str) -> None:
        self._pool = ThreadPoolExecutor(most, name)

    def run(self, work: Callable[P, T], /, *arguments: P.args, **named: P.kwargs) -> Awaitable[T]:
        """On whichever is free, after replacing its connection if that has broken."""
        return DatabaseSyncToAsync(work, thread_sensitive=False, executor=self._pool)(*arguments, **named)


view_threads, download_threads = Threads(VIEW_THREADS, "view"), Threads(DOWNLOAD_THREADS, "download")
file_threads, health_thread = Threads(FILE_THREADS, "file"), Threads(1, "health")


def _threads_for(request: HttpRequest) -> Threads:
    """A request that waits for its turn holds no thread, so any number of uploads leave the views theirs."""
    if request.path == HEALTH_PATH:
        return health_thread
    reads_again = request.method == "POST" and "/attachments/" in request.path and not request.path.endswith("/copy/")
    # Matching a form's columns writes all its rows anew.
    reads_again |= request.method == "POST" and bool(_FORM_ENTRIES.fullmatch(request.path))
    return file_threads if reads_again or request.content_type == "multipart/form-data" else view_threads


class Deferred(StreamingHttpResponse):
    """What a view gives that must wait. It waits on the event loop, holding no thread, until its caller hangs up."""

    def __init__(self, wait: Callable[[], Awaitable[object]], respond: Callable[[], HttpResponseBase]) -> None:
        # As a stream, since the middleware would otherwise measure a body.
        super().__init__()
        self._wait, self._respond = wait, respond
        del self.headers["Content-Type"]

    async def response(self) -> HttpResponseBase:
        await self._wait()
        response = await view_threads.run(self._respond)
        for name, value in self.headers.items():
            response.headers.setdefault(name, value)
        return response


class DjangoOnThreads(ASGIHandler):
    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        response = await _threads_for(request).run(self.get_response, request)
        return await response.response() if isinstance(response, Deferred) else response
