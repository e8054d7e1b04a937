"""What a service's reply means, and what it says."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from http.client import responses
from typing import Any

from graph.files import FILE_KEY, without_files
from graph.text import excerpt
from graph.values import as_text, check_json, parse_json
from runtime.documents.file import File
from runtime.errors import StepError
from runtime.network.masking import Masks
from runtime.network.retry_after import retry_after
from runtime.web.bodies import NotText, check_signature, media_type_of, text_of
from runtime.web.downloads import LARGEST_TEXT_MB

FORBIDDEN, REQUEST_TIMEOUT, CONFLICT, TOO_MANY_REQUESTS = 403, 408, 409, 429
# These come from a gateway, which does not know what the service behind it has done.
ANSWER_LOST = (502, 504)


@dataclass(frozen=True, repr=False)
class Reply:
    status: int
    headers: Mapping[str, str]
    """By their names in lower case."""
    body: File
    """It can be read until the next request of its attempt."""

    @property
    def status_line(self) -> str:
        return f"{self.status} {responses.get(self.status, '')}".strip()

    @property
    def is_rate_limit(self) -> bool:
        """Some services, GitHub among them, answer 403 where others answer 429."""
        return self.status == TOO_MANY_REQUESTS or (self.status == FORBIDDEN and "retry-after" in self.headers)

    @property
    def retry_after(self) -> float | None:
        return retry_after(self.headers)

    def is_refusal(self, *, of_repeat: bool) -> bool:
        """Whether the service itself says that it has not done what was asked.

        To a repeated idempotency key, 409 means that it is still at work on the first request.
        """
        return self.status >= 300 and self.status not in ANSWER_LOST and not (of_repeat and self.status == CONFLICT)

    @property
    def may_change(self) -> bool:
        """Whether the same request could end differently."""
        return self.status >= 500 or self.status == REQUEST_TIMEOUT


def check_status(reply: Reply, masks: Masks) -> None:
    if not 200 <= reply.status < 300:
        message = f"The service answered {reply.status_line}.{said(reply, masks)}"
        raise StepError(message, cause=f"the service answered {reply.status}", retry=reply.may_change)


def body_of(reply: Reply, masks: Masks) -> Any:
    """As JSON or text, masked. Raises NotText."""
    content_type = reply.headers.get("content-type", "")
    check_signature(reply.body.head(16))
    if reply.body.size > LARGEST_TEXT_MB * 2**20:
        raise NotText(f"more than {LARGEST_TEXT_MB} MB")
    text, media_type = text_of(reply.body.read(), content_type), media_type_of(content_type)
    if "json" in media_type or (media_type in ("", "text/plain") and text.lstrip().startswith(("{", "["))):
        # The request has had its effect, so a body that is not the JSON it claims to be is kept, as text.
        with suppress(ValueError):
            value = parse_json(text)
            # In the output it lies one level deeper.
            check_json([value])
            return masks.value(without_files(value) if FILE_KEY in text or "\\u00" in text else value)
    return masks.text(text)


def said(reply: Reply, masks: Masks) -> str:
    """A sentence with the start of the body. Masked first, so that the cut cannot leave half a secret."""
    try:
        text = as_text(body_of(reply, masks)).strip()
    except NotText as found:
        return f" It sent {found}."
    if text[:15].lower().startswith(("<!doctype html", "<html")):
        return " It sent a web page (HTML)."
    return f" It said: {excerpt(text)}" if text else ""
