"""Downloads that take flat memory."""

from collections.abc import AsyncIterator, Iterable, Iterator
from time import monotonic

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from studio.api.threads import download_threads

CHUNK = 256 * 1024
TURN_SECONDS = 0.05


def streamed(pieces: Iterable[bytes], content_type: str, filename: str | None = None) -> StreamingHttpResponse:
    """Under ASGI, Django would read a plain iterator to its end before sending any of it.

    The next piece may be asked for on another thread, so no query may stay open meanwhile. A source that works for long
    before it has anything to send gives empty pieces, which let other downloads take their turn.
    """
    source = iter(pieces)

    async def chunks() -> AsyncIterator[bytes]:
        has_more = True
        while has_more:
            chunk, has_more = await download_threads.run(_take_turn, source)
            if chunk:
                yield chunk

    response = StreamingHttpResponse(chunks(), content_type=content_type)
    if filename and (header := content_disposition_header(True, filename)):
        response["Content-Disposition"] = header
    return response


def _take_turn(pieces: Iterator[bytes]) -> tuple[bytes, bool]:
    """Also says whether there may be more."""
    chunk, until = bytearray(), monotonic() + TURN_SECONDS
    for piece in pieces:
        chunk += piece
        if len(chunk) >= CHUNK or monotonic() > until:
            return bytes(chunk), True
    return bytes(chunk), False
