"""What a service's reply means, and what of it a flow gets."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from http.client import responses
from typing import Any

from graph.text import excerpt
from graph.values import as_text, check_json, parse_json, quote
from runtime.errors import StepError
from runtime.network.masking import Masks
from runtime.network.retry_after import retry_after
from runtime.web.bodies import NotText, media_type_of, text_of

FORBIDDEN, REQUEST_TIMEOUT, CONFLICT, TOO_MANY_REQUESTS = 403, 408, 409, 429
# These come from a gateway, which does not know what the service behind it has done.
ANSWER_LOST = (502, 504)


@dataclass(frozen=True, repr=False)
class Reply:
    status: int
    headers: Mapping[str, str]
    """By their names in lower case."""
    body: bytes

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


def output_of(reply: Reply, masks: Masks) -> dict[str, Any]:
    """Raises StepError unless the status is 2xx and the body is text."""
    status = reply.status_line
    if not 200 <= reply.status < 300:
        message = f"The service answered {status}.{said(reply, masks)}"
        raise StepError(message, cause=f"the service answered {status}", retry=reply.may_change)
    try:
        body = _body(reply)
    except NotText as found:
        label = masks.text(reply.headers.get("content-type", ""))
        raise StepError(
            f"The service answered {status} with {found} ({len(reply.body):,} bytes, "
            f"{f'sent as {quote(label)}' if label else 'without a type'}), and a step can pass on only text. "
            "Ask the service for text or JSON, by another URL or an Accept header.",
            cause="the reply is not text",
            retry=False,
        ) from None
    return {"status": reply.status, "headers": masks.value(reply.headers), "body": masks.value(body)}


def said(reply: Reply, masks: Masks) -> str:
    """A sentence with the start of the body. Masked first, so that the cut cannot leave half a secret."""
    try:
        text = as_text(masks.value(_body(reply))).strip()
    except NotText as found:
        return f" It sent {found}."
    if text[:15].lower().startswith(("<!doctype html", "<html")):
        return " It sent a web page (HTML)."
    return f" It said: {excerpt(text)}" if text else ""


def _body(reply: Reply) -> Any:
    content_type = reply.headers.get("content-type", "")
    text, media_type = text_of(reply.body, content_type), media_type_of(content_type)
    if "json" in media_type or (media_type in ("", "text/plain") and text.lstrip().startswith(("{", "["))):
        # The request has had its effect, so a body that is not the JSON it claims to be is kept, as text.
        with suppress(ValueError):
            value = parse_json(text)
            # In the output it lies one level deeper.
            check_json([value])
            return value
    return text
