"""What a service's reply means, and what of it a flow gets."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from http.client import responses
from typing import Any

from graph.text import excerpt
from graph.values import as_text, check_json, parse_json
from runtime.errors import StepError
from runtime.network.retry_after import retry_after
from runtime.web.masking import Masks

REQUEST_TIMEOUT = 408


@dataclass(frozen=True, repr=False)
class Reply:
    status: int
    headers: Mapping[str, str]
    """By their names in lower case."""
    body: bytes
    charset: str | None

    @property
    def retry_after(self) -> float | None:
        return retry_after(self.headers)

    @property
    def may_change(self) -> bool:
        """Whether the same request could end differently."""
        return self.status >= 500 or self.status == REQUEST_TIMEOUT


def output_of(reply: Reply, masks: Masks) -> dict[str, Any]:
    """Raises StepError unless the status is 2xx."""
    if 200 <= reply.status < 300:
        return {"status": reply.status, "headers": masks.value(reply.headers), "body": masks.value(_body(reply))}
    status = f"{reply.status} {responses.get(reply.status, '')}".strip()
    message = f"The service answered {status}.{said(reply, masks)}"
    raise StepError(message, cause=f"the service answered {status}", retry=reply.may_change)


def said(reply: Reply, masks: Masks) -> str:
    """A sentence with the start of the body. Masked first, so that the cut cannot leave half a secret."""
    text = as_text(masks.value(_body(reply))).strip()
    if text[:15].lower().startswith(("<!doctype html", "<html")):
        return " It sent a web page (HTML)."
    return f" It said: {excerpt(text)}" if text else ""


def _body(reply: Reply) -> Any:
    text = _text(reply)
    media_type = reply.headers.get("content-type", "").partition(";")[0].strip().lower()
    if "json" in media_type or (media_type in ("", "text/plain") and text.lstrip().startswith(("{", "["))):
        # The request has had its effect, so a body that is not the JSON it claims to be is kept, as text.
        with suppress(ValueError):
            value = parse_json(text)
            # In the output it lies one level deeper.
            check_json([value])
            return value
    return text


def _text(reply: Reply) -> str:
    try:
        text = reply.body.decode(reply.charset or "utf-8", errors="replace")
    except (LookupError, ValueError):
        text = reply.body.decode(errors="replace")
    return text.removeprefix("\ufeff")
