"""Reading requests' bodies, within a limit."""

import json
from collections.abc import Awaitable, Callable, Mapping
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser

from graph.values import parse_json
from runtime.tables import MAX_BYTES

Application = Callable[[Any, Any, Any], Awaitable[None]]

# The largest file, and the form around it.
MAX_BODY = MAX_BYTES + 100_000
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
        announced = int(dict(scope["headers"]).get(b"content-length", 0))
        received, most = 0, MAX_OPEN_BODY if scope["path"].startswith(OPEN_PATHS) else MAX_BODY

        async def counted() -> Any:
            nonlocal received
            message = await receive() if announced <= most else {}
            received += len(message.get("body", b""))
            if max(announced, received) <= most:
                if received and not message.get("more_body") and b"content-length" not in dict(scope["headers"]):
                    # DRF takes a body sent in chunks for none. Django reads the headers only after the body.
                    scope["headers"] = [*scope["headers"], (b"content-length", b"%d" % received)]
                return message
            headers = [(b"content-type", b"application/json")]
            refusal = {"error": f"The request is larger than {most >> 20} MB. Split the list."}
            await send({"type": "http.response.start", "status": 413, "headers": headers})
            await send({"type": "http.response.body", "body": json.dumps(refusal).encode()})
            return {"type": "http.disconnect"}

        await application(scope, counted, send)

    return limited
