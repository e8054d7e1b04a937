"""Reading requests' bodies, within a limit."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser

from graph.values import parse_json
from runtime.documents.file import MAX_FILES, MAX_TOTAL_BYTES
from runtime.tables import MAX_BYTES

logger = logging.getLogger(__name__)

Application = Callable[[Any, Any, Any], Awaitable[None]]

# The largest file, and the form around it.
MAX_BODY = MAX_BYTES + 100_000
# The most documents, each with its heading in the form. Only someone who has logged in may send so much.
MAX_FORM = MAX_TOTAL_BYTES + 2000 * MAX_FILES
# For the routes that take no login.
OPEN_PATHS = ("/api/hooks/", "/api/session/", "/api/setup/", "/api/invitation/")
MAX_OPEN_BODY = 5 * 2**20


class JsonParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            body = parse_json(stream.read().decode("utf-8-sig"))
        except ValueError as error:
            raise ParseError(f"The request's body cannot be read. {error}") from None
        if not isinstance(body, dict):
            raise ParseError("The request's body must be a JSON object.")
        return body


def refusing_large_bodies(application: Application) -> Application:
    """Django would write a body of any size to disk before a view could refuse it."""

    async def limited(scope: Any, receive: Any, send: Any) -> None:
        headers = dict(scope["headers"])
        announced = int(headers.get(b"content-length", 0))
        has_answered = False
        received, most = 0, MAX_OPEN_BODY if scope["path"].startswith(OPEN_PATHS) else MAX_BODY
        is_form = most == MAX_BODY and headers.get(b"content-type", b"").startswith(b"multipart/form-data")
        if is_form and not 0 < announced <= most and await _is_logged_in(application, scope):
            most = MAX_FORM

        async def counted() -> Any:
            nonlocal received
            message = await receive() if announced <= most else {}
            received += len(message.get("body", b""))
            if max(announced, received) <= most:
                if received and not message.get("more_body") and b"content-length" not in dict(scope["headers"]):
                    # DRF takes a body sent in chunks for none. Django reads the headers only after the body.
                    scope["headers"] = [*scope["headers"], (b"content-length", b"%d" % received)]
                return message
            limit = f"{most >> 30} GB" if most >> 30 else f"{most >> 20} MB"
            await _refuse(send, 413, f"The request is larger than {limit}. Split the list.")
            return {"type": "http.disconnect"}

        async def answer(message: Any) -> None:
            nonlocal has_answered
            has_answered = True
            await send(message)

        try:
            await application(scope, counted, answer)
        except OSError as error:
            if has_answered:
                raise
            # Django keeps a large body in a temporary file, before any view could catch this.
            logger.error("A request could not be served: %s", error)
            await _refuse(send, 503, f"The studio cannot take in the request just now: {error.strerror}.")

    return limited


async def _is_logged_in(application: Application, scope: Any) -> bool:
    """Asks a route that needs a login, with the request's own credentials and without its body."""
    headers = [(name, value) for name, value in scope["headers"] if not name.startswith(b"content-")]
    request, statuses = asyncio.Queue[Any](), []
    request.put_nowait({"type": "http.request"})

    async def note(message: Any) -> None:
        statuses.append(message.get("status"))

    asked = {**scope, "method": "GET", "path": "/api/kinds/", "query_string": b"", "headers": headers}
    await application(asked, request.get, note)
    return 200 in statuses


async def _refuse(send: Any, status: int, error: str) -> None:
    await send({"type": "http.response.start", "status": status, "headers": [(b"content-type", b"application/json")]})
    await send({"type": "http.response.body", "body": json.dumps({"error": error}).encode()})
