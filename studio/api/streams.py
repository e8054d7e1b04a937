"""Downloads that take flat memory."""

from collections.abc import AsyncIterator, Iterable, Iterator

from asgiref.sync import sync_to_async
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

CHUNK = 256 * 1024


def streamed(pieces: Iterable[bytes], content_type: str, filename: str | None = None) -> StreamingHttpResponse:
    """Under ASGI, Django would read a plain iterator to its end before sending any of it."""
    source = iter(pieces)

    async def chunks() -> AsyncIterator[bytes]:
        while chunk := await sync_to_async(_next_chunk)(source):
            yield chunk

    response = StreamingHttpResponse(chunks(), content_type=content_type)
    if filename and (header := content_disposition_header(True, filename)):
        response["Content-Disposition"] = header
    return response


def _next_chunk(pieces: Iterator[bytes]) -> bytes:
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= CHUNK:
            break
    return bytes(chunk)
