"""The threads on which requests use the database. They last, and so do their connections.

Django itself would open a connection for each request, however many there were, and cross to the request's thread and
back for each middleware. Those two cost more than most of our views.
"""

from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ParamSpec, TypeVar

from channels.db import DatabaseSyncToAsync
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest, HttpResponseBase

P = ParamSpec("P")
T = TypeVar("T")

# Enough that a few slow views, such as a comparison or the test of a connection, leave room for the rest.
VIEW_THREADS = 12
# Downloads take turns on their own threads. More of those would only take the interpreter from the views.
DOWNLOAD_THREADS = 2
# These views wait on the event loop, and must not hold a thread meanwhile.
WAITING_PATHS = "/api/hooks/"


class Threads:
    def __init__(self, most: int, name: str) -> None:
        self._pool = ThreadPoolExecutor(most, name)

    def run(self, work: Callable[P, T], /, *arguments: P.args, **named: P.kwargs) -> Awaitable[T]:
        """On whichever is free, after replacing its connection if that has broken."""
        return DatabaseSyncToAsync(work, thread_sensitive=False, executor=self._pool)(*arguments, **named)


view_threads, download_threads = Threads(VIEW_THREADS, "view"), Threads(DOWNLOAD_THREADS, "download")


class _InOneCrossing(ASGIHandler):
    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await view_threads.run(self.get_response, request)


class DjangoOnThreads:
    def __init__(self) -> None:
        self._plain, self._waiting = _InOneCrossing(), ASGIHandler()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        handler = self._waiting if scope["path"].startswith(WAITING_PATHS) else self._plain
        await handler(scope, receive, send)
